/* A builder's folder, STATE/builders/NUMBER, which its commands see at the path of slot 0. */
#pragma once

#include "job/job.h"
#include "sys/file.h"

typedef struct {
	char *state;        /* absolute, without links */
	char *folder;       /* as we see it */
	char *visible;      /* as commands see it */
	const char *review; /* if it is confined: the id of the job's confinement */
	Fd lock;
} BuildSlot;

/*
 * Waits until the slot is free. A confined job gets a folder beside it, which is empty at first and
 * is emptied on release.
 */
bool build_slot_take(BuildSlot *slot, const Job *job, const char *state, unsigned number,
		     GError **error);

void build_slot_release(BuildSlot *slot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BuildSlot, build_slot_release)

char *build_slot_path(const BuildSlot *slot, const char *name);

/* The path of a folder in the slot that has been emptied or made. */
char *build_slot_empty_folder(const BuildSlot *slot, const char *name, GError **error);

bool build_slot_needs_mount(const BuildSlot *slot);

/* For a child that is about to exec: makes `folder` appear at `visible`. Sets errno. */
bool build_slot_enter(const BuildSlot *slot);

/*
 * How many slots the job can use. Every slot appears to its commands at the path of slot 0, through
 * a mount namespace. Where that is not allowed this warns and returns 1, since payloads that were
 * built at different paths cannot be compared.
 */
unsigned build_slot_count(const Job *job);

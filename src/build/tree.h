/*
 * A component's checkout in a slot, with what its builds left in it and beside it. It belongs to a
 * recipe, so jobs that build a component alike share it, and see it at one path.
 */
#pragma once

#include "build/slot.h"
#include "job/job.h"
#include "repo/mirror.h"

typedef struct {
	const JobComponent *component;
	Mirror *mirror;
	char *folder;
	char *checkout;         /* inside `folder` */
	char *checkout_in_slot; /* the same, relative to the slot */
} BuildTree;

/* Removes the tree that the job used for an earlier recipe, unless another job still does. */
bool build_tree_open(BuildTree *tree, const BuildSlot *slot, const Job *job,
		     const JobComponent *component, GError **error);

void build_tree_close(BuildTree *tree);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BuildTree, build_tree_close)

/*
 * Checks out the commit. What the last build left stays only if that build came to its end on the
 * same `foundation`: make cannot tell that the compiler in the prefix has changed. NULL keeps
 * nothing. `incremental` tells whether anything stayed.
 */
bool build_tree_prepare(const BuildTree *tree, const char *commit, const char *foundation,
			bool *incremental, GError **error);

/* Records that a build came to its end, with success or not. */
bool build_tree_finish(const BuildTree *tree, const char *foundation, GError **error);

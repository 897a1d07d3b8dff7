/* The life of a lead, whether it follows a cost or a failure. */
#pragma once

#include "search/state.h"

/* `start` has the fields up to `cut` set. */
Lead *lead_open(Benchmark *benchmark, Lead start);
void lead_free(Lead *lead);

void lead_record(Lead *lead, Verdict verdict);

/* Records a test that was won, and ends it. */
void lead_convict(const Search *search, Lead *lead, Verdict verdict, SearchStatus status);

/* Asks for a build inside a gap. False if there is nothing left to try there. */
bool lead_split(const Benchmark *benchmark, Lead *lead, size_t gap);

/* CONFIRMED for neighbours; NARROWED if points lie between. */
SearchStatus lead_status_for(const Confirmation *confirmation);

bool lead_found(const Lead *lead);
bool lead_functions_pending(const Benchmark *benchmark);

/* Whether a lead follows this function's cost, or with NO_NAME that of the whole. */
bool lead_follows(const Lead *lead, Name name);
bool benchmark_has_lead(const Benchmark *benchmark, Name name);

/* A merge is blamed only when its branches have been searched and hold no culprit. */
bool lead_branches_answer(const Benchmark *benchmark, const Lead *lead, const Verdict *verdict);

/* Whether a branch in which no culprit was found may yet hold one. */
bool lead_branch_is_obscure(const Benchmark *benchmark, const Lead *lead, const Verdict *verdict);

/* Whether creep was found by a lead other than this one. */
bool benchmark_has_creep(const Benchmark *benchmark, const Lead *lead);

/* Whether `branch` searches a branch of the merge that a verdict of `lead` is on. */
bool lead_follows_merge(const Lead *branch, const Lead *lead, const Verdict *verdict);

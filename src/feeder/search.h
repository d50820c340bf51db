/* The task that finds queued rows and claims them. */
#pragma once

#include "feeder/fences.h"
#include "feeder/surveyor.h"

struct search;

struct search *search_new(struct task_env *env, const struct heartbeat *heartbeat,
                          struct claimer *claimer, struct fencing *fencing,
                          struct surveyor *surveyor);
/* Forgets what was passed over: for one lane, or for all if that is NO_LANE. */
void search_rewind(struct search *search, int lane);
/* The application has changed these rows, so they may be queued again. */
void search_note_changed(struct search *search, const struct row_key *keys, size_t count);
void search_free(struct search *search);
MUST_USE bool search_and_claim(struct search *search, struct task_error *error);

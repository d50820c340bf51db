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
void search_free(struct search *search);
MUST_USE bool search_and_claim(struct search *search, struct task_error *error);

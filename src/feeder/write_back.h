/* The tasks that write results to the outbox, and give unwanted rows back. */
#pragma once

#include "feeder/recovery.h"
#include "feeder/search.h"

struct result_writer {
	struct task_env *env;
	struct heartbeat *heartbeat;
	struct recovery *recovery;
	struct search *search;

	bool results_behind; /* more than a batch of them waits to be written */
	bool met_lock;       /* the latest batch put off the result of a row that was locked */
};

MUST_USE bool write_back_step(struct result_writer *writer, struct task_error *error);
/* Writes results that do not come from the journal. A row that is locked is left out. */
MUST_USE bool write_now(struct result_writer *writer, const struct row_result *results,
                        size_t count, struct task_error *error);
MUST_USE bool give_back(struct result_writer *writer, struct task_error *error);

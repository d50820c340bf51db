/* From taken files to outbox rows, and back. */
#pragma once

#include "spool/context.h"

enum {
	SPOOL_BATCH = 200
};

/*
 * Queues the files with these ids, or has them moved to the failed folder. Those that have to be
 * tried again stay in the array, and then it is false.
 */
MUST_USE bool spool_queue_files(const struct spool *spool, json_t *ids, struct fault *why);

/*
 * Looks at the rows of some queued files. This node's events say nothing of a row that is cancelled
 * or deleted while it waits, or that another node sends.
 */
void spool_review_rows(const struct spool *spool);

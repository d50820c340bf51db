/* Stops the sending after the database may have gone back in time. */
#pragma once

#include "feeder/heartbeat.h"

struct recovery {
	struct task_env *env;
	struct heartbeat *heartbeat;

	bool suspected;
	int64_t replay_from; /* the last result that the table is believed to have */
	msec settled_at;
	bool called;        /* another node has begun one */
	json_t *unfinished; /* its keys are the nodes that have yet to write their results */
	json_t *unheard; /* since an outage: by node, the count of heartbeats to wait for, or 0 */
	bool listed;     /* since then, the parts in flight were put among the results */
	msec outage_ended_at;
	msec wait_until;
	int64_t losses;     /* the highest session_earlier_losses so far */
	char outboxes[256]; /* the table's identities, each in brackets, the newest first */
	bool outboxes_changed;
};

void recovery_note_outage(struct recovery *recovery);
/* The table may lack this node's results after the one numbered `written`. Stops the sending,
 * unless this node is alone: then its own journal knows all. */
void recovery_suspect(struct recovery *recovery, int64_t written);
/* The same, for a row that had lost its result. */
void recovery_note_missed_row(struct recovery *recovery);
/* Notes an outage if the pool has hidden one, by replacing a connection that it had lost. */
void recovery_check_connection(struct recovery *recovery);
/* Sets `*replaced` if the outbox is not a table that this node has seen before. */
MUST_USE bool recovery_check_outbox(struct recovery *recovery, int64_t identity, bool *replaced,
                                    struct task_error *error);
/* Call after the nodes' rows were read. It looks for more signs. */
MUST_USE bool recovery_look(struct recovery *recovery, struct task_error *error);
/* Call after each heartbeat. */
MUST_USE bool recovery_review(struct recovery *recovery, struct task_error *error);
/* Call when all of this node's results are written. */
MUST_USE bool recovery_finish(struct recovery *recovery, struct task_error *error);
/* While true, no row may be claimed, adopted or reviewed. */
bool recovery_holds(const struct recovery *recovery);

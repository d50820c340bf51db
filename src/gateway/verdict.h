/* Whether messages can go out, in one word. Every output shows this and works out nothing. No I/O.
 */
#pragma once

#include "scheduler/outlook.h"

/* Among several databases that are all healthy, or all not, the last of these speaks for the node.
 */
enum verdict_state {
	VERDICT_STOPPED,
	VERDICT_STARTING,
	VERDICT_PAUSED,
	VERDICT_LIMITED,
	VERDICT_FAILING,
	VERDICT_DRAINING, /* no row can be claimed, and held ones still go */
	/* Healthy: */
	VERDICT_STANDBY,
	VERDICT_READY,
	VERDICT_WINDOW_CLOSED,
	VERDICT_STALLED,
	VERDICT_SENDING,
	VERDICT_PARTIAL, /* some new rows can go, and some cannot */
	VERDICT_COUNT
};

enum verdict_cause {
	CAUSE_NONE,
	CAUSE_JOURNAL,
	CAUSE_NO_DATABASE,
	CAUSE_DATABASE_DOWN,
	CAUSE_DATABASE_ERROR,
	CAUSE_DATABASE_UNCONFIRMED,
	CAUSE_DATABASE_LIMIT,
	CAUSE_NO_MODEM,
	CAUSE_MODEMS_DOWN,
	CAUSE_MODEMS_PAUSED,
	CAUSE_MODEMS_LIMITED,
	CAUSE_MODEMS_FAILING,
	CAUSE_COUNT
};

struct node_verdict {
	enum verdict_state state;
	enum verdict_cause cause;
};

/* Of one database on this node. */
struct verdict_facts {
	bool journal_fails;
	bool node_paused;
	bool connecting; /* the first try has not ended */
	bool connected;
	bool claims;
	bool standing_by;
	bool at_limit;
	struct outlook outlook;
};

struct node_verdict verdict_of(const struct verdict_facts *facts);
/* The verdict on two databases together. */
struct node_verdict verdict_join(struct node_verdict a, struct node_verdict b);
bool verdict_is_healthy(struct node_verdict verdict);
const char *verdict_state_name(enum verdict_state state);

/* { "state", "severity", "cause", "text" }. `problems` are those that the reader may see. */
json_t *verdict_describe(struct node_verdict verdict, const json_t *problems);

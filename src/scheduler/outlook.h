/* Whether one database's rows can leave just now, and whether they do. */
#pragma once

#include "scheduler/finish_time.h"
#include "scheduler/routes.h"
#include "scheduler/scheduler.h"

/* What a modem, or the best of several, can do for an ordinary row. The nearest to sending is last.
 */
enum ability {
	ABILITY_NO_MODEM,
	ABILITY_DOWN,
	ABILITY_STARTING,
	ABILITY_PAUSED,
	ABILITY_LIMITED,
	ABILITY_FAILING,
	ABILITY_WINDOW_CLOSED,
	ABILITY_SENDS /* waiting for the next minute's allowance is how a paced campaign runs */
};

/* Of the rows that are due. */
struct row_flow {
	bool moving;
	bool stuck;
	bool outside_window;
};

struct outlook {
	enum ability any_route;
	/* Of the lanes that rows without a route take. */
	enum ability best_unrouted;
	enum ability worst_unrouted;
	struct modem_set modems; /* that it may use */
	struct modem_set ready;  /* those of them that send */
	bool confirmed_once;     /* the database has confirmed the held rows, at some time */
	bool confirmed;          /* and lately enough for them to be sent */
	bool sent_lately;
	struct row_flow rows;
};

struct outlook outlook_of(struct scheduler *scheduler, const char *database);

/*
 * Fills in the limits and the window of the modems that have rows of this database to send; "" is
 * for all databases. The window belongs to `config`; false if that is out of date.
 */
bool outlook_allowance(struct scheduler *scheduler, const struct config *config,
                       const char *database, struct finish_facts *facts);

struct sim_use {
	char sim[NAME_SIZE];
	int64_t parts_sent; /* by the modem, since it was opened */
};

/* False unless the modem is on the network. It may be paused, at a limit, or failing. */
bool outlook_sim_use(struct scheduler *scheduler, const char *modem, struct sim_use *use);

/* Call these with the scheduler's lock held. */
struct channel_slot;
struct source;
enum ability outlook_of_slot(const struct channel_slot *slot);
enum ability outlook_of_lane(const struct source *source, int lane);

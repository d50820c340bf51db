/*
 * The feeder counts the rows that wait in the table (stall_scan.c), which can take minutes. Their
 * reasons are worked out here, from the lanes as they are now, so they come and go at once.
 */
#include "base/problem.h"
#include "scheduler/state.h"

#include <string.h>

static const msec HELD_PATIENCE = 10 * SECOND;
/* Another node may be sending them. */
static const msec SHARED_PATIENCE = 20 * SECOND;
/* For rows that have nothing in their way but other rows. */
static const msec BUSY_PATIENCE = MINUTE;

enum reason {
	MOVING,
	NO_MODEM,
	UNKNOWN_ROUTE,
	OTHER_NODE,
	ROUTE_DOWN,
	PAUSED,
	LIMITED,
	WINDOW_CLOSED,
	CLOCK_UNSET,
	SIM_AWAY,
	REFUSED,
	LOCKED,
	BEHIND_RECIPIENT,
	BEHIND_OTHERS,
	REASON_COUNT
};

static const struct {
	const char *code;
	bool mild;
	const char *words;
} reasons[REASON_COUNT] = {
	[NO_MODEM] = { "rows_no_modem", false, "there is no modem that they may use" },
	[UNKNOWN_ROUTE] = { "rows_unknown_route", false,
	                    "no modem or group has the name of their route" },
	[OTHER_NODE] = { "rows_other_node", true,
	                 "their route is another node's, and that is not taking them" },
	[ROUTE_DOWN] = { "rows_route_down", false, "their modems are down or failing" },
	[PAUSED] = { "rows_paused", true, "their modems are paused" },
	[LIMITED] = { "rows_limited", true, "their modems are at a limit" },
	[WINDOW_CLOSED] = { "rows_window_closed", true, "their window is closed" },
	[CLOCK_UNSET] = { "rows_clock_unset", false,
	                  "they have a window, and this machine's clock is not set" },
	[SIM_AWAY] = { "rows_sim_away", true, "the SIM that sent their first parts is away" },
	[REFUSED] = { "rows_refused", true,
	              "the network refused them or their recipient, and they wait for another "
	              "try" },
	[LOCKED] = { "rows_locked", true,
	             "the application has locked them, or its database refuses to update them" },
	[BEHIND_RECIPIENT] = { "rows_behind_recipient", true,
	                       "they wait behind other rows to the same recipient" },
	[BEHIND_OTHERS] = { "rows_behind_others", true, "their modems are busy with other rows" },
};

struct findings {
	const struct source *source;
	msec now;
	int64_t rows[REASON_COUNT];
	const char *route[REASON_COUNT]; /* of one of the rows */
	struct row_flow flow;
};

static void add(struct findings *findings, enum reason reason, int64_t rows, const char *route)
{
	findings->rows[reason] += rows;
	if (route && *route && !findings->route[reason])
		findings->route[reason] = route;
}

/* Rows behind others tell nothing: the ones in front do. */
static void note_flow(struct findings *findings, enum reason reason, int lane)
{
	if (reason == LIMITED && outlook_of_lane(findings->source, lane) == ABILITY_SENDS)
		findings->flow.moving = true;
	else if (reason == WINDOW_CLOSED)
		findings->flow.outside_window = true;
	else if (reason != MOVING && reason != BEHIND_RECIPIENT && reason != BEHIND_OTHERS)
		findings->flow.stuck = true;
}

static enum reason channel_slot_reason(const struct channel_slot *slot)
{
	if (!slot || slot->info.state != CHANNEL_READY)
		return ROUTE_DOWN;
	if (slot->paused)
		return PAUSED;
	return slot->obstacle != SPAN_COUNT ? LIMITED : ROUTE_DOWN;
}

/* MOVING if the lane takes such rows. Among its modems, the one that is nearest to sending tells.
 */
static enum reason lane_reason(const struct source *source, int lane_number, bool urgent)
{
	const struct scheduler *scheduler = source->scheduler;
	const struct lane *lane = &source->lanes[lane_number];
	enum reason reason = NO_MODEM;

	if (lane->reach >= (urgent ? REACH_URGENT : REACH_ALL))
		return MOVING;
	if (lane_number == routes_elsewhere(scheduler->config))
		return OTHER_NODE;
	for (int next = lane_number; next != NO_LANE; next = source->lanes[next].plan.backup) {
		const struct modem_set *members = &source->lanes[next].plan.members;

		for (size_t i = 0; (i = modem_set_next(members, i)) < CONFIG_MAX_MODEMS; i++)
			reason = (enum reason)greatest(reason,
			                               channel_slot_reason(scheduler->placed[i]));
	}
	if (reason == NO_MODEM)
		return NO_MODEM;
	if (scheduler->paused)
		return PAUSED;
	if (!urgent && lane->window_closed && (lane->healthy || reason != ROUTE_DOWN))
		return scheduler->clock_unset ? CLOCK_UNSET : WINDOW_CLOSED;
	return reason;
}

static enum reason waiting_reason(const struct source *source, const struct waiting *waiting)
{
	enum reason of_lane = lane_reason(source, waiting->lane, waiting->urgent);
	msec opened_at = waiting->urgent ? 0 : source->lanes[waiting->lane].opened_at;

	if (waiting->kind == STALL_UNKNOWN_ROUTE)
		return UNKNOWN_ROUTE;
	if (source->limited) /* which is a problem of its own */
		return MOVING;
	if (waiting->kind == STALL_FLOOD && of_lane == MOVING)
		return BEHIND_RECIPIENT;
	if (source->shared && waiting->front_seen_at - waiting->front_since < SHARED_PATIENCE)
		return MOVING;
	if (of_lane != MOVING)
		return of_lane;
	if (waiting->kind != STALL_PLAIN)
		return waiting->kind == STALL_LOCKED ? LOCKED : REFUSED;
	return waiting->front_seen_at - greatest(waiting->front_since, opened_at) >= BUSY_PATIENCE
	               ? BEHIND_OTHERS
	               : MOVING;
}

static enum reason first_job_reason(const struct source *source, const struct job *job, msec now)
{
	const struct sending_config *sending = &source->scheduler->config->sending;
	msec standing = now - job->line->moved_at;

	if (standing < HELD_PATIENCE)
		return MOVING;
	if (job->stranded_since)
		return SIM_AWAY;
	if (job->progress.failures || (job->line->refused && job->state != JOB_WORKING))
		return REFUSED;
	if (job->state == JOB_WORKING)
		return MOVING;
	if (job->fenced)
		return standing < SHARED_PATIENCE ? MOVING : BEHIND_RECIPIENT;

	enum reason of_lane =
		lane_reason(source, job->lane, job->priority >= sending->urgent_priority);
	if (of_lane != MOVING)
		return of_lane;
	return standing < sending->look_ahead + BUSY_PATIENCE ? MOVING : BEHIND_OTHERS;
}

static bool is_under_way(const struct source *source, const struct job *job)
{
	bool urgent = job->priority >= source->scheduler->config->sending.urgent_priority;

	return !job->progress.failures &&
	       (job->state == JOB_WORKING ||
	        (job->state == JOB_READY && !job->stranded_since &&
	         outlook_of_lane(source, job->lane) >=
	                 (urgent ? ABILITY_WINDOW_CLOSED : ABILITY_SENDS)));
}

static void add_line(void *context, struct job *job)
{
	struct findings *findings = context;

	if (job->earlier)
		return;

	enum reason reason = first_job_reason(findings->source, job, findings->now);
	add(findings, reason, 1, job_route(job));
	note_flow(findings, reason, job->lane);
	findings->flow.moving = findings->flow.moving || is_under_way(findings->source, job);
	if (reason != MOVING)
		add(findings, BEHIND_RECIPIENT, (int64_t)job->line->count - 1, NULL);
}

static void report(const struct findings *findings, enum reason reason, json_t *problems)
{
	const char *database = findings->source->name;
	const char *route = findings->route[reason];

	problem_add(problems,
	            (struct problem){ reasons[reason].code, reasons[reason].mild, "database",
	                              database, route, findings->rows[reason] },
	            "database %s: %lld row(s) are due and not moving, because %s%s%s%s", database,
	            (long long)findings->rows[reason], reasons[reason].words,
	            route ? " (route " : "", route ? route : "", route ? ")" : "");
}

static struct findings examine(struct source *source, msec now)
{
	struct findings findings = { source, .now = now };

	for (size_t i = 0; i < source->waiting.count; i++) {
		const struct waiting *waiting = &source->waiting.items[i];
		const char *lane = routes_lane_name(source->scheduler->config, waiting->lane);
		enum reason reason = waiting_reason(source, waiting);

		add(&findings, reason, waiting->rows, lane ? lane : waiting->route);
		note_flow(&findings, reason, waiting->lane);
	}
	queue_each(&source->queue, add_line, &findings);
	return findings;
}

struct row_flow stalls_flow(struct source *source)
{
	return examine(source, clock_now()).flow;
}

static void describe_source(struct source *source, msec now, json_t *problems)
{
	struct findings findings = examine(source, now);

	for (enum reason reason = MOVING + 1; reason < REASON_COUNT; reason++)
		if (findings.rows[reason])
			report(&findings, reason, problems);
}

void stalls_describe(const struct scheduler *scheduler, json_t *problems)
{
	msec now = clock_now();

	/* Once send_until has passed, the database is unreachable, which is a problem of its own.
	 */
	for (size_t i = 0; i < scheduler->source_count; i++)
		if (now < scheduler->sources[i]->send_until.at)
			describe_source(scheduler->sources[i], now, problems);
}

void stalls_publish(struct source *source, const struct config *config,
                    const struct waiting_list *list)
{
	struct waiting_list copy = { memory_new(list->count, sizeof *list->items), list->count,
		                     list->count };

	if (list->count)
		memcpy(copy.items, list->items, list->count * sizeof *list->items);
	scheduler_lock(source->scheduler);
	free(source->waiting.items);
	source->waiting = copy;
	if (config != source->scheduler->config)
		source->waiting.count = 0;
	scheduler_unlock(source->scheduler);
}

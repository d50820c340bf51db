#include "gateway/verdict.h"

#include "base/json.h"
#include "base/text.h"

struct wording {
	const char *name;
	const char *text;
};

static const struct wording states[VERDICT_COUNT] = {
	[VERDICT_STOPPED] = { "stopped", "no message can go out" },
	[VERDICT_STARTING] = { "starting", "not known yet, as a modem or a database is starting" },
	[VERDICT_PAUSED] = { "paused", "sending is paused" },
	[VERDICT_LIMITED] = { "limited", "messages wait for a limit" },
	[VERDICT_FAILING] = { "failing", "messages are tried, and keep failing" },
	[VERDICT_DRAINING] = { "draining", "only the messages that this node holds are going out" },
	[VERDICT_STANDBY] = { "standby", "this node stands by, and another one claims the rows" },
	[VERDICT_READY] = { "ready", "ready to send" },
	[VERDICT_WINDOW_CLOSED] = { "window_closed",
	                            "a sending window is closed; urgent messages still go out" },
	[VERDICT_STALLED] = { "stalled", "some messages are due, and are not going out" },
	[VERDICT_SENDING] = { "sending", "messages are going out" },
	[VERDICT_PARTIAL] = { "partial", "only some messages can go out" },
};

static const struct wording causes[CAUSE_COUNT] = {
	[CAUSE_JOURNAL] = { "journal_failing", "the journal cannot be written" },
	[CAUSE_NO_DATABASE] = { "no_database", "no database is configured" },
	[CAUSE_DATABASE_DOWN] = { "database_down", "a database is not connected" },
	[CAUSE_DATABASE_ERROR] = { "database_error", "a database answers with errors" },
	[CAUSE_DATABASE_UNCONFIRMED] = { "database_unconfirmed",
	                                 "a database has yet to confirm what was sent already" },
	[CAUSE_DATABASE_LIMIT] = { "database_limit", "a database has reached its limit" },
	[CAUSE_NO_MODEM] = { "no_modem", "there is no modem that they may use" },
	[CAUSE_MODEMS_DOWN] = { "modems_down", "the modems that they need are not working" },
	[CAUSE_MODEMS_PAUSED] = { "modems_paused", "the modems that they need are paused" },
	[CAUSE_MODEMS_LIMITED] = { "modems_limited", "the modems that they need are at a limit" },
	[CAUSE_MODEMS_FAILING] = { "modems_failing", "the modems that they need are failing" },
};

static const struct node_verdict by_ability[] = {
	[ABILITY_NO_MODEM] = { VERDICT_STOPPED, CAUSE_NO_MODEM },
	[ABILITY_DOWN] = { VERDICT_STOPPED, CAUSE_MODEMS_DOWN },
	[ABILITY_STARTING] = { VERDICT_STARTING, CAUSE_NONE },
	[ABILITY_PAUSED] = { VERDICT_PAUSED, CAUSE_MODEMS_PAUSED },
	[ABILITY_LIMITED] = { VERDICT_LIMITED, CAUSE_MODEMS_LIMITED },
	[ABILITY_FAILING] = { VERDICT_FAILING, CAUSE_MODEMS_FAILING },
	[ABILITY_WINDOW_CLOSED] = { VERDICT_WINDOW_CLOSED, CAUSE_NONE },
	[ABILITY_SENDS] = { VERDICT_READY, CAUSE_NONE },
};

static struct node_verdict without_claims(const struct verdict_facts *facts)
{
	bool sends = facts->outlook.rows.moving && facts->outlook.any_route >= ABILITY_FAILING;

	return (struct node_verdict){ sends ? VERDICT_DRAINING : VERDICT_STOPPED,
		                      facts->connected ? CAUSE_DATABASE_ERROR
		                                       : CAUSE_DATABASE_DOWN };
}

/* Some modem sends, and rows can be claimed. */
static struct node_verdict while_working(const struct verdict_facts *facts)
{
	const struct outlook *outlook = &facts->outlook;
	enum verdict_state state = VERDICT_READY;

	if (outlook->worst_unrouted < ABILITY_WINDOW_CLOSED)
		return (struct node_verdict){ VERDICT_PARTIAL,
			                      by_ability[outlook->worst_unrouted].cause };
	/* Fast channels hold no row for most of the time, even under a steady stream. */
	if (outlook->rows.moving || (outlook->sent_lately && !outlook->rows.stuck))
		state = VERDICT_SENDING;
	else if (facts->standing_by)
		state = VERDICT_STANDBY;
	else if (outlook->rows.stuck)
		state = VERDICT_STALLED;
	else if (outlook->rows.outside_window || outlook->any_route == ABILITY_WINDOW_CLOSED ||
	         outlook->best_unrouted == ABILITY_WINDOW_CLOSED)
		state = VERDICT_WINDOW_CLOSED;
	return (struct node_verdict){ state, CAUSE_NONE };
}

struct node_verdict verdict_of(const struct verdict_facts *facts)
{
	const struct outlook *outlook = &facts->outlook;

	if (facts->journal_fails)
		return (struct node_verdict){ VERDICT_STOPPED, CAUSE_JOURNAL };
	if (facts->connecting || (facts->claims && !outlook->confirmed_once))
		return (struct node_verdict){ VERDICT_STARTING, CAUSE_NONE };
	if (!facts->claims)
		return without_claims(facts);
	if (!outlook->confirmed)
		return (struct node_verdict){ VERDICT_STOPPED, CAUSE_DATABASE_UNCONFIRMED };
	if (facts->node_paused && outlook->any_route >= ABILITY_STARTING)
		return (struct node_verdict){ VERDICT_PAUSED, CAUSE_NONE };
	if (outlook->any_route < ABILITY_WINDOW_CLOSED)
		return by_ability[outlook->any_route];
	if (facts->at_limit)
		return (struct node_verdict){ outlook->rows.moving ? VERDICT_DRAINING
			                                           : VERDICT_LIMITED,
			                      CAUSE_DATABASE_LIMIT };
	return while_working(facts);
}

bool verdict_is_healthy(struct node_verdict verdict)
{
	return verdict.state >= VERDICT_STANDBY;
}

struct node_verdict verdict_join(struct node_verdict a, struct node_verdict b)
{
	if (verdict_is_healthy(a) != verdict_is_healthy(b))
		return (struct node_verdict){ VERDICT_PARTIAL,
			                      verdict_is_healthy(a) ? b.cause : a.cause };
	return b.state > a.state ? b : a;
}

const char *verdict_state_name(enum verdict_state state)
{
	return states[state].name;
}

static bool has_error(const json_t *problems)
{
	for (size_t i = 0; i < json_array_size(problems); i++)
		if (text_equal(json_text_at(json_array_get(problems, i), "severity"), "error"))
			return true;
	return false;
}

/* A pause is somebody's wish, and a start passes, so by themselves they call nobody out. */
static const char *severity_of(struct node_verdict verdict, const json_t *problems)
{
	if (verdict.state == VERDICT_PAUSED || verdict.state == VERDICT_STARTING)
		return has_error(problems) ? "error" : "warning";
	if (!verdict_is_healthy(verdict))
		return "error";
	return json_array_size(problems) || verdict.state == VERDICT_PARTIAL ||
	                       verdict.state == VERDICT_STALLED
	               ? "warning"
	               : "ok";
}

json_t *verdict_describe(struct node_verdict verdict, const json_t *problems)
{
	const struct wording *cause = &causes[verdict.cause];

	return json_pack("{ss ss ss? so}", "state", states[verdict.state].name, "severity",
	                 severity_of(verdict, problems), "cause", cause->name, "text",
	                 json_text("%s%s%s", states[verdict.state].text, cause->text ? ": " : "",
	                           cause->text ? cause->text : ""));
}

#include "events/troubles.h"

#include "accounts/accounts.h"
#include "base/json.h"
#include "gateway/status.h"
#include "journal/notices.h"

#define ANNOUNCED_NOTE "announced troubles"

enum {
	NOTE_SIZE = 1 << 20
};

/*
 * A modem or a database that goes from one bad state to another is one trouble. Any other problem
 * is one of its own, so that it cannot hide those.
 */
static char *subject_of(const json_t *problem)
{
	static const char states[] =
		"modem_absent modem_starting modem_silent modem_sim_trouble modem_unregistered "
		"modem_limited modem_failing database_down database_error database_connecting";
	static const char *const other_kinds[] = { "webhook", "subscriber", "rule", "spool" };
	const char *modem = json_text_at(problem, "modem");
	const char *name = modem ? modem : json_text_at(problem, "database");
	const char *code = json_text_at(problem, "code");

	for (size_t i = 0; !name && i < COUNT_OF(other_kinds); i++)
		name = json_text_at(problem, other_kinds[i]);
	if (!name)
		return text_new(code);
	if (names_include(states, code))
		return text_format("%s %s", modem ? "modem" : "database", name);
	return text_format("%s %s", code, name);
}

static json_t *troubles_by_subject(struct troubles *troubles)
{
	json_t *status = gateway_status(troubles->gateway);
	json_t *problems = json_object_get(status, "attention");
	json_t *present = json_object();
	json_t *problem = NULL;
	size_t i = 0;

	json_array_foreach (problems, i, problem) {
		char *subject = subject_of(problem);

		if (!names_include("modem_paused rows_paused", json_text_at(problem, "code")))
			json_object_set(present, subject, problem);
		free(subject);
	}
	json_decref(status);
	return present;
}

static void announce(struct troubles *troubles, const struct config *config, json_t *problem,
                     const char *state)
{
	char id[ACCOUNT_SECRET_SIZE];

	secret_new(id);

	json_t *event = json_pack("{ss# ss so ss sO*}", "id", id, 32, "type", "trouble", "at",
	                          json_stamp(clock_wall()), "state", state, "database",
	                          json_object_get(problem, "database"));
	json_object_set(event, "problem", problem);
	journal_post(gateway_journal(troubles->gateway), config, event);
}

static bool announce_changes(struct troubles *troubles, const struct config *config,
                             json_t *present)
{
	json_t *seen = json_object();
	const char *subject = NULL;
	json_t *problem = NULL;
	void *next = NULL;
	bool changed = false;

	json_object_foreach (present, subject, problem) {
		const json_t *known = json_object_get(troubles->first_seen, subject);
		msec since = known ? json_integer_value(known) : clock_now();

		json_object_set_new(seen, subject, json_integer(since));
		if (json_object_get(troubles->announced, subject) ||
		    clock_now() - since < config->service.trouble_after)
			continue;
		announce(troubles, config, problem, "began");
		json_object_set(troubles->announced, subject, problem);
		changed = true;
	}
	json_object_foreach_safe (troubles->announced, next, subject, problem) {
		if (json_object_get(present, subject))
			continue;
		announce(troubles, config, problem, "ended");
		json_object_del(troubles->announced, subject);
		changed = true;
	}
	json_decref(troubles->first_seen);
	troubles->first_seen = seen;
	return changed;
}

static json_t *recall_announced(struct journal *journal)
{
	char *note = memory_new(NOTE_SIZE, 1);
	json_t *announced = journal_recall(journal, ANNOUNCED_NOTE, note, NOTE_SIZE)
	                            ? json_loads(note, 0, NULL)
	                            : NULL;

	free(note);
	return announced ? announced : json_object();
}

void troubles_look(struct troubles *troubles, const struct config *config)
{
	struct journal *journal = gateway_journal(troubles->gateway);
	json_t *present = troubles_by_subject(troubles);

	if (!troubles->announced)
		troubles->announced = recall_announced(journal);
	if (announce_changes(troubles, config, present)) {
		char *note = json_dumps(troubles->announced, JSON_COMPACT);

		if (!journal_remember(journal, ANNOUNCED_NOTE, note))
			log_warning("the journal cannot be written");
		free(note);
	}
	json_decref(present);
}

void troubles_free(struct troubles *troubles)
{
	json_decref(troubles->first_seen);
	json_decref(troubles->announced);
}

/* Keeps a delivery running for each webhook, and turns problems that last into events. */
#include "events/webhooks.h"

#include "accounts/accounts.h"
#include "base/problem.h"
#include "base/thread.h"
#include "events/webhook_delivery.h"
#include "gateway/status.h"
#include "journal/notices.h"

#define ANNOUNCED_NOTE "announced troubles"

enum {
	NOTE_SIZE = 1 << 20
};

struct webhooks {
	struct gateway *gateway;
	struct alert_history *alerts;
	pthread_t thread;
	struct waker *stop;

	pthread_mutex_t lock;
	struct config *config;
	struct webhook_delivery **deliveries; /* one for each of its webhooks */

	/* Used only by the thread. Both are keyed by a trouble's subject. */
	json_t *first_seen;
	json_t *announced; /* kept in the journal, so that a recovery is sent after a restart too */
};

static void stop_deliveries(struct webhooks *webhooks)
{
	for (size_t i = 0; webhooks->config && i < webhooks->config->webhook_count; i++)
		webhook_delivery_stop(webhooks->deliveries[i]);
	free(webhooks->deliveries);
	config_release(webhooks->config);
}

static void follow_config(struct webhooks *webhooks)
{
	pthread_mutex_lock(&webhooks->lock);
	struct config *config = gateway_config(webhooks->gateway);
	if (config != webhooks->config) {
		stop_deliveries(webhooks);
		webhooks->config = config_hold(config);
		webhooks->deliveries =
			memory_new(config->webhook_count, sizeof(struct webhook_delivery *));
		for (size_t i = 0; i < config->webhook_count; i++)
			webhooks->deliveries[i] = webhook_delivery_start(webhooks->gateway, config,
			                                                 &config->webhooks[i]);
	}
	config_release(config);
	pthread_mutex_unlock(&webhooks->lock);
}

void webhooks_describe(struct webhooks *webhooks, json_t *problems)
{
	struct fault why;

	pthread_mutex_lock(&webhooks->lock);
	for (size_t i = 0; i < webhooks->config->webhook_count; i++) {
		const char *name = webhooks->config->webhooks[i].name;

		if (webhook_delivery_fails(webhooks->deliveries[i], &why))
			problem_add(problems,
			            (struct problem){ "webhook_failing", true, "webhook", name,
			                              .detail = why.text },
			            "webhook %s fails, and is tried again: %s", name, why.text);
	}
	pthread_mutex_unlock(&webhooks->lock);
}

/*
 * A modem or a database that goes from one bad state to another is one trouble. Any other problem
 * is one of its own, so that it cannot hide those.
 */
static char *subject_of(const json_t *problem)
{
	static const char states[] =
		"modem_absent modem_starting modem_silent modem_sim_trouble modem_unregistered "
		"modem_limited modem_failing database_down database_error";
	const char *modem = json_text_at(problem, "modem");
	const char *name = modem ? modem : json_text_at(problem, "database");
	const char *code = json_text_at(problem, "code");

	if (!name)
		return text_new(code);
	if (names_include(states, code))
		return text_format("%s %s", modem ? "modem" : "database", name);
	return text_format("%s %s", code, name);
}

static json_t *troubles_by_subject(struct webhooks *webhooks)
{
	json_t *status = gateway_status(webhooks->gateway);
	json_t *problems = json_object_get(status, "attention");
	json_t *troubles = json_object();
	json_t *problem = NULL;
	size_t i = 0;

	alert_history_describe(webhooks->alerts, problems);
	json_array_foreach (problems, i, problem) {
		char *subject = subject_of(problem);

		if (!names_include("modem_paused rows_paused", json_text_at(problem, "code")))
			json_object_set(troubles, subject, problem);
		free(subject);
	}
	json_decref(status);
	return troubles;
}

static void announce(struct webhooks *webhooks, const struct config *config, json_t *problem,
                     const char *state)
{
	char id[ACCOUNT_SECRET_SIZE];

	secret_new(id);

	json_t *event = json_pack("{ss# ss so ss sO*}", "id", id, 32, "type", "trouble", "at",
	                          json_stamp(clock_wall()), "state", state, "database",
	                          json_object_get(problem, "database"));
	json_object_set(event, "problem", problem);
	journal_post(gateway_journal(webhooks->gateway), config, event);
}

static bool announce_changes(struct webhooks *webhooks, const struct config *config,
                             json_t *troubles)
{
	json_t *seen = json_object();
	const char *subject = NULL;
	json_t *problem = NULL;
	void *next = NULL;
	bool changed = false;

	json_object_foreach (troubles, subject, problem) {
		const json_t *known = json_object_get(webhooks->first_seen, subject);
		msec since = known ? json_integer_value(known) : clock_now();

		json_object_set_new(seen, subject, json_integer(since));
		if (json_object_get(webhooks->announced, subject) ||
		    clock_now() - since < config->service.trouble_after)
			continue;
		announce(webhooks, config, problem, "began");
		json_object_set(webhooks->announced, subject, problem);
		changed = true;
	}
	json_object_foreach_safe (webhooks->announced, next, subject, problem) {
		if (json_object_get(troubles, subject))
			continue;
		announce(webhooks, config, problem, "ended");
		json_object_del(webhooks->announced, subject);
		changed = true;
	}
	json_decref(webhooks->first_seen);
	webhooks->first_seen = seen;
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

static void look_for_trouble(struct webhooks *webhooks, const struct config *config)
{
	struct journal *journal = gateway_journal(webhooks->gateway);
	json_t *troubles = troubles_by_subject(webhooks);

	if (!webhooks->announced)
		webhooks->announced = recall_announced(journal);
	if (announce_changes(webhooks, config, troubles)) {
		char *note = json_dumps(webhooks->announced, JSON_COMPACT);

		if (!journal_remember(journal, ANNOUNCED_NOTE, note))
			log_warning("webhooks: the journal cannot be written");
		free(note);
	}
	json_decref(troubles);
}

static void *watch(void *context)
{
	struct webhooks *webhooks = context;

	while (!wait_for(NO_HANDLE, 0, webhooks->stop, deadline_after(SECOND))) {
		struct config *config = gateway_config(webhooks->gateway);

		follow_config(webhooks);
		if (config->webhook_count)
			look_for_trouble(webhooks, config);
		config_release(config);
	}
	return NULL;
}

struct webhooks *webhooks_start(struct gateway *gateway, struct alert_history *alerts)
{
	struct webhooks *webhooks = memory_new(1, sizeof *webhooks);

	webhooks->gateway = gateway;
	webhooks->alerts = alerts;
	webhooks->stop = waker_new();
	pthread_mutex_init(&webhooks->lock, NULL);
	follow_config(webhooks);
	webhooks->thread = thread_start("webhooks", watch, webhooks);
	return webhooks;
}

void webhooks_stop(struct webhooks *webhooks)
{
	waker_wake(webhooks->stop);
	pthread_join(webhooks->thread, NULL);
	stop_deliveries(webhooks);
	waker_free(webhooks->stop);
	json_decref(webhooks->first_seen);
	json_decref(webhooks->announced);
	pthread_mutex_destroy(&webhooks->lock);
	free(webhooks);
}

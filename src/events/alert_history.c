#include "events/alert_history.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/problem.h"
#include "base/text.h"

#include <pthread.h>

enum {
	MOST_SEEN = 4096,
	MOST_UNSENT = 100 /* for each database */
};

static const msec REPEAT_PERIOD = 5 * MINUTE;
/* By default, Alertmanager repeats an alert that still fires every four hours. */
static const msec UNSENT_MEMORY = 5 * HOUR;

struct seen {
	uint64_t hash;
	int64_t period;
	msec at;
};

struct alert_history {
	pthread_mutex_t lock;
	struct seen seen[MOST_SEEN];
	json_t *unsent; /* by database, then by alert, oldest first: { "at", "why" } */
};

struct alert_history *alert_history_new(void)
{
	struct alert_history *history = memory_new(1, sizeof *history);

	pthread_mutex_init(&history->lock, NULL);
	history->unsent = json_object();
	return history;
}

void alert_history_free(struct alert_history *history)
{
	json_decref(history->unsent);
	pthread_mutex_destroy(&history->lock);
	free(history);
}

/* Once a hash has been seen, neither the end of a period nor a step of the clock matters. */
int64_t alert_history_period(struct alert_history *history, uint64_t hash)
{
	struct seen *seen = &history->seen[hash % MOST_SEEN];
	struct seen now = { hash, clock_wall() / REPEAT_PERIOD, clock_now() };

	pthread_mutex_lock(&history->lock);
	if (seen->hash == hash && now.at - seen->at < REPEAT_PERIOD)
		now = *seen;
	else if (seen->hash == hash)
		now.period = greatest(now.period, seen->period + 1);
	*seen = now;
	pthread_mutex_unlock(&history->lock);
	return now.period;
}

void alert_history_note(struct alert_history *history, const char *database, const char *alert,
                        const char *why)
{
	pthread_mutex_lock(&history->lock);
	if (!json_object_get(history->unsent, database))
		json_object_set_new(history->unsent, database, json_object());

	json_t *alerts = json_object_get(history->unsent, database);
	json_object_del(alerts, alert);
	if (why && json_object_size(alerts) == MOST_UNSENT)
		json_object_del(alerts, json_object_iter_key(json_object_iter(alerts)));
	if (why)
		json_object_set_new(alerts, alert,
		                    json_pack("{sI so}", "at", (json_int_t)clock_now(), "why",
		                              json_text("%s: %s", alert, why)));
	pthread_mutex_unlock(&history->lock);
}

static void describe_unsent(const char *database, json_t *alerts, json_t *problems)
{
	const char *latest = NULL;
	const char *name = NULL;
	json_t *alert = NULL;
	int64_t count = 0;

	json_object_foreach (alerts, name, alert) {
		if (clock_now() - json_integer_value(json_object_get(alert, "at")) > UNSENT_MEMORY)
			continue;
		latest = json_text_at(alert, "why");
		count++;
	}
	if (count)
		problem_add(problems,
		            (struct problem){ "alerts_unsent", true, "database", database, latest,
		                              count },
		            "%lld alert(s) did not go to all of their recipients; "
		            "the last was %s",
		            (long long)count, latest);
}

void alert_history_describe(struct alert_history *history, json_t *problems)
{
	const char *database = NULL;
	json_t *alerts = NULL;

	pthread_mutex_lock(&history->lock);
	json_object_foreach (history->unsent, database, alerts)
		describe_unsent(database, alerts, problems);
	pthread_mutex_unlock(&history->lock);
}

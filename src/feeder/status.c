#include "feeder/status.h"

#include "base/log.h"
#include "base/problem.h"

static const msec REFUSAL_MEMORY = 10 * SECOND;
static const msec MISTAKE_MEMORY = HOUR;

void feeder_status_note_refusal(struct feeder_status *status, const struct row_key *key,
                                const struct fault *why)
{
	msec now = clock_now();

	if (now - status->refused_at > REFUSAL_MEMORY)
		log_warning("database %s refuses to update row %s: %s", status->name, key->text,
		            why->text);
	pthread_mutex_lock(&status->lock);
	fault_format(&status->refusal, "row %s: %s", key->text, why->text);
	status->refused_at = now;
	pthread_mutex_unlock(&status->lock);
}

static int64_t recent(const struct mistakes *mistakes)
{
	return clock_now() - mistakes->last_at < MISTAKE_MEMORY ? mistakes->count : 0;
}

void feeder_status_note_mistakes(struct feeder_status *status, struct mistakes *mistakes,
                                 int64_t count)
{
	if (!count)
		return;
	pthread_mutex_lock(&status->lock);
	*mistakes = (struct mistakes){ recent(mistakes) + count, clock_now() };
	pthread_mutex_unlock(&status->lock);
}

void feeder_status_note_recovery(struct feeder_status *status, bool holds, bool shown)
{
	if (!holds && status->recovering)
		log_info("database %s: each node has written its results again", status->name);
	pthread_mutex_lock(&status->lock);
	status->recovering = holds && shown;
	pthread_mutex_unlock(&status->lock);
}

void feeder_status_describe_rows(const struct feeder_status *status, json_t *problems)
{
	const char *name = status->name;
	int64_t empty = recent(&status->empty_statuses);
	int64_t expired = recent(&status->born_expired);

	if (clock_now() - status->refused_at < REFUSAL_MEMORY)
		problem_add(problems,
		            (struct problem){ "database_refuses", true, "database", name,
		                              .detail = status->refusal.text },
		            "database %s refuses to update %s", name, status->refusal.text);
	if (status->recovering)
		problem_add(
			problems,
			(struct problem){ "database_went_back", false, "database", .name = name },
			"database %s may have gone back in time; nothing is sent until each node "
			"has written its results again",
			name);
	if (empty)
		problem_add(problems,
		            (struct problem){ "rows_without_status", true, "database", name,
		                              .count = empty },
		            "database %s: %lld row(s) failed because their status was empty; give "
		            "the application's model the default 'queued'",
		            name, (long long)empty);
	if (expired)
		problem_add(problems,
		            (struct problem){ "rows_born_expired", true, "database", name,
		                              .count = expired },
		            "database %s: %lld row(s) had expired before they were inserted; most "
		            "likely the application and the database use different time zones",
		            name, (long long)expired);
	if (status->abandoned)
		problem_add(problems,
		            (struct problem){ "rows_abandoned", true, "database", name,
		                              .count = status->abandoned },
		            "database %s: %lld row(s) were left in flight by another "
		            "gateway, and are not sent; see `smsbridge check`",
		            name, (long long)status->abandoned);
}

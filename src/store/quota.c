#include "store/quota.h"

#include "database/sql.h"
#include "store/layout/layout.h"
#include "store/messages.h"
#include "store/usage.h"

#define OF_ACCOUNT " WHERE outbox = :outbox AND account = :account"
#define READ "SELECT day, day_parts, month_parts FROM {own}quotas" OF_ACCOUNT

/* What has left counts too: the limit may be new, or an application may have sent a row again. */
static void read_counts(void *context, const struct db_value *cells)
{
	struct quota *quota = context;
	struct day day;

	db_to_text(&cells[0], day.text, sizeof day.text);
	/* At midnight, another node's clock may be a little ahead. */
	quota->counted_day =
		text_equal(day.text, day_plus(quota->today, 1).text) ? day : quota->today;
	for (enum period period = 0; period < PERIOD_COUNT; period++)
		if (text_equal(period_start(period, day).text,
		               period_start(period, quota->counted_day).text))
			quota->used.per[period] =
				greatest(quota->used.per[period], db_to_number(&cells[1 + period]));
}

static bool run(struct session *session, struct quota *quota, const char *text)
{
	struct sql_call call = {
		text,
		SQL_ARGUMENTS(
			{ "outbox", db_text(session->layout->outbox) },
			{ "account", db_text(quota->account) },
			{ "day", db_text(quota->counted_day.text) },
			{ "day_parts", db_number(quota->used.per[PERIOD_DAY] + quota->wanted) },
			{ "month_parts",
		          db_number(quota->used.per[PERIOD_MONTH] + quota->wanted) }),
		.on_row = read_counts, .context = quota
	};

	return sql_run(session, &call);
}

static bool read_row(struct session *session, struct quota *quota, const char *text)
{
	quota->used = quota->sent;
	quota->wanted = 0;
	quota->counted_day.text[0] = '\0';
	return run(session, quota, text);
}

bool quota_read(struct session *session, struct quota *quota)
{
	return usage_read_parts(session, quota->account, quota->today, &quota->sent) &&
	       read_row(session, quota, READ);
}

bool quota_prepare(struct session *session, struct quota *quota)
{
	if (!quota)
		return true;
	if (!quota_read(session, quota))
		return false;
	if (quota->counted_day.text[0])
		return true;
	quota->counted_day = quota->today;
	return run(session, quota,
	           "INSERT INTO {own}quotas (outbox, account, day, day_parts, month_parts) "
	           "VALUES (:outbox, :account, :day, 0, 0)") ||
	       session->status == DB_DUPLICATE || session_lost_conflict(session);
}

bool quota_lock(struct session *session, struct quota *quota)
{
	if (!quota)
		return true;
	if (session_must_defer_own_writes(session)) {
		session_defer_own_writes(session);
		return read_row(session, quota, READ " FOR UPDATE");
	}
	return run(session, quota, "UPDATE {own}quotas SET day = day" OF_ACCOUNT) &&
	       read_row(session, quota, READ);
}

void quota_want_message(struct quota *quota, const struct new_message *message)
{
	struct message_check check = { 0 };

	if (quota)
		quota->wanted +=
			message->body && message_check_content(message, quota->rules, &check)
				? check.plan.parts
				: 1;
}

void quota_want(struct quota *quota, const char *body)
{
	quota_want_message(quota, &(struct new_message){ .body = body });
}

struct period_parts quota_total(const struct quota *quota)
{
	struct period_parts total = quota->used;

	for (enum period period = 0; period < PERIOD_COUNT; period++)
		total.per[period] += quota->elsewhere.per[period];
	return total;
}

bool quota_charge(struct session *session, struct quota *quota)
{
	if (!quota || !quota->wanted)
		return true;

	struct period_parts total = quota_total(quota);
	quota->exceeded = limits_left(&quota->limits, &total) < quota->wanted;
	if (!quota->exceeded)
		return run(session, quota,
		           "UPDATE {own}quotas SET day = :day, day_parts = :day_parts, "
		           "month_parts = :month_parts" OF_ACCOUNT);
	session->status = DB_REFUSED;
	return fault_set(&session->why, "%s has reached its limit", quota->account);
}

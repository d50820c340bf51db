/*
 * Statements and transactions on PostgreSQL. Whatever must come before a statement (BEGIN,
 * settings, preparing it) goes in the same round trip, as a pipeline.
 */
#include "db/postgres_link.h"

#include "base/text.h"

#define BEGIN_SQL "BEGIN ISOLATION LEVEL READ COMMITTED"

enum {
	/*
	 * The server's time-outs do not run in the middle of a pipeline, so one that was cut in two
	 * would keep its locks. libpq writes up to 8 KiB in one piece.
	 */
	FLIGHT_BYTES = 7000,
	STATEMENT_OVERHEAD = 60,
	VALUE_OVERHEAD = 26,
	SLOW_STATEMENT = 5, /* ms */
	REPLAN_PAUSE = SECOND
};

/* One run of a query. */
struct call {
	struct pg *pg;
	struct db_query *query;
	struct deadline by;
	struct buffer numbered; /* its SQL, unless it was prepared before */
	const char *name;       /* NULL for an unnamed statement */
	bool was_prepared;
	bool outdated; /* the server no longer takes what was prepared */
	size_t next_round;
};

/* What is sent before waiting for the server: chores, rounds of the query, perhaps a COMMIT. */
struct flight {
	size_t chores;
	size_t rounds;
	size_t bytes;
	bool broken;
};

void pg_forget_statements(struct pg *pg)
{
	char *name = NULL;

	while ((name = statement_cache_remove_any(&pg->names))) {
		free(name);
		pg->must_deallocate = true;
	}
}

static bool send_plain(struct pg *pg, const char *sql)
{
	return PQsendQueryParams(pg->conn, sql, 0, NULL, NULL, NULL, NULL, 0);
}

static void add_chore(struct pg *pg, struct flight *flight, const char *sql)
{
	flight->broken |= !send_plain(pg, sql);
	flight->chores++;
}

/* If the server's limits do not suit this call, adds the statement that makes them. */
static bool spell_limits(struct pg *pg, struct deadline by, struct buffer *sql)
{
	if (pg->timeout && remote_limits_suit(pg->timeout, by))
		return false;
	pg->timeout = deadline_left(by);
	pg_spell_settings(pg, pg->timeout, true, sql);
	return true;
}

/* Local settings end with the transaction. */
static void leave_transaction(struct pg *pg)
{
	pg->transaction = PG_OUTSIDE;
	pg->timeout = pg->pooled ? 0 : pg->usual_timeout;
}

static void add_preparation(struct call *call, struct flight *flight)
{
	struct pg *pg = call->pg;
	char *name = text_format("smsbridge_%u", ++pg->prepared_count);

	flight->broken |= !PQsendPrepare(pg->conn, name, buffer_text(&call->numbered), 0, NULL);
	flight->chores++;
	flight->bytes += call->numbered.length;
	free(statement_cache_add(&pg->names, call->query->sql, name));
	call->name = name;
}

static void add_chores(struct call *call, struct flight *flight)
{
	struct pg *pg = call->pg;
	struct buffer limits = { 0 };

	if (pg->transaction == PG_PROMISED) {
		add_chore(pg, flight, BEGIN_SQL);
		pg->transaction = PG_INSIDE;
	}
	if (spell_limits(pg, call->by, &limits))
		add_chore(pg, flight, limits.bytes);
	flight->bytes += limits.length;
	buffer_free(&limits);
	if (pg->must_deallocate)
		add_chore(pg, flight, "DEALLOCATE ALL");
	if (pg->must_replan)
		add_chore(pg, flight, "DISCARD PLANS");
	pg->must_deallocate = pg->must_replan = false;
	if (!pg->pooled && !call->name)
		add_preparation(call, flight);
}

static size_t round_bytes(const struct call *call, const struct db_value *values)
{
	size_t bytes = STATEMENT_OVERHEAD + (call->name ? 0 : call->numbered.length);

	for (size_t i = 0; i < call->query->value_count; i++)
		bytes += VALUE_OVERHEAD + values[i].length;
	return bytes;
}

static void add_rounds(struct call *call, struct flight *flight)
{
	const struct db_query *query = call->query;

	while (call->next_round < db_query_rounds(query)) {
		const struct db_value *values =
			query->value_count ? query->values + call->next_round * query->value_count
					   : NULL;

		flight->bytes += round_bytes(call, values);
		if (flight->rounds && flight->bytes > FLIGHT_BYTES)
			return;
		flight->broken |=
			!pg_send_values(call->pg, call->name, buffer_text(&call->numbered), values,
		                        query->value_count);
		flight->rounds++;
		call->next_round++;
	}
}

static enum db_status take_result(struct call *call, PGresult *result, bool of_query,
                                  struct fault *why)
{
	enum db_status status = pg_judge(call->pg, result, remote_values_of(call->query), why);
	const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);

	if (status == DB_OK && of_query)
		pg_deliver(result, call->query);
	/* Its result has changed its shape, or it is gone. */
	if (call->was_prepared && (text_equal(sqlstate, "0A000") || text_equal(sqlstate, "26000")))
		call->outdated = true;
	return status;
}

static enum db_status await_flight(struct call *call, const struct flight *flight,
                                   struct fault *why)
{
	struct pg *pg = call->pg;
	enum db_status status = DB_OK;
	PGresult *result = NULL;
	size_t answered = 0;

	while (!pg->lost && pg_next_result(pg, call->by, &result, why)) {
		if (PQresultStatus(result) == PGRES_PIPELINE_SYNC) {
			PQclear(result);
			return PQexitPipelineMode(pg->conn) ? status : pg_lose(pg, why);
		}
		bool of_query =
			answered >= flight->chores && answered < flight->chores + flight->rounds;

		if (result && status == DB_OK)
			status = take_result(call, result, of_query, why);
		else if (PQstatus(pg->conn) != CONNECTION_OK)
			pg_lose(pg, why);
		answered += !result; /* a NULL follows each statement's result */
		PQclear(result);
	}
	return DB_LOST;
}

static enum db_status fly(struct call *call, bool then_commit, struct fault *why)
{
	struct pg *pg = call->pg;
	struct flight flight = { .broken = !PQenterPipelineMode(pg->conn) };

	if (call->next_round == 0)
		add_chores(call, &flight);
	add_rounds(call, &flight);
	if (then_commit && call->next_round == db_query_rounds(call->query))
		flight.broken |= !send_plain(pg, "COMMIT");
	if (flight.broken || !PQpipelineSync(pg->conn))
		return pg_lose(pg, why);
	return await_flight(call, &flight, why);
}

static bool look_up(struct call *call, struct fault *why)
{
	struct pg *pg = call->pg;

	call->name = statement_cache_find(&pg->names, call->query->sql);
	call->was_prepared = call->name != NULL;
	if (call->was_prepared)
		return true;
	if (pg->names.count == STATEMENT_CACHE_SIZE)
		pg_forget_statements(pg);
	if (db_query_fits(call->query, pg_number_places(call->query->sql, &call->numbered), why))
		return true;
	buffer_free(&call->numbered);
	return false;
}

static enum db_status roll_back(struct pg *pg, struct deadline by, struct fault *why)
{
	leave_transaction(pg);
	if (!pg->lost && PQtransactionStatus(pg->conn) == PQTRANS_IDLE)
		return DB_OK;
	if (pg_simple(pg, "ROLLBACK", by, why) == DB_OK)
		return DB_OK;
	pg->lost = true;
	return DB_LOST;
}

static enum db_status attempt(struct call *call, struct fault *why)
{
	struct pg *pg = call->pg;
	bool alone = pg->transaction == PG_OUTSIDE;
	/* Through a pooler, only a transaction of our own gets our isolation level. */
	bool wrapped = alone && (pg->pooled || call->query->repeat > 1);
	enum db_status status = DB_OK;

	call->query->changed = 0;
	if (!look_up(call, why))
		return DB_REFUSED;
	if (wrapped)
		pg->transaction = PG_PROMISED;
	while (status == DB_OK && call->next_round < db_query_rounds(call->query))
		status = fly(call, wrapped, why);
	/* It may not have been prepared at all, or for columns that have changed since. */
	if (status != DB_OK && (status == DB_REFUSED || !call->was_prepared))
		pg_forget_statements(pg);
	buffer_free(&call->numbered);
	if (alone && status != DB_LOST && roll_back(pg, call->by, why) != DB_OK)
		return DB_LOST;
	return status;
}

/* A plan that was made for an empty table is slow on a full one, and nothing else would end it. */
static void review_plans(struct pg *pg, const struct call *call, msec started)
{
	msec now = clock_now();
	msec each = (now - started) / (msec)db_query_rounds(call->query);

	if (call->was_prepared && each >= SLOW_STATEMENT &&
	    now - pg->replanned_at >= REPLAN_PAUSE) {
		pg->must_replan = true;
		pg->replanned_at = now;
	}
}

static enum db_status check_usable(struct pg *pg, struct fault *why)
{
	if (pg->lost)
		return pg_lose(pg, why);
	if (PQtransactionStatus(pg->conn) != PQTRANS_INERROR)
		return DB_OK;
	fault_format(why, "the transaction was rolled back after an error");
	return DB_REFUSED;
}

enum db_status pg_run(void *connection, struct db_query *query, struct deadline by,
                      struct fault *why)
{
	struct pg *pg = connection;
	struct call call = { .pg = pg, .query = query, .by = by };
	enum pg_transaction before = pg->transaction;
	enum db_status status = check_usable(pg, why);
	msec started = clock_now();

	if (status != DB_OK)
		return status;
	if (!pg_values_are_storable(query, why))
		return DB_REFUSED;
	status = attempt(&call, why);
	review_plans(pg, &call, started);
	if (status == DB_LOST || !call.outdated)
		return status;
	/* The transaction's earlier work is gone too, so only the caller can start over. */
	if (before == PG_INSIDE)
		return DB_BUSY;
	if (roll_back(pg, by, why) != DB_OK)
		return DB_LOST;
	pg->transaction = before;
	return attempt(&(struct call){ .pg = pg, .query = query, .by = by }, why);
}

enum db_status pg_ask(struct pg *pg, const char *sql, int64_t *number, struct deadline by,
                      struct fault *why)
{
	struct db_query query = { .sql = sql, .on_row = db_read_number };

	query.context = number;
	return pg_run(pg, &query, by, why);
}

enum db_status pg_script(void *connection, const char *sql, struct deadline by, struct fault *why)
{
	struct pg *pg = connection;
	struct buffer whole = { .ceiling = INT32_MAX };
	enum db_status status = check_usable(pg, why);

	if (status != DB_OK)
		return status;
	if (pg->transaction == PG_PROMISED) {
		buffer_add_text(&whole, BEGIN_SQL ";");
		pg->transaction = PG_INSIDE;
	}
	if (spell_limits(pg, by, &whole))
		buffer_add_text(&whole, ";");
	buffer_add_text(&whole, sql);
	status = pg_simple(pg, buffer_text(&whole), by, why);
	buffer_free(&whole);
	if (pg->transaction == PG_OUTSIDE && status != DB_LOST && roll_back(pg, by, why) != DB_OK)
		return DB_LOST;
	/* A syntax error stops the whole message, and so the BEGIN at its head. */
	if (pg->transaction == PG_INSIDE && PQtransactionStatus(pg->conn) == PQTRANS_IDLE) {
		leave_transaction(pg);
		pg->transaction = PG_PROMISED;
	}
	return status;
}

enum db_status pg_begin(void *connection, struct deadline by, struct fault *why)
{
	struct pg *pg = connection;

	(void)by;
	if (pg->transaction == PG_OUTSIDE)
		pg->transaction = PG_PROMISED;
	return check_usable(pg, why);
}

enum db_status pg_end(void *connection, bool commit, struct deadline by, struct fault *why)
{
	struct pg *pg = connection;
	enum db_status status = commit ? check_usable(pg, why) : DB_OK;

	if (commit && status == DB_OK && pg->transaction == PG_INSIDE)
		status = pg_simple(pg, "COMMIT", by, why);
	if (status == DB_LOST || roll_back(pg, by, why) != DB_OK)
		return DB_LOST;
	return status;
}

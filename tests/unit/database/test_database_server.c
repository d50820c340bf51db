/*
 * What the drivers promise of a server. tests/e2e/database/test_drivers.py sets the scene for each
 * test and names it in the argument; without a server only the first two run.
 */
#include "../database_fixture.h"

#include "base/net.h"
#include "base/text.h"
#include "db/remote.h"

#include <stdatomic.h>
#include <string.h>

enum {
	SHORT_TIMEOUT = 300,
	SLACK = 3 * SECOND /* for a loaded machine */
};

static struct session *const ours = &fixture.ours;
static struct session *const theirs = &fixture.theirs;

static void connecting_to_a_silent_port_ends_by_the_deadline(void **state)
{
	const struct db_driver *drivers[] = { &postgres_driver, &mysql_driver };
	struct net_address address = { "127.0.0.1", 0 };
	struct fault why;
	io_handle listener = net_listen(&address, &why);
	struct db_site site = { address.host, address.port, "u", "p", "d", .timeout = MINUTE };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(drivers); i++) {
		struct deadline by = deadline_after(SHORT_TIMEOUT);
		void *connection = NULL;

		assert_int_equal(drivers[i]->open(&site, by, &connection, &why), DB_LOST);
		assert_in_range(clock_now(), by.at, by.at + SLACK);
		assert_non_null(strstr(why.text, "in time"));
	}
	io_close(listener);
}

static atomic_bool opening_hangs;
static atomic_int openings;

static enum db_status open_slowly(const struct db_site *site, struct deadline by, void **connection,
                                  struct fault *why)
{
	(void)site, (void)by, (void)connection;
	openings++;
	while (opening_hangs)
		clock_sleep(10);
	fault_format(why, "refused");
	return DB_REFUSED;
}

static enum db_status open_within(int port, msec timeout)
{
	void *connection = NULL;
	struct fault why;

	return remote_open(open_slowly, NULL,
	                   &(struct db_site){ .host = "127.0.0.1", .port = port },
	                   deadline_after(timeout), &connection, &why);
}

static void attempts_that_outlast_their_deadline_do_not_pile_up(void **state)
{
	(void)state;
	opening_hangs = true;
	for (int port = 1; port <= 2; port++) {
		struct deadline by = deadline_after(MINUTE);

		for (int beyond = 0; beyond < 5; beyond += openings == port) {
			assert_int_equal(open_within(port, 20), DB_LOST);
			assert_in_range(openings, port - 1, port);
			assert_false(deadline_passed(by));
		}
	}
	opening_hangs = false;
	assert_int_equal(open_within(1, MINUTE), DB_REFUSED);
}

/* The proxy swallows the reply to "vanish". */
static void a_call_ends_by_its_deadline_when_packets_vanish(void **state)
{
	static char flood[3 << 20];

	(void)state;
	memset(flood, 'x', sizeof flood - 1);
	for (int way = 0; way < 3; way++) {
		const char *sql = "SELECT 'vanish'";

		ours->timeout = way == 2 ? 2 * SECOND : SHORT_TIMEOUT;
		msec end = clock_now() + ours->timeout;

		if (way == 0)
			run_with(ours, sql, NULL, 0);
		else if (way == 1)
			assert_false(session_script(ours, sql));
		else
			RUN(ours, "SELECT length(?), 'vanish'", db_text(flood));
		expect_status(ours, DB_LOST);
		session_return(ours);
		assert_in_range(clock_now(), end, end + SLACK);
		borrow(ours);
		assert_int_equal(number_from(ours, "SELECT 1"), 1);
	}
}

static void the_server_frees_the_locks_of_a_silent_client(void **state)
{
	(void)state;
	script(ours, "CREATE TABLE held (n integer); INSERT INTO held VALUES (1)");
	ours->timeout = SECOND;
	begin(ours);
	assert_int_equal(RUN(ours, "UPDATE held SET n = ?", db_number(2)), DB_OK);
	theirs->timeout = MINUTE;
	assert_int_equal(RUN(theirs, "UPDATE held SET n = n + ?", db_number(10)), DB_OK);
	assert_false(session_commit(ours));
	expect_status(ours, DB_LOST);
	assert_int_equal(number_from(theirs, "SELECT n FROM held"), 11);
	renew(ours);
}

static void a_session_outlasts_its_transactions_limits(void **state)
{
	(void)state;
	ours->timeout = SECOND;
	begin(ours);
	assert_int_equal(number_from(ours, "SELECT 1"), 1);
	commit(ours);
	ours->timeout = MINUTE;
	clock_sleep(1200);
	script(ours, engine_is("mysql") ? "DO SLEEP(1)" : "SELECT pg_sleep(1)");
}

/* The server's defaults are another zone, and a stricter isolation. */
static void the_session_is_in_utc_and_reads_committed_rows(void **state)
{
	(void)state;
	assert_string_equal(texts_from(ours, engine_is("mysql") ? "SELECT FROM_UNIXTIME(86400)"
	                                                        : "SELECT to_timestamp(86400)"),
	                    engine_is("mysql") ? "1970-01-02 00:00:00|"
	                                       : "1970-01-02 00:00:00+00|");
	script(theirs, "CREATE TABLE seen (n integer)");
	begin(ours);
	assert_int_equal(number_from(ours, "SELECT count(*) FROM seen"), 0);
	script(theirs, "INSERT INTO seen VALUES (1)");
	assert_int_equal(number_from(ours, "SELECT count(*) FROM seen"), 1);
	commit(ours);
	if (engine_is("postgres"))
		assert_string_equal(texts_from(ours, "SHOW transaction_isolation"),
		                    "read committed|");
}

static void a_failed_wait_commits_nothing(void **state)
{
	(void)state;
	script(ours, "CREATE TABLE locked (n integer PRIMARY KEY); INSERT INTO locked VALUES (1)");
	begin(theirs);
	script(theirs, "UPDATE locked SET n = 1");
	ours->timeout = 2 * SECOND;
	begin(ours);
	assert_int_equal(RUN(ours, "INSERT INTO locked VALUES (?)", db_number(2)), DB_OK);
	assert_int_equal(RUN(ours, "DELETE FROM locked WHERE n = ?", db_number(1)), DB_BUSY);
	assert_int_equal(RUN(ours, "INSERT INTO locked VALUES (?)", db_number(3)), DB_REFUSED);
	assert_false(session_commit(ours));
	commit(theirs);
	assert_string_equal(texts_from(ours, "SELECT n FROM locked"), "1|");
}

/* The test made the table `raw`. */
static void invalid_text_does_not_fail_the_query(void **state)
{
	(void)state;
	assert_string_equal(texts_from(ours, "SELECT t FROM raw ORDER BY t"), "caf\xe9|中|");
}

static void a_plan_for_an_empty_table_does_not_stay(void **state)
{
	const char *sql = "SELECT n FROM growing WHERE n = ?";

	(void)state;
	script(theirs,
	       "CREATE TABLE growing (n integer PRIMARY KEY) WITH (autovacuum_enabled = off);"
	       "ANALYZE growing");
	for (int i = 0; i < 10; i++)
		assert_int_equal(RUN(ours, sql, db_number(i)), DB_OK);
	script(theirs, "INSERT INTO growing SELECT generate_series(1, 20000)");
	begin(ours);
	const char *read = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables "
			   "WHERE relname = 'growing'";
	int64_t before = number_from(ours, read);

	assert_int_equal(RUN(ours, sql, db_number(7)), DB_OK);
	assert_int_equal(number_from(ours, read) - before, 1);
	commit(ours);
}

/* Our user may write in spite of read_only. */
static void a_read_only_server_gets_no_write(void **state)
{
	(void)state;
	script(ours, "CREATE TABLE written (n integer); SET GLOBAL read_only = ON");
	assert_int_equal(RUN(ours, "INSERT INTO written VALUES (?)", db_number(1)), DB_READ_ONLY);
	assert_false(session_begin(theirs));
	expect_status(theirs, DB_READ_ONLY);
}

/* The binary log holds statements. */
static void writing_works(void **state)
{
	struct db_value values[] = { db_number(1), db_number(2) };

	(void)state;
	script(ours, "CREATE TABLE logged (n integer)");
	begin(ours);
	assert_true(session_run(ours, &(struct db_query){ "INSERT INTO logged VALUES (?)", values,
	                                                  1, .repeat = 2 }));
	assert_true(
		session_run(ours, &(struct db_query){ "UPDATE logged SET n = n * 10 WHERE n = ?",
	                                              values, 1, .repeat = 2 }));
	commit(ours);
	assert_int_equal(number_from(theirs, "SELECT sum(n) FROM logged"), 30);
}

static void a_long_batch_is_not_cut_while_it_advances(void **state)
{
	struct db_value values[15];

	(void)state;
	for (size_t i = 0; i < COUNT_OF(values); i++)
		values[i] = db_number(1);
	ours->timeout = SECOND;
	begin(ours);
	assert_true(session_run(ours, &(struct db_query){ "SELECT SLEEP(? / 10)", values, 1,
	                                                  .repeat = COUNT_OF(values) }));
	commit(ours);
}

static void the_server_gets_no_local_file(void **state)
{
	(void)state;
	script(ours, "CREATE TABLE loaded (line text)");
	assert_false(session_script(ours, "LOAD DATA LOCAL INFILE 'Makefile' INTO TABLE loaded"));
	assert_int_equal(number_from(theirs, "SELECT count(*) FROM loaded"), 0);
}

static int64_t connection_number(struct session *session)
{
	return number_from(session, engine_is("postgres") ? "SELECT pg_backend_pid()"
	                                                  : "SELECT CONNECTION_ID()");
}

static void end_connection(int64_t number)
{
	char *sql = text_format(engine_is("postgres") ? "SELECT pg_terminate_backend(%d, 20000)"
	                                              : "KILL %d",
	                        (int)number);

	script(theirs, sql);
	free(sql);
	clock_sleep(50);
}

static void a_dead_connection_fails_no_first_call(void **state)
{
	(void)state;
	script(theirs, "CREATE TABLE once (way int)");
	for (int way = 0; way < 4; way++) {
		int64_t dead = connection_number(ours);

		renew(ours);
		assert_int_equal(connection_number(ours), dead);
		renew(ours);
		end_connection(dead);
		if (way == 0)
			assert_string_equal(texts_from(ours, "SELECT 'row'"), "row|");
		else if (way == 1)
			begin(ours);
		if (way == 2)
			script(ours, "INSERT INTO once VALUES (2)");
		else
			assert_int_equal(RUN(ours, "INSERT INTO once VALUES (?)", db_number(way)),
			                 DB_OK);
		if (way == 1)
			commit(ours);
		assert_int_not_equal(connection_number(ours), dead);
	}
	assert_string_equal(texts_from(theirs, "SELECT way FROM once ORDER BY way"), "0|1|2|3|");

	/* Once work has begun, another connection would not have its state. */
	end_connection(connection_number(ours));
	assert_int_equal(run_with(ours, "SELECT 1", NULL, 0), DB_LOST);
}

int main(int count, char **arguments)
{
	const struct CMUnitTest anywhere[] = {
		cmocka_unit_test(connecting_to_a_silent_port_ends_by_the_deadline),
		cmocka_unit_test(attempts_that_outlast_their_deadline_do_not_pile_up),
	};
	const struct CMUnitTest on_a_server[] = {
		cmocka_unit_test(a_call_ends_by_its_deadline_when_packets_vanish),
		cmocka_unit_test(the_server_frees_the_locks_of_a_silent_client),
		cmocka_unit_test(a_session_outlasts_its_transactions_limits),
		cmocka_unit_test(the_session_is_in_utc_and_reads_committed_rows),
		cmocka_unit_test(a_failed_wait_commits_nothing),
		cmocka_unit_test(invalid_text_does_not_fail_the_query),
		cmocka_unit_test(a_plan_for_an_empty_table_does_not_stay),
		cmocka_unit_test(a_read_only_server_gets_no_write),
		cmocka_unit_test(writing_works),
		cmocka_unit_test(a_dead_connection_fails_no_first_call),
		cmocka_unit_test(a_long_batch_is_not_cut_while_it_advances),
		cmocka_unit_test(the_server_gets_no_local_file),
	};

	if (count < 2)
		quit(cmocka_run_group_tests(anywhere, fixture_set_up, fixture_tear_down));
	cmocka_set_test_filter(arguments[1]);
	quit(cmocka_run_group_tests(on_a_server, fixture_set_up, fixture_tear_down));
}

/* The ODBC driver's texts; and, by name, its calls against tests/e2e/database/test_freetds.py's
 * stand-in. */
#include "../database_fixture.h"

#include "base/text.h"
#include "db/odbc_link.h"
#include "db/odbc_string.h"

#include <string.h>

static struct session *const ours = &fixture.ours;

static void a_password_has_braces_only_where_it_needs_them(void **state)
{
	static const char *const cases[][4] = {
		{ "DSN=a", "Oracle 19", "Pass!word1", "DSN=a;PWD=Pass!word1;" },
		{ "DSN=a; ", "Oracle 19", "50%+{x}=ü", "DSN=a;PWD=50%+{x}=ü;" },
		{ "DSN=a", "PostgreSQL Unicode", "50%+", "DSN=a;PWD={50%+};" },
		{ "DSN=a", "/usr/lib/psqlodbcw.so", "a+b", "DSN=a;PWD={a+b};" },
		{ "DSN=a", "", "a;b}", "DSN=a;PWD={a;b}}};" },
		{ "DSN=a", "", "{a", "DSN=a;PWD={{a};" },
		{ "DSN=a", "", " a", "DSN=a;PWD={ a};" },
		{ "DSN=a", "", NULL, "DSN=a;" },
		{ "DSN=a;pwd={b;}", "", "other", "DSN=a;pwd={b;};" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *whole = odbc_with_password(cases[i][0], cases[i][1], cases[i][2]);

		assert_string_equal(whole, cases[i][3]);
		free(whole);
	}
}

static void expect_echo(void *context, const struct db_value *cells)
{
	const struct db_value *sent = context;

	if (sent->type == DB_NUMBER) {
		assert_int_equal(db_to_number(cells), sent->number);
		return;
	}
	assert_int_equal(cells->type, sent->type);
	assert_int_equal(cells->length, sent->length);
	assert_memory_equal(cells->bytes, sent->bytes, sent->length);
}

static void count_echo(void *context, const struct db_value *cells)
{
	struct db_value *sent = context;

	expect_echo(sent, cells);
	sent[1].number++;
}

static void echo(struct db_value value)
{
	struct db_value sent[2] = { value, db_number(0) };

	if (!session_run(ours, &(struct db_query){ "SELECT ?", sent, 1, .on_row = count_echo,
	                                           .context = sent }))
		fail_msg("%s", ours->why.text);
	assert_int_equal(sent[1].number, 1);
}

static void values_come_back_as_they_went(void **state)
{
	static const size_t lengths[] = { 0,    1,    1999, 2000, 2001,  2047,
		                          2048, 4000, 4001, 8001, 70000, 5 };
	static const char *const pieces[] = { "x", "é", "中", "😀" };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(lengths) * COUNT_OF(pieces); i++) {
		struct buffer text = { 0 };

		for (size_t count = 0; count < lengths[i / COUNT_OF(pieces)]; count++)
			buffer_add_text(&text, pieces[i % COUNT_OF(pieces)]);
		echo(db_text(buffer_text(&text)));
		echo(db_bytes(buffer_text(&text), text.length));
		buffer_free(&text);
	}
	echo(db_text("trailing spaces and line ends \r\n  "));
	echo(db_text("'; -- ? {fn now()} @P1"));
	echo((struct db_value){ DB_TEXT, 0, "a\0b", 3 });
	echo(db_bytes("\0\xff\0", 3));
	echo(db_text(NULL));
	echo(db_number(-1));
	echo(db_number(1798886400123)); /* times travel as milliseconds */
	echo(db_number(9007199254740993));
}

static void read_kinds(void *read, const struct db_value *cells)
{
	*(bool *)read = true;
	assert_int_equal(db_to_number(&cells[0]), 1);
	assert_int_equal(cells[1].type, DB_NULL);
	assert_string_equal(cells[2].bytes, "2027-01-02 03:04:05.678 +05:30");
}

static void flags_nulls_and_times_are_read(void **state)
{
	bool read = false;

	(void)state;
	assert_true(session_run(ours, &(struct db_query){ "SELECT kinds", .on_row = read_kinds,
	                                                  .context = &read }));
	assert_true(read);
}

static int64_t changed_by(const char *sql)
{
	struct db_value value = db_number(1);
	struct db_query query = { sql, &value, .value_count = 1 };

	if (!session_run(ours, &query))
		fail_msg("%s", ours->why.text);
	return query.changed;
}

static void a_triggers_results_do_not_count(void **state)
{
	(void)state;
	for (int twice = 0; twice < 2; twice++) {
		assert_int_equal(changed_by("UPDATE plain SET n = ?"), 3);
		assert_int_equal(changed_by("UPDATE nothing SET n = ?"), 0);
		assert_int_equal(changed_by("UPDATE triggered SET n = ?"), 1);
		assert_int_equal(changed_by("UPDATE triggered_nothing SET n = ?"), 0);
		assert_string_equal(texts_from(ours, "INSERT keyed"), "42|");
	}
}

static void expect_error(const char *sql, enum db_status status, const char *words)
{
	assert_int_equal(RUN(ours, sql, db_text("sesame")), status);
	assert_null(strstr(ours->why.text, "sesame"));
	if (!strstr(ours->why.text, words))
		fail_msg("no \"%s\" in: %s", words, ours->why.text);
}

static void errors_have_a_kind_and_quote_no_value(void **state)
{
	(void)state;
	expect_error("INSERT duplicate ?", DB_DUPLICATE, "2627");
	expect_error("INSERT repeat ?", DB_DUPLICATE, "CHECK constraint");
	expect_error("INSERT missing ?", DB_MISSING, "Invalid object name");
	expect_error("INSERT denied ?", DB_DENIED, "permission");
	expect_error("INSERT deadlock ?", DB_BUSY, "deadlock");
	expect_error("INSERT too_long ?", DB_REFUSED, "2628");
	expect_error("INSERT late_error ?", DB_REFUSED, "50000");
	assert_false(session_script(ours, "CREATE unknown"));
	assert_non_null(strstr(ours->why.text, "Cannot find data type"));
	assert_false(session_script(ours, "INSERT late_error"));
	assert_null(strstr(ours->why.text, "sesame"));
	echo(db_text("still usable"));
}

static void transactions_begin_and_end(void **state)
{
	(void)state;
	begin(ours);
	changed_by("UPDATE plain SET kept = ?");
	commit(ours);
	begin(ours);
	changed_by("UPDATE plain SET undone = ?");
	expect_error("INSERT duplicate ?", DB_DUPLICATE, "");
	assert_false(session_commit(ours));
	changed_by("UPDATE plain SET alone = ?");
}

static void a_slow_statement_is_cancelled(void **state)
{
	(void)state;
	ours->timeout = 2 * SECOND;
	enum db_status status = RUN(ours, "SELECT slowly ?", db_number(1));

	assert_true(status == DB_BUSY || status == DB_LOST);
	renew(ours);
	echo(db_text("usable again"));
}

int main(int count, char **arguments)
{
	const struct CMUnitTest anywhere[] = {
		cmocka_unit_test(a_password_has_braces_only_where_it_needs_them),
	};
	const struct CMUnitTest on_the_stand_in[] = {
		cmocka_unit_test(values_come_back_as_they_went),
		cmocka_unit_test(flags_nulls_and_times_are_read),
		cmocka_unit_test(a_triggers_results_do_not_count),
		cmocka_unit_test(errors_have_a_kind_and_quote_no_value),
		cmocka_unit_test(transactions_begin_and_end),
		cmocka_unit_test(a_slow_statement_is_cancelled),
	};

	if (count < 2)
		quit(cmocka_run_group_tests(anywhere, NULL, NULL));
	cmocka_set_test_filter(arguments[1]);
	quit(cmocka_run_group_tests(on_the_stand_in, fixture_set_up, fixture_tear_down));
}

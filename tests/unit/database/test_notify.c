/* tests/e2e/database/test_drivers.py runs the tests of announcements, on PostgreSQL with the real
 * schema. */
#include "../database_fixture.h"

#include "database/link.h"
#include "database/notify.h"

#define INSERT "INSERT INTO sms_outbox (recipient, body) VALUES ('1', 'a')"
#define LOCKS                                                                                      \
	"SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ExclusiveLock' "    \
	"AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"

enum {
	POLL = 10,
	SAFETY_POLL = 400
};

static struct session *const ours = &fixture.ours;
static struct session *const theirs = &fixture.theirs;
static struct notifier *notifier;

static int hang_bell(void **state)
{
	(void)state;
	notifier = notify_new(fixture.database, POLL);
	return 0;
}

/* As on MySQL. */
static struct notifier *polling_notifier(msec interval)
{
	static const struct db_driver announces_nothing = { 0 };
	static struct database database = { .driver = &announces_nothing };

	return notify_new(&database, interval);
}

static int hang_polling_bell(void **state)
{
	(void)state;
	notifier = polling_notifier(POLL);
	return 0;
}

static int remove_bell(void **state)
{
	(void)state;
	notify_free(notifier);
	return 0;
}

/* How long it took. */
static msec await_ring(void)
{
	msec start = clock_now();

	while (!notify_wait(notifier, NULL, deadline_after(MINUTE)))
		assert_true(clock_now() < start + MINUTE);
	return clock_now() - start;
}

/* On a loaded machine any one wait may be long, so each of these waits for its usual outcome. */

static void await_polling(void)
{
	struct deadline by = deadline_after(MINUTE);

	for (int quick = 0; quick < 20; quick = await_ring() < SAFETY_POLL / 2 ? quick + 1 : 0)
		assert_false(deadline_passed(by));
}

static void await_locks(int64_t count)
{
	struct deadline by = deadline_after(MINUTE);

	while (number_from(ours, LOCKS) != count) {
		assert_false(deadline_passed(by));
		clock_sleep(POLL);
	}
}

static void await_armed(void)
{
	struct deadline by = deadline_after(MINUTE);

	while (await_ring() < SAFETY_POLL / 2 || number_from(ours, LOCKS) != 1)
		assert_false(deadline_passed(by));
	assert_true(notify_listens(notifier));
}

static void it_polls_and_heeds_waker_and_deadline(void **state)
{
	struct notifier *slow = polling_notifier(HOUR);
	struct waker *waker = waker_new();
	msec start = clock_now();

	(void)state;
	await_polling();
	assert_true(clock_now() - start >= 19 * POLL);
	assert_false(notify_listens(notifier));

	assert_true(notify_wait(slow, waker, deadline_after(0)));
	assert_false(notify_wait(slow, waker, deadline_after(POLL)));
	waker_wake(waker);
	assert_false(notify_wait(slow, waker, deadline_after(HOUR)));
	notify_free(slow);
	waker_free(waker);
}

static void polling_is_quicker_after_a_find(void **state)
{
	struct notifier *slow = polling_notifier(6 * SECOND);

	(void)state;
	assert_true(notify_wait(slow, NULL, deadline_after(0)));
	assert_false(notify_wait(slow, NULL, deadline_after(SECOND + 100)));
	notify_note_found(slow, true);
	assert_false(notify_wait(slow, NULL, deadline_after(0)));
	notify_note_found(slow, false);
	assert_true(notify_wait(slow, NULL, deadline_after(0)));
	notify_free(slow);
}

#ifndef _WIN32
static void a_commit_to_sqlite_rings(void **state)
{
	(void)state;
	if (!engine_is("sqlite"))
		skip();
	script(theirs, "CREATE TABLE written (at int)");
	for (int tries = 0;; tries++) {
		assert_true(tries < 40);
		if (await_ring() < SAFETY_POLL / 2)
			continue;
		script(theirs, "INSERT INTO written VALUES (1)");
		if (await_ring() < SAFETY_POLL / 2)
			break;
	}
	assert_true(notify_listens(notifier));
}
#endif

static void an_insert_rings_and_a_busy_caller_holds_no_lock(void **state)
{
	(void)state;
	for (int tries = 0;; tries++) {
		assert_true(tries < 20);
		await_armed();
		script(theirs, INSERT);
		await_locks(0);
		if (await_ring() < SAFETY_POLL / 2)
			break;
	}
	await_armed();
}

static void it_polls_while_an_inserting_transaction_is_open(void **state)
{
	(void)state;
	theirs->timeout = HOUR;
	begin(theirs);
	script(theirs, INSERT);
	await_polling();
	commit(theirs);
	await_armed();
}

static void it_polls_while_another_node_has_the_lock(void **state)
{
	(void)state;
	script(theirs, "SELECT pg_advisory_lock(1936552802, 'sms_outbox'::regclass::integer)");
	await_polling();
	script(theirs, "SELECT pg_advisory_unlock_all()");
	await_armed();
}

static void it_polls_while_the_trigger_is_disabled(void **state)
{
	(void)state;
	await_armed();
	script(theirs, "ALTER TABLE sms_outbox DISABLE TRIGGER sms_outbox_announce");
	await_polling();
	await_locks(0);
	script(theirs, "ALTER TABLE sms_outbox ENABLE TRIGGER sms_outbox_announce");
	await_armed();
}

int main(int count, char **arguments)
{
#define WITH_BELL(test) cmocka_unit_test_setup_teardown(test, hang_bell, remove_bell)
	const struct CMUnitTest anywhere[] = {
		cmocka_unit_test_setup_teardown(it_polls_and_heeds_waker_and_deadline,
		                                hang_polling_bell, remove_bell),
		cmocka_unit_test(polling_is_quicker_after_a_find),
#ifndef _WIN32
		WITH_BELL(a_commit_to_sqlite_rings),
#endif
	};
	const struct CMUnitTest announced[] = {
		WITH_BELL(an_insert_rings_and_a_busy_caller_holds_no_lock),
		WITH_BELL(it_polls_while_an_inserting_transaction_is_open),
		WITH_BELL(it_polls_while_another_node_has_the_lock),
		WITH_BELL(it_polls_while_the_trigger_is_disabled),
	};

	if (count < 2)
		quit(cmocka_run_group_tests(anywhere, fixture_set_up, fixture_tear_down));
	cmocka_set_test_filter(arguments[1]);
	quit(cmocka_run_group_tests(announced, fixture_set_up, fixture_tear_down));
}

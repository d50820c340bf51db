#include "../database_fixture.h"

#include "base/text.h"

#include <unistd.h>

static struct session *const ours = &fixture.ours;

struct outcomes {
	struct commit_watcher watcher;
	int commits;
	int rollbacks;
};

static void count_outcome(struct commit_watcher *watcher, bool committed)
{
	struct outcomes *outcomes = (struct outcomes *)watcher;

	outcomes->commits += committed;
	outcomes->rollbacks += !committed;
}

static void a_watcher_hears_once_how_the_transaction_ended(void **state)
{
	struct outcomes outcomes = { .watcher.ended = count_outcome };

	(void)state;
	begin(ours);
	session_watch_commit(ours, &outcomes.watcher);
	renew(ours);
	assert_int_equal(outcomes.rollbacks, 1);

	begin(ours);
	session_watch_commit(ours, &outcomes.watcher);
	assert_int_equal(outcomes.commits, 0);
	commit(ours);
	session_rollback(ours);
	assert_int_equal(outcomes.commits, 1);
	assert_int_equal(outcomes.rollbacks, 1);
}

/* Or the session would go on to write to a file that nobody can open any more. */
static void a_first_read_notices_that_the_file_was_replaced(void **state)
{
	static const char *const endings[] = { "", "-wal", "-shm" };

	(void)state;
	script(ours, "CREATE TABLE of_the_old_file (n integer)");
	renew(ours);
	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		char *path = text_format("%s/test.db%s", fixture.folder, endings[i]);

		assert_int_equal(unlink(path), 0);
		free(path);
	}
	assert_int_equal(number_from(ours, "SELECT count(*) FROM sqlite_master"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_watcher_hears_once_how_the_transaction_ended),
		cmocka_unit_test(a_first_read_notices_that_the_file_was_replaced),
	};

	return cmocka_run_group_tests(tests, fixture_set_up, fixture_tear_down);
}

#include "base/thread.h"
#include "base/thread_pool.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum {
	TASKS = 20
};

struct meeting {
	_Atomic int arrived;
	_Atomic int met_all;
};

static void wait_for_the_others(void *context)
{
	struct meeting *meeting = context;
	struct deadline by = deadline_after(MINUTE);

	meeting->arrived++;
	while (meeting->arrived < TASKS && !deadline_passed(by))
		clock_sleep(1);
	meeting->met_all += meeting->arrived == TASKS;
}

/* The second meeting finds some threads idle, and some still at work. */
static void no_task_waits_for_another_and_freeing_waits_for_all(void **state)
{
	struct thread_pool *pool = thread_pool_new("test");
	struct meeting meetings[2] = { 0 };

	(void)state;
	for (int i = 0; i < TASKS; i++)
		thread_pool_run(pool, wait_for_the_others, &meetings[0]);
	while (meetings[0].met_all < TASKS / 2)
		clock_sleep(1);
	for (int i = 0; i < TASKS; i++)
		thread_pool_run(pool, wait_for_the_others, &meetings[1]);
	thread_pool_free(pool);
	assert_int_equal(meetings[0].met_all, TASKS);
	assert_int_equal(meetings[1].met_all, TASKS);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		no_task_waits_for_another_and_freeing_waits_for_all) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}

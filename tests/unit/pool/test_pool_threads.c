/* Many threads at once. ThreadSanitizer sees any connection that two of them share. */
#include "../pool_rig.h"

#include <sched.h>

enum {
	THREADS = 8
};

struct crowd {
	struct rig *rig;
	pthread_t threads[THREADS];
	atomic_int rounds_left;
	atomic_int borrows;
	atomic_int failures;
	atomic_int shared;
	int order[THREADS];
};

static enum pool_verdict use(struct crowd *crowd, struct link *link)
{
	crowd->shared += link->borrowers++;
	sched_yield();
	link->borrowers--;
	if (link->boot != link->server->boot || link->server->mode == SERVER_DOWN)
		return POOL_LOST;
	return link->server->mode == SERVER_READ_ONLY ? POOL_READ_ONLY : POOL_OK;
}

static void *work(void *argument)
{
	struct crowd *crowd = argument;
	struct fault why;

	while (crowd->rounds_left-- > 0) {
		struct pool_loan *loan = pool_borrow(crowd->rig->pool, LONG_WAIT, &why);

		if (loan) {
			crowd->borrows++;
			pool_return(loan, use(crowd, link_of(loan)), NULL);
		} else {
			crowd->failures++;
			clock_sleep(1);
		}
	}
	return NULL;
}

static void gather(struct crowd *crowd)
{
	for (int i = 0; i < THREADS; i++)
		crowd->threads[i] = thread_start("borrower", work, crowd);
}

static void disperse(struct crowd *crowd)
{
	for (int i = 0; i < THREADS; i++)
		pthread_join(crowd->threads[i], NULL);
	assert_int_equal(crowd->shared, 0);
	assert_int_equal(pool_figures(crowd->rig->pool).busy, 0);
}

static bool a_crowd_is_served_within(int size)
{
	struct pool_settings settings = {
		.max_size = size, .max_uses = 50, .max_lifetime = 200, .keep_alive = 2
	};
	struct crowd crowd = { .rig = rig_open(settings, 1, NULL), .rounds_left = 600 };

	gather(&crowd);
	disperse(&crowd);
	assert_int_equal(crowd.failures, 0);
	assert_int_equal(pool_figures(crowd.rig->pool).borrows, 600);
	return rig_end_round(crowd.rig, crowd.rig->most_open <= size);
}

static void no_borrow_fails_while_connections_come_and_go(void **state)
{
	(void)state;
	for (int size = 1; size <= 3; size++)
		EVENTUALLY(a_crowd_is_served_within(size));
}

static void *take_a_turn(void *argument)
{
	struct crowd *crowd = argument;
	int ticket = crowd->rounds_left++;
	struct pool_loan *loan = rig_borrow(crowd->rig);

	crowd->order[crowd->borrows++] = ticket;
	pool_return(loan, POOL_OK, NULL);
	return NULL;
}

static void waiters_are_served_in_order(void **state)
{
	(void)state;
	struct crowd crowd = { .rig = rig_open((struct pool_settings){ .max_size = 1 }, 1, NULL) };
	struct pool_loan *loan = rig_borrow(crowd.rig);

	for (int i = 0; i < THREADS; i++) {
		crowd.threads[i] = thread_start("waiter", take_a_turn, &crowd);
		EVENTUALLY(pool_figures(crowd.rig->pool).waiting == i + 1);
	}
	clock_sleep(21); /* past the time in which they may be overtaken */
	pool_return(loan, POOL_OK, NULL);
	for (int i = 0; i < THREADS; i++) {
		pthread_join(crowd.threads[i], NULL);
		assert_int_equal(crowd.order[i], i);
	}
	rig_close(crowd.rig);
}

static void upset(struct rig *rig, uint32_t dice)
{
	static const struct host_entry entries[] = {
		{ "a", "h0" }, { "b", "h1" }, { "c", "h2" }, { "a", "h3" }
	};
	static const enum server_mode modes[] = { SERVER_UP, SERVER_UP, SERVER_READ_ONLY,
		                                  SERVER_DOWN };
	struct fault why;

	rig->servers[dice % 4].mode = modes[dice / 4 % 4];
	rig->servers[dice / 16 % 4].boot++;
	assert_true(pool_set_hosts(rig->pool, entries + dice / 64 % 2, 1 + dice / 128 % 3, &why));
	assert_false(rig_hosts_are(rig, ""));
}

static void every_selector_comes_through_failures_and_changes(void **state)
{
	(void)state;
	uint32_t seed = 1;

	for (int selector = POOL_FIRST_WRITABLE; selector <= POOL_BY_NAME; selector++) {
		struct pool_settings settings = { .selector = (enum pool_selector)selector,
			                          .host_name = "a",
			                          .min_idle = 1,
			                          .keep_alive = 5 };
		struct crowd crowd = { .rig = rig_open(settings, 3, NULL),
			               .rounds_left = INT32_MAX };
		struct fault why;

		gather(&crowd);
		for (int i = 0; i < 100; i++, clock_sleep(2)) {
			seed = seed * 1664525 + 1013904223;
			upset(crowd.rig, seed >> 16);
		}
		assert_true(pool_set_hosts(crowd.rig->pool, &(struct host_entry){ "a", "h7" }, 1,
		                           &why));
		EVENTUALLY(rig_visit(crowd.rig) == 7);
		crowd.rounds_left = 0;
		disperse(&crowd);
		EVENTUALLY(rig_hosts_are(crowd.rig, "*a:up"));
		rig_close(crowd.rig);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_borrow_fails_while_connections_come_and_go),
		cmocka_unit_test(waiters_are_served_in_order),
		cmocka_unit_test(every_selector_comes_through_failures_and_changes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* One host that is well: sizes, ages and figures. */
#include "../pool_rig.h"

static void fill(struct rig *rig, struct pool_loan **loans, int count)
{
	for (int i = 0; i < count; i++)
		loans[i] = rig_borrow(rig);
}

static void give_back(struct pool_loan **loans, int count)
{
	for (int i = 0; i < count; i++)
		pool_return(loans[i], POOL_OK, NULL);
}

static void a_one_shot_costs_one_connection_and_one_probe(void **state)
{
	(void)state;
	struct rig *rig =
		rig_open((struct pool_settings){ .min_idle = 1, .lazy_start = true }, 1, NULL);

	clock_sleep(30);
	assert_int_equal(rig->servers[0].attempts, 0);
	for (int i = 0; i < 1000; i++)
		assert_int_equal(rig_visit(rig), 0);
	assert_int_equal(rig->servers[0].opened, 1);
	assert_int_equal(rig->servers[0].probes, 1);
	assert_int_equal(pool_figures(rig->pool).borrows, 1000);
	rig_close(rig);
}

static void an_eager_pool_opens_its_minimum(void **state)
{
	(void)state;
	struct rig *rig = rig_open((struct pool_settings){ .min_idle = 3 }, 1, NULL);

	EVENTUALLY(pool_figures(rig->pool).idle == 3);
	assert_true(rig_hosts_are(rig, "*h0:up"));
	rig_close(rig);
}

static void a_fifth_borrow_times_out_with_the_counts(void **state)
{
	(void)state;
	struct rig *rig = rig_open((struct pool_settings){ 0 }, 1, NULL);
	struct pool_loan *loans[4];
	struct fault why;

	fill(rig, loans, 4);
	msec start = clock_now();
	assert_null(pool_borrow(rig->pool, 40, &why));
	assert_true(clock_now() - start >= 40);
	assert_string_equal(
		why.text,
		"no connection within 40 ms (4 of 4 in use, 0 idle, 0 opening, 0 more waiting)");

	struct pool_figures figures = pool_figures(rig->pool);
	assert_int_equal(figures.busy, 4);
	assert_int_equal(figures.opened, 4);
	assert_int_equal(figures.failed_borrows, 1);
	assert_true(figures.longest_wait_micros >= 1000);
	assert_true(figures.wait_micros >= figures.longest_wait_micros);
	give_back(loans, 4);
	rig_close(rig);
}

static void only_the_needed_connection_is_probed_after_a_rest(void **state)
{
	(void)state;
	struct rig *rig = rig_open((struct pool_settings){ 0 }, 1, NULL);
	struct pool_loan *loans[3];

	fill(rig, loans, 3);
	give_back(loans, 3);
	clock_sleep(550);
	int probes = rig->servers[0].probes;
	assert_int_equal(rig_visit(rig), 0);
	assert_int_equal(rig->servers[0].probes, probes + 1);
	rig_close(rig);
}

static void idle_connections_time_out_down_to_the_minimum_despite_keep_alive(void **state)
{
	(void)state;
	struct pool_settings settings = { .min_idle = 1, .idle_timeout = 150, .keep_alive = 20 };
	struct rig *rig = rig_open(settings, 1, NULL);
	struct pool_loan *loans[4];

	fill(rig, loans, 4);
	give_back(loans, 4);
	EVENTUALLY(rig->open_now == 1);
	int opened = rig->servers[0].opened;
	int probes = rig->servers[0].probes;
	EVENTUALLY(rig->servers[0].probes > probes + 10);
	assert_int_equal(rig->servers[0].opened, opened);
	assert_int_equal(rig->open_now, 1);
	rig_close(rig);
}

static void an_old_connection_is_replaced_but_not_under_its_borrower(void **state)
{
	(void)state;
	struct rig *rig =
		rig_open((struct pool_settings){ .min_idle = 1, .max_lifetime = 200 }, 1, NULL);
	struct pool_loan *loan = rig_borrow(rig);
	int serial = link_of(loan)->serial;

	EVENTUALLY(pool_recalls(loan));
	assert_int_equal(link_of(loan)->serial, serial);
	pool_return(loan, POOL_OK, NULL);
	loan = rig_borrow(rig);
	assert_true(link_of(loan)->serial > serial);
	pool_return(loan, POOL_OK, NULL);
	EVENTUALLY(rig->servers[0].opened > serial + 1);
	rig_close(rig);
}

static void a_connection_retires_after_its_uses(void **state)
{
	(void)state;
	struct rig *rig = rig_open((struct pool_settings){ .max_size = 1, .max_uses = 3 }, 1, NULL);

	for (int i = 0; i < 9; i++) {
		struct pool_loan *loan = rig_borrow(rig);

		assert_int_equal(link_of(loan)->serial, i / 3 + 1);
		pool_return(loan, POOL_OK, NULL);
	}
	assert_int_equal(rig->most_open, 1);
	rig_close(rig);
}

static void a_leak_is_reported_once_and_a_kept_loan_never(void **state)
{
	(void)state;
	struct rig *rig = rig_open((struct pool_settings){ .leak_warning = 200 }, 1, NULL);
	struct pool_loan *kept = rig_borrow(rig);

	pool_keep(kept);
	struct pool_loan *leaked = rig_borrow(rig);
	EVENTUALLY(pool_figures(rig->pool).leaks);
	clock_sleep(250);
	assert_int_equal(pool_figures(rig->pool).leaks, 1);
	pool_return(leaked, POOL_OK, NULL);
	pool_return(kept, POOL_OK, NULL);
	rig_close(rig);
}

static void a_kept_loan_does_not_count_toward_the_minimum(void **state)
{
	(void)state;
	struct rig *rig = rig_open((struct pool_settings){ .min_idle = 1 }, 1, NULL);
	struct pool_loan *kept = rig_borrow(rig);

	pool_keep(kept);
	EVENTUALLY(pool_figures(rig->pool).idle == 1);
	pool_return(kept, POOL_OK, NULL);
	rig_close(rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_one_shot_costs_one_connection_and_one_probe),
		cmocka_unit_test(an_eager_pool_opens_its_minimum),
		cmocka_unit_test(a_fifth_borrow_times_out_with_the_counts),
		cmocka_unit_test(only_the_needed_connection_is_probed_after_a_rest),
		cmocka_unit_test(idle_connections_time_out_down_to_the_minimum_despite_keep_alive),
		cmocka_unit_test(an_old_connection_is_replaced_but_not_under_its_borrower),
		cmocka_unit_test(a_connection_retires_after_its_uses),
		cmocka_unit_test(a_leak_is_reported_once_and_a_kept_loan_never),
		cmocka_unit_test(a_kept_loan_does_not_count_toward_the_minimum),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The journal on real files. Only the wall clock and the disk's syncs are the test's. */
#include "base/path.h"
#include "base/process.h"
#include "journal/incoming.h"
#include "journal/outgoing.h"
#include "journal/spending.h"

#include <errno.h>
#include <jansson.h>
#include <setjmp.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#ifndef _WIN32
#include <sys/syscall.h>
#include <unistd.h>
#endif

#include <cmocka.h>

static char *folder;
static struct journal *journal;
static int64_t sim;
static int64_t written;
static int rows_made;

static int syncs;
static bool syncs_fail;
static time_t seconds_ahead;

#ifdef _WIN32
/* Stands in for FlushFileBuffers, in SQLite. */
static int flush(void *file)
{
	(void)file;
	syncs++;
	return !syncs_fail;
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	struct __timeb64 now;

	_ftime64(&now);
	tp->tv_sec = now.time + (clock_id == CLOCK_REALTIME ? seconds_ahead : 0);
	tp->tv_nsec = now.millitm * 1000000;
	return 0;
}
#else
/* These two stand in for the C library's, for SQLite too. */
int fdatasync(int fildes)
{
	(void)fildes;
	syncs++;
	errno = EIO;
	return syncs_fail ? -1 : 0;
}

/* A 32-bit system has a call of its own for a time_t of 64 bits. */
#ifndef SYS_clock_gettime64
#define SYS_clock_gettime64 SYS_clock_gettime
#endif

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	int result = (int)syscall(SYS_clock_gettime64, clock_id, tp);

	tp->tv_sec += clock_id == CLOCK_REALTIME ? seconds_ahead : 0;
	return result;
}
#endif

/* The most steps that SQLite has spent on one run of each statement. */
static json_t *costs;

static int note_cost(unsigned event, void *context, void *statement, void *time)
{
	int steps = sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_VM_STEP, true);
	const char *sql = sqlite3_sql(statement);

	(void)event, (void)context, (void)time;
	if (costs && steps > json_integer_value(json_object_get(costs, sql)))
		json_object_set_new(costs, sql, json_integer(steps));
	return 0;
}

static int watch_connection(sqlite3 *db, char **error, const void *api)
{
	(void)error, (void)api;
	return sqlite3_trace_v2(db, SQLITE_TRACE_PROFILE, note_cost, NULL);
}

static void ignore_spending(void *context, msec at, int parts)
{
	(void)context, (void)at, (void)parts;
}

static void open_journal(void)
{
	struct fault why;

	journal = journal_open(folder, 0, &why);
	assert_non_null(journal);
	assert_true(journal_sim(journal, "a SIM", "", &sim,
	                        (struct spending_reader){ ignore_spending, NULL }));
}

static int set_up(void **state)
{
	(void)state;
	folder = folder_create_scratch(&(struct fault){ 0 });
	assert_non_null(folder);
	written = 0;
	open_journal();
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	syncs_fail = false;
	journal_close(journal);
	folder_remove(folder);
	free(folder);
	return 0;
}

static void let_pass(msec time)
{
	msec then = clock_steady() + time;

	seconds_ahead += time / SECOND;
	clock_set_steady(then);
}

static struct message_identity claim_row(void)
{
	struct message_identity row = { .fingerprint = (uint64_t)++rows_made };

	snprintf(row.claim.key.text, sizeof row.claim.key.text, "%d", rows_made);
	snprintf(row.to.text, sizeof row.to.text, "+1555%07d", rows_made % 500);
	journal_token(journal, row.claim.token);
	return row;
}

static struct admission admit(const struct message_identity *row)
{
	struct admission admission = { .identity = row };

	assert_true(journal_admit(journal, "main", &admission, 1));
	admission.progress.sim = sim;
	return admission;
}

static enum part_permission begin(const struct message_identity *row,
                                  struct message_progress *progress)
{
	struct part_intent intent = {
		"main", "m0", row, .parts = 2, .span = 1, .want_report = true, .progress = *progress
	};

	journal_begin_parts(journal, &intent, 1);
	if (intent.permission == PART_MAY_GO)
		*progress = intent.progress;
	return intent.permission;
}

static void end(struct message_progress *progress, enum attempt_state state)
{
	progress->parts_done += state == ATTEMPT_ACCEPTED;
	journal_end_part(journal,
	                 &(struct part_result){ *progress, state,
	                                        (rows_made * 2 + progress->parts_done) % 256,
	                                        ROW_SENDING, .at = clock_wall(), .span = 1 });
}

static struct row_result write_back(void)
{
	struct journal_change change;
	struct row_result result = { .status = ROW_QUEUED };

	for (size_t count = 1; count;) {
		assert_true(journal_changes(journal, "main", written, &change, &result, &count));
		written = count ? change.sequence : written;
	}
	return result;
}

static void a_part_is_synced_before_it_may_go(void **state)
{
	struct message_identity row = claim_row();
	int before = syncs;
	struct message_progress progress = admit(&row).progress;

	(void)state;
	assert_int_equal(syncs, before);
	assert_int_equal(begin(&row, &progress), PART_MAY_GO);
	assert_int_equal(syncs, before + 1);
	end(&progress, ATTEMPT_ACCEPTED);
	assert_int_equal(begin(&row, &progress), PART_MAY_GO);
	assert_int_equal(syncs, before + 2);
}

static void while_syncs_fail_nothing_goes_and_results_are_kept(void **state)
{
	struct message_identity row = claim_row();
	struct message_progress progress = admit(&row).progress;
	struct fault why;
	bool damaged = true;

	(void)state;
	assert_int_equal(begin(&row, &progress), PART_MAY_GO);
	syncs_fail = true;
	end(&progress, ATTEMPT_ACCEPTED);
	assert_int_equal(begin(&row, &progress), PART_NOT_RECORDED);
	assert_false(journal_flush(journal));
	assert_true(journal_trouble(journal, &damaged, &why));
	assert_false(damaged);

	syncs_fail = false;
	assert_true(journal_flush(journal));
	assert_false(journal_trouble(journal, &damaged, &why));
	assert_int_equal(admit(&row).progress.parts_done, 1);
	assert_int_equal(begin(&row, &progress), PART_MAY_GO);
	end(&progress, ATTEMPT_ACCEPTED);
	assert_int_equal(write_back().status, ROW_SENT);
}

static void of_two_jobs_for_one_claim_only_one_has_each_part(void **state)
{
	struct message_identity row = claim_row();
	struct message_progress ours = admit(&row).progress;
	struct message_progress early = ours;

	(void)state;
	assert_int_equal(begin(&row, &ours), PART_MAY_GO);
	assert_int_equal(begin(&row, &early), PART_IS_STALE);
	struct message_progress meanwhile = admit(&row).progress;
	assert_int_equal(begin(&row, &meanwhile), PART_IS_STALE);

	end(&ours, ATTEMPT_FAILED);
	assert_int_equal(begin(&row, &ours), PART_MAY_GO);
	end(&ours, ATTEMPT_FAILED);
	assert_int_equal(begin(&row, &meanwhile), PART_IS_STALE);
}

static void pruning_keeps_what_is_unwritten_and_vouches_for_later_claims(void **state)
{
	struct message_identity row = claim_row();
	struct message_identity held = claim_row();
	struct conclusion failure = { "main", row, .status = ROW_FAILED };

	(void)state;
	journal_conclude(journal, &failure);
	assert_true(journal_flush(journal));
	let_pass(2 * DAY);
	journal_prune(journal, "main", written, DAY);
	assert_int_equal(write_back().status, ROW_FAILED);

	journal_prune(journal, "main", written, DAY);
	assert_true(admit(&held).to_send);
	assert_false(admit(&row).to_send);
	assert_int_equal(write_back().status, ROW_UNKNOWN);
}

static void receive_one(void)
{
	struct pdu pdu = { .length = sizeof rows_made };
	struct inbound_batch batch;

	memcpy(pdu.octets, &rows_made, sizeof rows_made);
	struct reception reception = { &(struct config){ 0 }, "m0", "", "main" };
	assert_true(journal_take_part(journal, &reception, &pdu, NULL));
	assert_true(journal_inbound(journal, "main", 0, &batch));
	assert_true(journal_forget_inbound(journal, batch.items, batch.count));
	inbound_batch_free(&batch);
}

/* A resend whose first part is in doubt until its report comes; and a received message. */
static void work_once(void)
{
	struct message_identity row = claim_row();
	struct recipient_charge charge = { &row.to, 2, 10, .period = HOUR };
	struct sms_report report = { .reference = (uint8_t)(rows_made * 2 - 1) };
	int64_t unwritten = 0;

	assert_true(journal_expect_resends(journal, "main", &row.claim, 1));
	struct message_progress progress = admit(&row).progress;
	assert_true(journal_charge(journal, &charge));
	assert_int_equal(begin(&row, &progress), PART_MAY_GO);
	end(&progress, ATTEMPT_DOUBTFUL);
	TEXT_COPY(report.recipient, row.to.text);
	journal_report(journal, sim, &report, false);
	for (progress = admit(&row).progress; progress.parts_done < 2;
	     end(&progress, ATTEMPT_ACCEPTED))
		assert_int_equal(begin(&row, &progress), PART_MAY_GO);
	assert_true(journal_count_changes(journal, "main", written, &unwritten));
	assert_int_equal(write_back().status, ROW_SENT);
	receive_one();
}

static void work_for(int days, int messages_a_day)
{
	while (days-- > 0) {
		for (int i = 0; i < messages_a_day; i++)
			work_once();
		let_pass(DAY);
		journal_prune(journal, "main", written, 7 * DAY);
		assert_true(journal_flush(journal));
	}
}

static off_t size_at_rest(void)
{
	char *path = text_format("%s/journal.db", folder);
	struct stat facts;

	journal_close(journal);
	assert_int_equal(stat(path, &facts), 0);
	open_journal();
	free(path);
	return facts.st_size;
}

static void it_stops_growing_after_a_month(void **state)
{
	(void)state;
	work_for(45, 20);
	off_t early = size_at_rest();
	work_for(135, 20);
	assert_in_range(size_at_rest(), 0, early + early / 5);
}

static json_t *measure(void)
{
	json_t *measured = costs = json_object();

	work_for(1, 10);
	journal_prune(journal, "main", written, 0);
	assert_true(journal_flush(journal));
	costs = NULL;
	return measured;
}

static void no_statement_costs_more_in_a_larger_journal(void **state)
{
	const char *sql = NULL;
	json_t *steps = NULL;

	(void)state;
	work_for(1, 2100); /* more than one batch of pruning */
	json_t *small = measure();
	work_for(1, 5000);
	json_t *large = measure();

	assert_in_range(json_object_size(large), 30, 1000);
	json_object_foreach (large, sql, steps) {
		json_int_t before = json_integer_value(json_object_get(small, sql));

		if (json_integer_value(steps) > before + before / 5 + 200)
			fail_msg("%lld steps, up from %lld: %s", json_integer_value(steps), before,
			         sql);
	}
	json_decref(small);
	json_decref(large);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
	const struct CMUnitTest tests[] = {
		TEST(a_part_is_synced_before_it_may_go),
		TEST(while_syncs_fail_nothing_goes_and_results_are_kept),
		TEST(of_two_jobs_for_one_claim_only_one_has_each_part),
		TEST(pruning_keeps_what_is_unwritten_and_vouches_for_later_claims),
		TEST(it_stops_growing_after_a_month),
		TEST(no_statement_costs_more_in_a_larger_journal),
	};

	process_init();
#ifdef _WIN32
	sqlite3_vfs *files = sqlite3_vfs_find(NULL);

	files->xSetSystemCall(files, "FlushFileBuffers", (sqlite3_syscall_ptr)flush);
#endif
	sqlite3_auto_extension((void (*)(void))watch_connection);
	return cmocka_run_group_tests(tests, NULL, NULL);
}

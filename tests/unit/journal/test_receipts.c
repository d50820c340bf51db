/* Which part a link's receipt is for, and which message is a repeat, on a real journal. */
#include "base/path.h"
#include "base/process.h"
#include "journal/arrivals.h"
#include "journal/outgoing.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#define PHONE "+15555550123"
#define OTHER "+15555550199"

enum {
	MOST_ROWS = 16,
	EXPIRED = 0x46
};

static char *folder;
static struct journal *journal;
static int64_t sim;
static struct message_identity rows[MOST_ROWS];
static struct part_intent intents[MOST_ROWS];
static int row_count;

static void ignore_spending(void *context, msec at, int parts)
{
	(void)context, (void)at, (void)parts;
}

static void use_link(const char *name, const char *account)
{
	assert_true(journal_sim(journal, name, account, &sim,
	                        (struct spending_reader){ ignore_spending, NULL }));
}

static void open_journal(void)
{
	journal = journal_open(folder, 0, &(struct fault){ 0 });
	assert_non_null(journal);
	use_link("carrier", "shop@a.example");
}

static int set_up(void **state)
{
	(void)state;
	folder = folder_create_scratch(&(struct fault){ 0 });
	row_count = 0;
	open_journal();
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	journal_close(journal);
	folder_remove(folder);
	free(folder);
	return 0;
}

static int begin(const char *to)
{
	int row = row_count++;

	rows[row] = (struct message_identity){ .fingerprint = (uint64_t)row };
	snprintf(rows[row].claim.key.text, sizeof rows[row].claim.key.text, "%d", row);
	TEXT_COPY(rows[row].to.text, to);
	journal_token(journal, rows[row].claim.token);
	intents[row] =
		(struct part_intent){ "main",          "carrier",          &rows[row],
		                      .parts = 1,      .span = 1,          .want_report = true,
		                      .by_link = true, .progress.sim = sim };
	journal_begin_parts(journal, &intents[row], 1);
	assert_int_equal(intents[row].permission, PART_MAY_GO);
	return row;
}

/* Without an `id` it is in doubt. */
static int answer(int row, const char *id)
{
	struct part_result result = { intents[row].progress,
		                      id ? ATTEMPT_ACCEPTED : ATTEMPT_DOUBTFUL,
		                      -1,
		                      id ? ROW_SENDING : ROW_UNKNOWN,
		                      .span = 1,
		                      .by_link = true };

	result.progress.parts_done = id != NULL;
	TEXT_COPY(result.id, id ? id : "");
	journal_end_part(journal, &result);
	return row;
}

static int submit(const char *to, const char *id)
{
	return answer(begin(to), id);
}

static void take(struct sms_receipt receipt)
{
	assert_true(journal_take_arrivals(
		journal, sim, &(struct reception){ .modem = "carrier" },
		&(struct channel_arrivals){ .receipts = &receipt, .receipt_count = 1 }));
}

static void delivered(const char *to, const char *id)
{
	struct sms_receipt receipt = { .status = 0 };

	TEXT_COPY(receipt.text_id, id);
	TEXT_COPY(receipt.recipient, to);
	take(receipt);
}

static struct row_result result_of(int row)
{
	static struct row_result results[MOST_ROWS];
	struct journal_change changes[MOST_ROWS];
	size_t count = MOST_ROWS;

	assert_true(journal_changes(journal, "main", 0, changes, results, &count));
	for (size_t i = 0; i < count; i++)
		if (text_equal(results[i].claim.key.text, rows[row].claim.key.text))
			return results[i];
	return (struct row_result){ .status = ROW_SENDING };
}

#define expect(row, wanted) assert_int_equal(result_of(row).status, wanted)

static void an_id_is_known_in_any_base_case_or_padding(void **state)
{
	static const char *const spellings[][2] = {
		{ "00AB12CD", "ab12cd" },
		{ "ab12cd", "0011211469" },
		{ "11211469", "AB12CD" },
		{ "0xAB", " ab " },
		{ "0", "0000" },
		{ "ffffffffffffffff", "18446744073709551615" },
		{ "3f2a-77c1-Z", "3F2A-77C1-z" },
	};

	for (size_t i = 0; i < COUNT_OF(spellings); i++) {
		int row = submit(PHONE, spellings[i][0]);

		delivered(PHONE, spellings[i][1]);
		expect(row, ROW_DELIVERED);
		tear_down(state);
		set_up(state);
	}
}

static void a_receipt_that_fits_two_parts_waits_until_the_bases_are_known(void **state)
{
	int sixteen = submit(PHONE, "10");
	int twenty_two = submit(PHONE, "16");
	int later = submit(OTHER, "1f");

	(void)state;
	delivered(PHONE, "16");
	expect(sixteen, ROW_SENT);
	expect(twenty_two, ROW_SENT);
	journal_close(journal);
	open_journal();
	delivered(OTHER, "31");
	expect(later, ROW_DELIVERED);
	expect(sixteen, ROW_DELIVERED);
	expect(twenty_two, ROW_SENT);
}

static void a_setting_decides_at_once(void **state)
{
	int sixteen = submit(PHONE, "10");
	int twenty_two = submit(PHONE, "16");

	(void)state;
	take((struct sms_receipt){ .text_id = "16", .bases = ID_BASES_HEX_THEN_DECIMAL });
	expect(sixteen, ROW_DELIVERED);
	expect(twenty_two, ROW_SENT);
}

static void a_receipt_before_its_answer_goes_to_no_older_part_with_that_id(void **state)
{
	int older = submit(PHONE, "16");
	int newer = begin(PHONE);

	(void)state;
	delivered(PHONE, "16");
	expect(older, ROW_SENT);
	answer(newer, "10");
	delivered(OTHER, "unheard-of");
	expect(older, ROW_SENT);
	submit(OTHER, "1f");
	delivered(OTHER, "31");
	expect(newer, ROW_DELIVERED);
	expect(older, ROW_SENT);
}

static void a_receipt_that_names_nobody_waits_for_each_part_in_flight(void **state)
{
	int first = begin(PHONE);
	int second = begin(OTHER);

	(void)state;
	delivered("", "b-2");
	answer(first, "a-1");
	answer(second, "b-2");
	expect(first, ROW_SENT);
	expect(second, ROW_DELIVERED);
}

static void the_receipt_of_a_part_in_doubt_goes_to_no_other(void **state)
{
	int other = submit(PHONE, "16");
	int doubtful = submit(PHONE, NULL); /* it got "10" */

	(void)state;
	delivered(PHONE, "16");
	expect(other, ROW_SENT);
	expect(doubtful, ROW_UNKNOWN);
}

static void the_recipient_must_fit_even_if_swapped(void **state)
{
	int row = submit(PHONE, "abc");

	(void)state;
	delivered(OTHER, "abc");
	expect(row, ROW_SENT);
	take((struct sms_receipt){ .id = "abc",
	                           .recipient = "Shop",
	                           .sender = "15555550123",
	                           .status = EXPIRED,
	                           .detail = "EXPIRED, error 027" });
	expect(row, ROW_UNDELIVERED);
	assert_string_equal(result_of(row).error.why.text, "EXPIRED, error 027");
}

static void an_id_that_two_open_parts_have_decides_neither(void **state)
{
	int first = submit(PHONE, "x1");
	int second = submit(PHONE, "x1");

	(void)state;
	delivered(PHONE, "x1");
	expect(first, ROW_SENT);
	expect(second, ROW_SENT);
}

static void only_links_of_one_account_share_receipts(void **state)
{
	int row = submit(PHONE, "abc");

	(void)state;
	use_link("rival", "shop@b.example");
	delivered(PHONE, "abc");
	expect(row, ROW_SENT);
	use_link("second", "shop@a.example");
	delivered(PHONE, "abc");
	expect(row, ROW_DELIVERED);
}

/* Says "YES" on a connection that then ends. Returns how many messages wait for the inbox. */
static size_t say_yes(int64_t connection, msec connected_for)
{
	static const struct config config;
	static struct inbound_batch batch;
	struct sms_incoming message = { .from = "Pump",
		                        .body = { .payload = (const uint8_t *)"YES",
		                                  .payload_length = 3 },
		                        .connection = connection,
		                        .serial = 1,
		                        .connected_for = connected_for };

	assert_true(journal_take_arrivals(
		journal, sim, &(struct reception){ &config, "carrier", "shop@a.example", "main" },
		&(struct channel_arrivals){ .messages = &message, .message_count = 1 }));
	journal_note_disconnection(journal, connection);
	assert_true(journal_inbound(journal, "main", 0, &batch));

	size_t count = batch.count;
	inbound_batch_free(&batch);
	return count;
}

static void only_what_comes_soon_after_a_cut_or_a_bind_is_a_repeat(void **state)
{
	(void)state;
	assert_int_equal(say_yes(1, DAY), 1);
	assert_int_equal(say_yes(2, DAY), 1);
	clock_set_steady(clock_steady() + 10 * MINUTE);
	assert_int_equal(say_yes(3, SECOND), 1);
	clock_set_steady(clock_steady() + 10 * MINUTE);
	assert_int_equal(say_yes(4, 10 * MINUTE), 2);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(an_id_is_known_in_any_base_case_or_padding),
		TEST(a_receipt_that_fits_two_parts_waits_until_the_bases_are_known),
		TEST(a_setting_decides_at_once),
		TEST(a_receipt_before_its_answer_goes_to_no_older_part_with_that_id),
		TEST(a_receipt_that_names_nobody_waits_for_each_part_in_flight),
		TEST(the_receipt_of_a_part_in_doubt_goes_to_no_other),
		TEST(the_recipient_must_fit_even_if_swapped),
		TEST(an_id_that_two_open_parts_have_decides_neither),
		TEST(only_links_of_one_account_share_receipts),
		TEST(only_what_comes_soon_after_a_cut_or_a_bind_is_a_repeat),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

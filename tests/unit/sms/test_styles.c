/* Text as an SMPP link may want it cut and encoded. */
#include "base/text.h"
#include "sms/split.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static struct sms_content content;
static struct sms_plan plan;

static void plan_text(const char *piece, int times, struct sms_style style)
{
	static char text[4096];
	size_t length = strlen(piece);
	struct fault why;

	for (int i = 0; i < times; i++)
		text_copy(text + (size_t)i * length, length + 1, piece);
	content = (struct sms_content){ text, length * (size_t)times, .style = style };
	assert_true(sms_plan(&content, &plan, &why));
}

static void each_alphabet_spells_what_it_can_and_leaves_the_rest_to_ucs2(void **state)
{
	static const struct {
		const char *piece;
		int times;
		enum sms_alphabet alphabet;
		enum sms_coding coding;
		unsigned parts;
	} cases[] = {
		{ "a", 160, SMS_ALPHABET_GSM, SMS_GSM7, 1 },
		{ "á", 140, SMS_ALPHABET_LATIN1, SMS_LATIN1, 1 },
		{ "á", 141, SMS_ALPHABET_LATIN1, SMS_LATIN1, 2 },
		{ "á", 269, SMS_ALPHABET_LATIN1, SMS_LATIN1, 3 },
		{ "€", 1, SMS_ALPHABET_LATIN1, SMS_UCS2, 1 },
		{ "\xC2\x80", 1, SMS_ALPHABET_LATIN1, SMS_UCS2, 1 },
		{ "a", 71, SMS_ALPHABET_UCS2, SMS_UCS2, 2 },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		plan_text(cases[i].piece, cases[i].times,
		          (struct sms_style){ .alphabet = cases[i].alphabet });
		assert_int_equal(plan.coding, cases[i].coding);
		assert_int_equal(plan.parts, cases[i].parts);
	}
}

static void parts_joined_by_fields_leave_room_for_the_centres_header(void **state)
{
	struct sms_user_data part;

	(void)state;
	plan_text("a", 200, (struct sms_style){ .joining = SMS_JOIN_BY_FIELDS });
	sms_cut(&content, &plan, 0, 7, &part);
	assert_int_equal(part.header_length, 0);
	assert_int_equal(part.payload_length, 153);
}

static void one_payload_holds_it_all_and_still_counts_its_parts(void **state)
{
	struct sms_user_data first;
	struct buffer payload = { 0 };

	(void)state;
	plan_text("a€", 150, (struct sms_style){ .joining = SMS_JOIN_BY_CENTRE });
	sms_cut_whole(&content, &plan, &first, &payload);
	assert_int_equal(plan.parts, 3);
	assert_int_equal(first.header_length, 0);
	assert_int_equal(payload.length, 450);
	for (size_t i = 0; i < payload.length; i += 3)
		assert_memory_equal(payload.bytes + i, "a\x1B\x65", 3);
	buffer_free(&payload);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_alphabet_spells_what_it_can_and_leaves_the_rest_to_ucs2),
		cmocka_unit_test(parts_joined_by_fields_leave_room_for_the_centres_header),
		cmocka_unit_test(one_payload_holds_it_all_and_still_counts_its_parts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

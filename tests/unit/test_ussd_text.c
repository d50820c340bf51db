#include "sms/ussd.h"
#include "sms_support.h"

static void assert_reply(const char *raw, int scheme, bool packed, const char *expected)
{
	struct buffer text = { 0 };

	ussd_decode(raw, strlen(raw), scheme, packed, &text);
	assert_string_equal(buffer_text(&text), expected);
	buffer_free(&text);
}

static void codes_are_packed_and_padded(void **state)
{
	static const char *const cases[][2] = {
		{ "*100#", "AA180C3602" },
		{ "1234567", "31D98C56B3DD1A" },
		{ "12345678", "31D98C56B3DD70" },
		{ "1", "31" },
		{ "", "" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct buffer hex = { 0 };

		ussd_pack(cases[i][0], &hex);
		assert_string_equal(buffer_text(&hex), cases[i][1]);
		assert_reply(cases[i][1], 15, true, cases[i][0]);
		buffer_free(&hex);
	}
}

static void replies_are_read_in_every_spelling(void **state)
{
	(void)state;
	assert_reply("Balance: $5 [1] a|B {x} me@x_y", 15, false, "Balance: $5 [1] a|B {x} me@x_y");
	assert_reply("Not hex after all", 15, true, "Not hex after all");
	assert_reply("Not hex after all", 72, false, "Not hex after all");
	assert_reply("Saldo {r 5 kr", 15, false, "Saldo är 5 kr");
	assert_reply("Guthaben f~r Sie", 15, false, "Guthaben für Sie");
	assert_reply("Cr\x05"
	             "dit 5\x1B"
	             "e",
	             15, false, "Crédit 5€");
	assert_reply("Cr\xE9"
	             "dit",
	             15, false, "Crédit");
	assert_reply("Crédit", -1, false, "Crédit");
	assert_reply("4F59989D", 72, false, "余额");
	assert_reply("4F59989D", 72, true, "余额");
	assert_reply("4F59989D00350030", -1, false, "余额50");
	assert_reply("04110430043B0430043D0441", -1, false, "Баланс");
	assert_reply("004F004B", 15, false, "OK");
	assert_reply("F23A041E041A", 17, false, "ОК");
	assert_reply("4F4B", 68, false, "OK");
	assert_reply("447700900123", 15, false, "447700900123");
	assert_reply("0044770090012345", 15, false, "0044770090012345");
	assert_reply("0000D83C", 72, false, "\xEF\xBF\xBD\xEF\xBF\xBD");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(codes_are_packed_and_padded),
		cmocka_unit_test(replies_are_read_in_every_spelling),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

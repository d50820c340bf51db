/* The shapes follow users' reports on Jasmin, jSMPP and python-smpp. Ids and numbers are invented.
 */
#include "../sms_support.h"
#include "smpp/receipt.h"

#include <string.h>

#define BYTES(text) text, sizeof(text) - 1
#define DATES "submit date:2701021200 done date:2701021201 "

static const struct sample {
	const char *text;
	size_t text_length;
	const char *fields;
	size_t fields_length;
	const char *id, *text_id;
	enum report_outcome outcome;
	const char *detail;
} samples[] = {
	{ BYTES("id:0221 sub:001 dlvrd:001 " DATES "stat:DELIVRD err:000 text:Hi"), BYTES(""), "",
	  "0221", REPORT_DELIVERED, "" },
	{ BYTES("id:c87c-7edb submit date:202701021200 done date:202701021200 stat:EXPIRED err:0"),
	  BYTES(""), "", "c87c-7edb", REPORT_UNDELIVERED, "(EXPIRED)" },
	{ BYTES("id:12 sub:001 dlvrd:001 done date:0000000000 stat:FAILED err:002 Text:"),
	  BYTES(""), "", "12", REPORT_UNDELIVERED, "(UNDELIV, error 002)" },
	{ BYTES("\0Id: SAR-1-A Stat: delivrd"), BYTES(""), "", "SAR-1-A", REPORT_DELIVERED, "" },
	{ BYTES("\0i\0d\0:\0x\0 \0s\0t\0a\0t\0:\0R\0E\0J\0E\0C\0T\0D"), BYTES(""), "", "x",
	  REPORT_UNDELIVERED, "(REJECTD)" },
	{ BYTES("id:5 " DATES "text:stat:DELIVRD"), BYTES(""), "", "5", REPORT_PENDING,
	  "not known" },
	{ BYTES("smsc_id:9 id:5 stat:ACCEPTD"), BYTES("\0"), "", "5", REPORT_PENDING, "(ACCEPTD)" },
	{ BYTES("id:5 stat:UNKNOWN"), BYTES(""), "", "5", REPORT_PENDING, "(UNKNOWN)" },
	{ BYTES("id: sub:001 stat:DELIVRD"), BYTES("\0\x1E\0\2AB"), "AB", "", REPORT_DELIVERED,
	  "" },
	{ BYTES("id:171 stat:ENROUTE"), BYTES("\x14\0\0\1x\0\x1E\0\3AB\0"), "AB", "171",
	  REPORT_PENDING, "(ENROUTE)" },
	{ BYTES(""), BYTES("\4\x27\0\1\5\4\x23\0\3\3\0\x0D\0\x1E\0\3AB\0"), "AB", "",
	  REPORT_UNDELIVERED, "(UNDELIV, error 13)" },
};

static void each_shape_gives_its_id_and_outcome(void **state)
{
	static const char head[] = "\0\1\00115555550123\0\5\0Shop\0\4\0\0\0\0\0\0\0\0";
	static const struct smpp_config config = { .receipt_recipient = true };

	(void)state;
	for (const struct sample *sample = samples; sample < samples + COUNT_OF(samples);
	     sample++) {
		struct buffer body = { 0 };
		struct smpp_delivery delivery;
		struct sms_receipt receipt;

		buffer_add(&body, BYTES(head));
		smpp_put_number(&body, (uint32_t)sample->text_length, 1);
		buffer_add(&body, sample->text, sample->text_length);
		buffer_add(&body, sample->fields, sample->fields_length);
		smpp_read_delivery(
			&(struct smpp_pdu){ .command = SMPP_DELIVER_SM,
		                            .body = { (uint8_t *)body.bytes, body.length, false } },
			&delivery);
		assert_true(smpp_is_receipt(&delivery));
		assert_true(smpp_read_receipt(&config, &delivery, &receipt));
		assert_string_equal(receipt.id, sample->id);
		assert_string_equal(receipt.text_id, sample->text_id);
		assert_string_equal(receipt.recipient, "+15555550123");
		assert_int_equal(report_outcome(receipt.status), sample->outcome);
		assert_non_null(strstr(receipt.detail, sample->detail));
		buffer_free(&body);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_shape_gives_its_id_and_outcome),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

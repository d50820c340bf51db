#include "../modem_rig.h"

#include "base/thread.h"
#include "modem/driver.h"

#include <stdio.h>

#define PHONE "+447700900001"

static void expect_accepted(int reference)
{
	struct submit_result result = rig_send(PHONE);

	assert_int_equal(result.outcome, SUBMIT_ACCEPTED);
	assert_int_equal(result.reference, reference);
}

static void each_error_has_its_outcome(void **state)
{
	static const struct {
		const char *failure;
		enum submit_outcome outcome;
	} cases[] = {
		{ "error=1", SUBMIT_PERMANENT },
		{ "error=304", SUBMIT_PERMANENT },
		{ "error=21", SUBMIT_REFUSED },
		{ "error=330", SUBMIT_REFUSED },
		{ "error=42", SUBMIT_TEMPORARY },
		{ "error=331", SUBMIT_TEMPORARY },
		{ "error=310", SUBMIT_TEMPORARY },
		{ "error=500", SUBMIT_CATCH_ALL },
		{ "error=38", SUBMIT_CATCH_ALL },
		{ "error=512", SUBMIT_CATCH_ALL },
		{ "error=ERROR", SUBMIT_CATCH_ALL },
		{ "error=\"+CMS ERROR: unknown error\"", SUBMIT_CATCH_ALL },
		{ "error=332", SUBMIT_IN_DOUBT },
		{ "error=\"+CME ERROR: 31\"", SUBMIT_IN_DOUBT },
		{ "error=197", SUBMIT_IN_DOUBT },
		{ "error=silence then=restart", SUBMIT_IN_DOUBT },
		{ "stage=prompt error=500", SUBMIT_TEMPORARY },
		{ "stage=prompt error=304", SUBMIT_TEMPORARY },
		{ "stage=prompt error=332", SUBMIT_TEMPORARY },
		{ "stage=prompt error=330", SUBMIT_REFUSED },
		{ "stage=prompt error=311", SUBMIT_NOT_TRIED },
	};

	(void)state;
	rig_start("", "set banner=RDY reset_ms=0", NULL);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		rig_control("fail %s", cases[i].failure);

		struct submit_result result = rig_send(PHONE);
		if (result.outcome != cases[i].outcome)
			fail_msg("%s: outcome %d, %s", cases[i].failure, result.outcome,
			         result.why.text);
		assert_int_equal(result.never_again, strstr(cases[i].failure, "197") != NULL);
		assert_true(result.outcome != SUBMIT_NOT_TRIED ||
		            rig.state_at_finish != CHANNEL_READY);
		assert_int_equal(rig_send(PHONE).outcome, SUBMIT_ACCEPTED);
		assert_int_equal(rig_state("sent"), i + 1);
	}
}

static void a_late_result_is_not_credited_to_the_next_part(void **state)
{
	(void)state;
	rig_start("send_timeout = 1s", "set next_reference=7", "fail error=none delay_ms=1600",
	          NULL);
	assert_int_equal(rig_send(PHONE).outcome, SUBMIT_IN_DOUBT);
	expect_accepted(8);
	assert_int_equal(rig_state("radio_cycles"), 0);
}

static void a_part_that_is_never_answered_is_ended_by_a_radio_cycle(void **state)
{
	(void)state;
	rig_start("send_timeout = 1s", "fail error=silence on_air=true", NULL);
	assert_int_equal(rig_send(PHONE).outcome, SUBMIT_IN_DOUBT);
	expect_accepted(1);
	assert_int_equal(rig_state("radio_cycles"), 1);
}

static bool never(void *context)
{
	(void)context;
	return false;
}

static void a_part_called_off_at_the_prompt_does_not_go(void **state)
{
	(void)state;
	rig_start("", NULL);
	rig_until(rig.info.state == CHANNEL_READY);
	assert_int_equal(rig_submit(PHONE, never).outcome, SUBMIT_NOT_TRIED);
	assert_false(rig_state("at_prompt"));
	expect_accepted(0);
	assert_int_equal(rig.departures, 0);
}

static void a_prompt_that_comes_too_late_gets_no_pdu(void **state)
{
	(void)state;
	rig_start("command_timeout = 500ms", "set prompt_ms=1200", NULL);
	assert_int_equal(rig_send(PHONE).outcome, SUBMIT_NOT_TRIED);
	assert_int_not_equal(rig.info.state, CHANNEL_READY);
	rig_control("set prompt_ms=0");
	expect_accepted(0);
}

static void a_modem_that_restarted_unseen_is_set_up_before_it_sends(void **state)
{
	(void)state;
	rig_start("", "set banner=\"\"", NULL);
	expect_accepted(0);
	rig_control("restart");
	assert_int_equal(rig_send(PHONE).outcome, SUBMIT_NOT_TRIED);
	expect_accepted(1);
}

static void a_late_banner_brings_a_set_up_but_no_doubt(void **state)
{
	(void)state;
	rig_start("", "set send_ms=50", NULL);
	rig_until(rig.info.state == CHANNEL_READY);
	rig_control("emit when=after_pdu text=\"\\r\\nPB DONE\\r\\n\"");
	expect_accepted(0);
	expect_accepted(1);
	assert_int_equal(rig_commands("+CMGF"), 2);
}

static void a_modem_that_dozes_off_is_woken_first(void **state)
{
	(void)state;
	rig_start("command_timeout = 500ms\ncheck_interval = 1h", "quirks sleeps=true", NULL);
	expect_accepted(0);
	clock_sleep(300);
	assert_int_equal(rig_send(PHONE).outcome, SUBMIT_NOT_TRIED);
	expect_accepted(1);
	clock_sleep(300);
	expect_accepted(2);
}

static void *abandon_in_flight(void *argument)
{
	while (!rig_state("sending"))
		clock_sleep(5);
	modem_channel.abandon(rig.channel);
	return argument;
}

static void abandoning_ends_every_wait(void **state)
{
	(void)state;
	rig_start("send_timeout = 1h", "set send_ms=3000000", NULL);

	pthread_t thread = thread_start("abandon", abandon_in_flight, NULL);
	assert_int_equal(rig_send(PHONE).outcome, SUBMIT_IN_DOUBT);
	pthread_join(thread, NULL);
	modem_channel.poll(rig.channel, deadline_after(DAY));
}

static void a_wake_is_answered_before_any_command(void **state)
{
	(void)state;
	rig_start("check_interval = 1ms", NULL);
	rig_until(rig.info.state == CHANNEL_READY);
	clock_sleep(10);

	int64_t before = rig_commands(NULL);
	modem_channel.wake(rig.channel);
	modem_channel.poll(rig.channel, deadline_after(DAY));
	assert_int_equal(rig_commands(NULL), before);
	modem_channel.poll(rig.channel, deadline_after(0));
	assert_in_range(rig_commands(NULL), before, before + 1);
}

static void nothing_comes_between_parts_unless_it_is_due(void **state)
{
	(void)state;
	rig_start("check_interval = 1h", NULL);
	rig_until(rig_commands("+CMGL") >= 3);
	rig_idle(50);

	int64_t before = rig_commands(NULL);
	for (int i = 0; i < 300; i++)
		expect_accepted(i % 256);
	assert_int_equal(rig_commands(NULL) - before, 300);
	rig_until(rig.reports == 300);
}

static void sending_and_receiving_starve_neither(void **state)
{
	int parts = 0;

	(void)state;
	rig_start("", NULL);
	rig_until(rig.info.state == CHANNEL_READY);
	rig_control("receive text=m{n} count=500");
	for (; rig.messages < 500 && parts < 5000; parts++) {
		int64_t before = rig_commands(NULL);

		expect_accepted(parts % 256);
		assert_in_range(rig_commands(NULL) - before, 1, 26);
	}
	assert_int_equal(rig.messages, 500);
}

static void the_link_is_kept_in_whichever_mode_there_is(void **state)
{
	static const struct {
		const char *settings;
		const char *modem;
		int link_setups;
	} cases[] = { { "", "mend", 1 },
		      { "", "answer command=AT+CMMS=2 reply=ERROR count=-1", 1 },
		      { "", "quirks no_cmms=true", 5 },
		      { "keep_link = no", "mend", 5 } };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		rig_start(cases[i].settings, cases[i].modem, "set hold_ms=60000 link_ms=1", NULL);
		for (int part = 0; part < 5; part++)
			expect_accepted(part);
		assert_int_equal(rig_state("link_setups"), cases[i].link_setups);
	}
}

static void recovery_escalates_until_a_step_helps(void **state)
{
	static const struct {
		const char *recovery;
		int failures, radio_cycles, resets;
	} cases[] = { { "init", 3, 0, 0 }, { "radio", 6, 1, 0 }, { "reset", 9, 1, 1 } };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char recipient[20];
		int failures = -1;

		rig_start("", "set reset_ms=50", NULL);
		rig_until(rig.info.state == CHANNEL_READY);
		rig_control("fail count=-1 until=%s", cases[i].recovery);
		do
			snprintf(recipient, sizeof recipient, "+4477009001%02d", ++failures);
		while (failures < 20 && rig_send(recipient).outcome != SUBMIT_ACCEPTED);
		assert_int_equal(failures, cases[i].failures);
		assert_int_equal(rig_state("radio_cycles"), cases[i].radio_cycles);
		assert_int_equal(rig_state("resets"), cases[i].resets);
	}
}

static void one_dead_phone_brings_no_recovery(void **state)
{
	(void)state;
	rig_start("", "fail error=38 count=-1", NULL);
	for (int i = 0; i < 30; i++)
		assert_int_equal(rig_send(PHONE).outcome, SUBMIT_CATCH_ALL);
	assert_int_equal(rig.departures, 0);
}

static void a_ussd_code_cannot_act_as_a_command(void **state)
{
	static const char *const codes[] = { "", "*1#\"\rAT+CFUN=0", "*1#\";+CFUN=0", "*1#\x1A",
		                             "ATD1" };
	struct ussd_reply reply = { 0 };
	struct fault why;

	(void)state;
	rig_start("", NULL);
	rig_until(rig.info.state == CHANNEL_READY);

	int64_t before = rig_commands(NULL);
	for (size_t i = 0; i < COUNT_OF(codes); i++)
		assert_false(modem_channel.ussd(rig.channel, codes[i], &reply, &why));
	assert_int_equal(rig_commands(NULL), before);
	assert_true(modem_channel.ussd(rig.channel, "*100#", &reply, &why));
	assert_string_equal(buffer_text(&reply.text), "Your balance is 12.34");
	buffer_free(&reply.text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(each_error_has_its_outcome, rig_stop),
		cmocka_unit_test_teardown(a_late_result_is_not_credited_to_the_next_part, rig_stop),
		cmocka_unit_test_teardown(a_part_that_is_never_answered_is_ended_by_a_radio_cycle,
		                          rig_stop),
		cmocka_unit_test_teardown(a_part_called_off_at_the_prompt_does_not_go, rig_stop),
		cmocka_unit_test_teardown(a_prompt_that_comes_too_late_gets_no_pdu, rig_stop),
		cmocka_unit_test_teardown(a_modem_that_restarted_unseen_is_set_up_before_it_sends,
		                          rig_stop),
		cmocka_unit_test_teardown(a_late_banner_brings_a_set_up_but_no_doubt, rig_stop),
		cmocka_unit_test_teardown(a_modem_that_dozes_off_is_woken_first, rig_stop),
		cmocka_unit_test_teardown(abandoning_ends_every_wait, rig_stop),
		cmocka_unit_test_teardown(a_wake_is_answered_before_any_command, rig_stop),
		cmocka_unit_test_teardown(nothing_comes_between_parts_unless_it_is_due, rig_stop),
		cmocka_unit_test_teardown(sending_and_receiving_starve_neither, rig_stop),
		cmocka_unit_test_teardown(the_link_is_kept_in_whichever_mode_there_is, rig_stop),
		cmocka_unit_test_teardown(recovery_escalates_until_a_step_helps, rig_stop),
		cmocka_unit_test_teardown(one_dead_phone_brings_no_recovery, rig_stop),
		cmocka_unit_test_teardown(a_ussd_code_cannot_act_as_a_command, rig_stop),
	};

	process_init();
	return cmocka_run_group_tests(tests, NULL, NULL);
}

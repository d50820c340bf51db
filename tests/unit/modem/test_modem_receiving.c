#include "../modem_rig.h"

#define QUICK "check_interval = 50ms\n"
#define NO_POLLS "check_interval = 1h\n"
#define STORED_SUBMIT "0001000C91447700090010000002E834"
#define SIM600 "set maker=SIMCOM_Ltd product=SIMCOM_SIM600"
#define TYPE_0 "00040C914477000900104000621010010000000141"

static void start_ready(const char *settings, const char *modem)
{
	rig_start(settings, modem, NULL);
	rig_until(rig.info.state == CHANNEL_READY);
	rig_idle(30);
}

static void a_slot_is_freed_only_once_it_is_saved(void **state)
{
	(void)state;
	start_ready(QUICK, "mend");
	rig.disk_fails = true;
	rig_control("receive text=m{n} count=3");
	rig_until(rig.offered >= 3);
	assert_int_equal(rig_commands("+CMGD"), 0);
	rig.disk_fails = false;
	rig_until(rig_state("slots_used") == 0);
	assert_int_equal(rig.messages, 3);
	assert_int_equal(rig.offered_last_copies, 0);
}

static void a_routed_pdu_is_kept_until_it_is_saved(void **state)
{
	(void)state;
	start_ready(QUICK "cnmi = 2,2,0,1,0", "mend");
	rig.disk_fails = true;
	rig_control("receive text=m{n} count=3");
	rig_until(rig.offered >= 5);
	rig_control("unplug");
	rig_until(rig.info.state == CHANNEL_ABSENT);
	rig.disk_fails = false;
	rig_until(rig.messages == 3);
	assert_int_equal(rig.offered_last_copies, 3);
}

static void what_is_not_saved_is_not_acknowledged(void **state)
{
	(void)state;
	start_ready(QUICK "cnmi = 2,2,0,1,0", "quirks csms_stuck_at_1=true");
	rig.disk_fails = true;
	rig_control("receive text=m{n} count=3");
	rig_until(rig.offered >= 2);
	assert_int_equal(rig_commands("+CNMA"), 0);
	rig.disk_fails = false;
	rig_until(rig_commands("+CNMA") == 3);
	assert_int_equal(rig.messages, 3);
	assert_int_equal(rig.offered_last_copies, 0);
}

static void only_incoming_pdus_are_offered(void **state)
{
	(void)state;
	rig_start("", "store status=2 pdu=\"" STORED_SUBMIT "\"", "store pdu=\"00FFFFFFFF\"",
	          "store pdu=\"" TYPE_0 "\"", "store pdu=\"00040C9144\"", NULL);
	rig_until(rig_state("slots_used") == 2);
	rig_idle(30);
	assert_int_equal(rig.offered, 2);
	assert_int_equal(rig.unreadable, 1);
}

static void a_store_that_cannot_be_listed_is_read_by_slot(void **state)
{
	(void)state;
	start_ready(NO_POLLS, "answer command=AT+CMGL reply=ERROR count=-1");
	rig_control("receive text=hello");
	rig_until(rig.messages == 1 && rig_state("slots_used") == 0);
}

static void a_fruitless_notice_brings_a_second_look(void **state)
{
	(void)state;
	start_ready(NO_POLLS, "quirks stale_count=true");
	rig_control("answer command=AT+CMGR reply=OK count=-1");
	rig_control("receive text=hello");
	rig_until(rig.messages == 1);
}

static void finding_one_message_does_not_end_the_search_for_another(void **state)
{
	(void)state;
	start_ready(NO_POLLS, "quirks stale_count=true");
	rig_control("answer command=AT+CMGR reply=OK count=-1");
	rig_control("store pdu=\"" TYPE_0 "\"");
	clock_sleep(250);
	rig_control("receive text=hello");
	rig_until(rig.messages == 2);
}

static void a_slot_that_was_filled_again_is_not_deleted_unread(void **state)
{
	(void)state;
	start_ready(NO_POLLS, "quirks delete_takes_all_parts=true");
	rig_control("set sm_slots=2");
	rig_control("receive text=x%0200d", 0);
	rig_control("receive text=m{n} count=2");
	rig_until(rig_state("waiting") == 0 && rig_state("slots_used") == 0);
	assert_int_equal(rig.messages, 4);
}

/* The listing is slow, so that rig_until returns between it and the deletion. */
static void start_deleting_together(const char *settings, const char *model)
{
	rig_start(settings, model, "quirks delete_takes_all_parts=true",
	          "answer command=AT+CMGL delay_ms=10", NULL);
	rig_until(rig.info.state == CHANNEL_READY);
}

static void bring_parts(int reference, int total, const char *order)
{
	rig_control("receive text=%0*d reference=%d order=[%s] sent_at=1700000000", 153 * total, 0,
	            reference, order);
}

static void bring_parts_one_by_one(int reference)
{
	static const char *const numbers[] = { "2", "1", "3", "4" };
	int expected = rig.messages;

	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		bring_parts(reference, COUNT_OF(numbers), numbers[i]);
		expected++;
		rig_until(rig.messages == expected || rig_state("slots_used") == 0);
		assert_int_equal(rig.messages, expected);
	}
	rig_until(rig_state("slots_used") == 0);
	assert_int_equal(rig.messages, expected);
}

static void a_part_that_comes_after_the_listing_is_not_deleted_with_the_first(void **state)
{
	(void)state;
	start_deleting_together(NO_POLLS, SIM600);
	bring_parts_one_by_one(1);
}

static void another_model_is_seen_to_delete_parts_together(void **state)
{
	(void)state;
	start_deleting_together(NO_POLLS, "set product=Other");
	bring_parts(1, 2, "1,2");
	rig_until(rig_commands("+CMGR") == 1);
	bring_parts_one_by_one(2);
}

static void kept_parts_give_way_to_new_messages(void **state)
{
	(void)state;
	start_deleting_together(NO_POLLS, SIM600 " sm_slots=3 me_slots=0");
	for (int reference = 1; reference <= 4; reference++)
		bring_parts(reference, 2, "1");
	bring_parts(5, 5, "3,2,1,4,5");
	rig_control("receive text=m{n} count=3");
	rig_until(rig.messages >= 12);
	rig_idle(30);
	assert_int_equal(rig_state("waiting"), 0);
	assert_int_equal(rig.messages, 12);
	assert_int_equal(rig.info.reception, RECEPTION_WORKS);
}

static void a_kept_part_is_saved_once_and_deleted_in_the_end(void **state)
{
	(void)state;
	start_deleting_together("check_interval = 10ms", SIM600);
	bring_parts(1, 3, "2,3");
	rig_until(rig.messages == 2 && rig_state("slots_used") == 0);
	assert_true(rig_commands("+CMGL") > 5);
	assert_int_equal(rig.info.reception, RECEPTION_WORKS);
}

static void other_modems_delete_a_lone_part_at_once(void **state)
{
	(void)state;
	start_ready(NO_POLLS, "set maker=SIMCOM_Ltd product=SIMCOM_SIM800L");
	bring_parts(1, 3, "1,2");
	rig_until(rig.messages == 2 && rig_state("slots_used") == 0);
}

static void without_receive_messages_stay_and_reports_come(void **state)
{
	(void)state;
	start_ready(QUICK "receive = no", "quirks no_ds1=true reports_with_messages=true");
	rig_control("receive text=hello");
	assert_int_equal(rig_send("+447700900001").outcome, SUBMIT_ACCEPTED);
	rig_until(rig.reports == 1 && rig_state("slots_used") == 1);
	assert_int_equal(rig.messages, 0);
}

static void cnmi_is_restored_after_a_missed_acknowledgement(void **state)
{
	(void)state;
	start_ready(NO_POLLS, "quirks csms_stuck_at_1=true notices_during_send=true");
	rig_control("set ack_ms=100 send_ms=400 report_ms=100");
	assert_int_equal(rig_send("+447700900001").outcome, SUBMIT_ACCEPTED);
	assert_int_equal(rig_send("+447700900002").outcome, SUBMIT_ACCEPTED);
	rig_control("set ack_ms=60000");
	rig_until(rig.departures == 1);
	rig_control("receive text=hello");
	rig_until(rig.messages == 1);
}

static void a_modem_that_takes_no_acknowledgement_stores_its_reports(void **state)
{
	(void)state;
	start_ready(QUICK, "quirks csms_stuck_at_1=true cds_ack_refused=true");
	rig_control("set ack_ms=1000");
	assert_int_equal(rig_send("+447700900001").outcome, SUBMIT_ACCEPTED);
	rig_until(rig.departures == 1);
	for (int i = 0; i < 3; i++)
		assert_int_equal(rig_send("+447700900001").outcome, SUBMIT_ACCEPTED);
	rig_until(rig_commands("+CMGD") >= 3 && rig_state("slots_used") == 0);
	assert_int_equal(rig.departures, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(a_slot_is_freed_only_once_it_is_saved, rig_stop),
		cmocka_unit_test_teardown(a_routed_pdu_is_kept_until_it_is_saved, rig_stop),
		cmocka_unit_test_teardown(what_is_not_saved_is_not_acknowledged, rig_stop),
		cmocka_unit_test_teardown(only_incoming_pdus_are_offered, rig_stop),
		cmocka_unit_test_teardown(a_store_that_cannot_be_listed_is_read_by_slot, rig_stop),
		cmocka_unit_test_teardown(a_fruitless_notice_brings_a_second_look, rig_stop),
		cmocka_unit_test_teardown(finding_one_message_does_not_end_the_search_for_another,
		                          rig_stop),
		cmocka_unit_test_teardown(a_slot_that_was_filled_again_is_not_deleted_unread,
		                          rig_stop),
		cmocka_unit_test_teardown(
			a_part_that_comes_after_the_listing_is_not_deleted_with_the_first,
			rig_stop),
		cmocka_unit_test_teardown(another_model_is_seen_to_delete_parts_together, rig_stop),
		cmocka_unit_test_teardown(kept_parts_give_way_to_new_messages, rig_stop),
		cmocka_unit_test_teardown(a_kept_part_is_saved_once_and_deleted_in_the_end,
		                          rig_stop),
		cmocka_unit_test_teardown(other_modems_delete_a_lone_part_at_once, rig_stop),
		cmocka_unit_test_teardown(without_receive_messages_stay_and_reports_come, rig_stop),
		cmocka_unit_test_teardown(cnmi_is_restored_after_a_missed_acknowledgement,
		                          rig_stop),
		cmocka_unit_test_teardown(a_modem_that_takes_no_acknowledgement_stores_its_reports,
		                          rig_stop),
	};

	process_init();
	return cmocka_run_group_tests(tests, NULL, NULL);
}

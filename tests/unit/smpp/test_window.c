#include "../sms_support.h"
#include "smpp/status.h"
#include "smpp/window.h"

static enum submit_outcome outcome;

static void may_go(void *owner, struct channel_part *const *parts, size_t count)
{
	(void)owner;
	for (size_t i = 0; i < count; i++)
		parts[i]->cleared = true;
}

static void finished(void *owner, struct channel_part *part, const struct submit_result *result)
{
	(void)owner, (void)part;
	outcome = result->outcome;
}

static enum submit_outcome throttle_at(struct smpp_window *window, msec now)
{
	struct channel_part part = { .to = { "+15555550123" } };
	struct smpp_pdu answer = { .command = SMPP_SUBMIT_SM | SMPP_RESPONSE,
		                   .status = SMPP_THROTTLED };
	struct buffer out = { 0 };

	smpp_window_queue(window, &part);
	smpp_window_write(window, &out, &answer.sequence);
	buffer_free(&out);
	assert_true(smpp_window_answer(window, &answer, now));
	return outcome;
}

static void throttling_long_ago_does_not_make_the_link_fail(void **state)
{
	static const struct smpp_config config = { .in_flight = 1, .send_timeout = MINUTE };
	static const struct channel_events events = { .may_go = may_go, .finished = finished };
	struct smpp_window window;

	(void)state;
	smpp_window_init(&window, &config, &events);
	assert_int_equal(throttle_at(&window, SECOND), SUBMIT_THROTTLED);
	assert_int_equal(throttle_at(&window, HOUR), SUBMIT_THROTTLED);
	assert_int_equal(throttle_at(&window, HOUR + 30 * SECOND), SUBMIT_THROTTLED);
	assert_int_equal(throttle_at(&window, HOUR + MINUTE), SUBMIT_NO_CREDIT);
	smpp_window_free(&window);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(throttling_long_ago_does_not_make_the_link_fail),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "../sms_support.h"
#include "smpp/pace.h"

enum {
	START = 5000000,
	MICROS_A_SECOND = 1000000,
	SECONDS = 4
};

/* The sender comes late by up to 3 ms, as waits do. */
static void no_second_exceeds_the_rate_and_little_is_lost(void **state)
{
	static const int rates[] = { 1, 7, 100, 3000 };
	static int64_t sent[SECONDS * 3000 + 1];

	(void)state;
	for (size_t i = 0; i < COUNT_OF(rates); i++) {
		struct smpp_pace pace = smpp_pace_new(1000, rates[i], START - MICROS_A_SECOND);
		int count = 0;

		for (int64_t now = START; now < START + SECONDS * MICROS_A_SECOND;
		     now = smpp_pace_opens_at(&pace) + count * 7919 % 3000) {
			int room = smpp_pace_room(&pace, 0, now);

			assert_true(room > 0);
			for (; room > 0; room--) {
				smpp_pace_spend(&pace, now);
				assert_true(count < rates[i] ||
				            now - sent[count - rates[i]] >= MICROS_A_SECOND);
				sent[count++] = now;
			}
			assert_int_equal(smpp_pace_room(&pace, 0, now), 0);
		}
		assert_true(count >= SECONDS * rates[i] * 98 / 100);
	}
}

static void throttling_pauses_and_the_window_grows_back(void **state)
{
	static const int steps_ms[][2] = {
		{ 0, 100 }, { 100, 100 }, { 900, 100 }, { 5000, 500 }, { 60000, 1000 }
	};
	struct smpp_pace pace = smpp_pace_new(10, 0, START);
	int64_t now = START;

	(void)state;
	assert_int_equal(smpp_pace_room(&pace, 3, now), 7);
	for (size_t i = 0; i < COUNT_OF(steps_ms); i++) {
		now = START + steps_ms[i][0] * 1000;
		smpp_pace_throttled(&pace, now);
		smpp_pace_throttled(&pace, now + 1);
		now += steps_ms[i][1] * 1000;
		assert_int_equal(smpp_pace_room(&pace, 0, now - 1), 0);
		assert_int_equal(smpp_pace_room(&pace, 0, now), 1);
	}
	for (int i = 0; i < 20; i++)
		smpp_pace_accepted(&pace);
	assert_int_equal(smpp_pace_room(&pace, 0, now), 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_second_exceeds_the_rate_and_little_is_lost),
		cmocka_unit_test(throttling_pauses_and_the_window_grows_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

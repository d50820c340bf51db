#include "smpp/pace.h"

#define NANOS_A_SECOND ((int64_t)1000000000)

enum {
	/* Waits are coarser than the gap at a high rate, so this much may be caught up. */
	CATCH_UP_NANOS = 10000000,
	/* Most centres count parts by the second, so the pauses stay short for that long. */
	SHORTEST_PAUSE = 100000,
	PAUSES_IN_WAIT = 10,
	LONGEST_PAUSE = 1000000
};

struct smpp_pace smpp_pace_new(int in_flight, int rate, int64_t now)
{
	/* The gap pays for catching up, so that no second holds more than `rate` parts. */
	return (struct smpp_pace){
		.most_in_flight = in_flight,
		.in_flight = in_flight,
		.gap_nanos = rate ? (NANOS_A_SECOND + CATCH_UP_NANOS) / rate + 1 : 0,
		.began = now,
	};
}

static int64_t nanos_at(const struct smpp_pace *pace, int64_t now)
{
	return (now - pace->began) * 1000;
}

static int64_t due_nanos(const struct smpp_pace *pace, int64_t now)
{
	return greatest(pace->due_nanos, nanos_at(pace, now) - CATCH_UP_NANOS);
}

int smpp_pace_room(const struct smpp_pace *pace, int waiting, int64_t now)
{
	int64_t room = greatest(pace->in_flight - waiting, 0);

	if (now < smpp_pace_opens_at(pace))
		return 0;
	if (pace->gap_nanos)
		room = least(room,
		             (nanos_at(pace, now) - due_nanos(pace, now)) / pace->gap_nanos + 1);
	return (int)room;
}

int64_t smpp_pace_opens_at(const struct smpp_pace *pace)
{
	return greatest(pace->paused_until, pace->began + (pace->due_nanos + 999) / 1000);
}

void smpp_pace_spend(struct smpp_pace *pace, int64_t now)
{
	if (pace->gap_nanos)
		pace->due_nanos = due_nanos(pace, now) + pace->gap_nanos;
}

void smpp_pace_accepted(struct smpp_pace *pace)
{
	pace->throttled_since = 0;
	pace->in_flight += pace->in_flight < pace->most_in_flight;
}

void smpp_pace_throttled(struct smpp_pace *pace, int64_t now)
{
	pace->in_flight = 1;
	/* The other parts of the same window say nothing new. */
	if (now < pace->paused_until)
		return;
	if (!pace->throttled_since)
		pace->throttled_since = now;

	int64_t pause = (now - pace->throttled_since) / PAUSES_IN_WAIT;
	pace->paused_until = now + least(greatest(pause, SHORTEST_PAUSE), LONGEST_PAUSE);
}

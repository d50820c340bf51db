/* How fast a link may write: its rate, and slowing down for a centre that throttles. No I/O. */
#pragma once

#include "base/clock.h"

/* Times are those of clock_micros. */
struct smpp_pace {
	int most_in_flight;
	int in_flight;     /* allowed now: 1 after throttling, and 1 more for each part taken */
	int64_t gap_nanos; /* between two parts; 0 for no limit */
	int64_t due_nanos; /* of the next part, counted from `began` */
	int64_t began;
	int64_t throttled_since; /* 0 once a part has been taken */
	int64_t paused_until;
};

struct smpp_pace smpp_pace_new(int in_flight, int rate, int64_t now);

/* How many more parts may go now, beside those that are `waiting` for an answer. */
int smpp_pace_room(const struct smpp_pace *pace, int waiting, int64_t now);
/* When time alone no longer holds the next part back. */
int64_t smpp_pace_opens_at(const struct smpp_pace *pace);

void smpp_pace_spend(struct smpp_pace *pace, int64_t now);
void smpp_pace_accepted(struct smpp_pace *pace);
void smpp_pace_throttled(struct smpp_pace *pace, int64_t now);

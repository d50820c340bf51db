#include "scheduler/breaker.h"

static const msec FIRST_PAUSE = 10 * SECOND;
static const msec LONGEST_PAUSE = 2 * MINUTE;

enum {
	POINTS_TO_TRIP = 30,
	POINTS_FOR_FAILURE = 10,
	POINTS_FOR_BAD_MESSAGE = 3 /* lists hold dead numbers, so it takes a longer run of these */
};

static void note_probe(struct breaker *breaker, const struct part_try *part, msec now)
{
	/* An urgent row's retries leave the probe to a message that may fare better. */
	if (now < breaker->next_probe || (part->urgent && !part->first_try))
		return;
	if (part->first_try)
		breaker->pause = least(breaker->pause * 2, LONGEST_PAUSE);
	breaker->next_probe = now + breaker->pause;
}

static void note_failure(struct breaker *breaker, const struct part_try *part, msec now)
{
	bool is_new = part->recipient != breaker->last_recipients[0] &&
	              part->recipient != breaker->last_recipients[1];
	bool is_certain = part->outcome == SUBMIT_NO_CREDIT;

	/* One recipient's trouble says little about the modem; but alarms may have only one. */
	if (!is_certain &&
	    (part->others_went || !(is_new || (part->urgent && part->outcome == SUBMIT_REFUSED))))
		return;
	breaker->last_recipients[1] = breaker->last_recipients[0];
	breaker->last_recipients[0] = part->recipient;
	breaker->points +=
		part->outcome == SUBMIT_PERMANENT ? POINTS_FOR_BAD_MESSAGE : POINTS_FOR_FAILURE;
	breaker->failing = is_certain || breaker->points >= POINTS_TO_TRIP;
	breaker->pause = FIRST_PAUSE;
	breaker->next_probe = now + FIRST_PAUSE;
}

void breaker_note(struct breaker *breaker, const struct part_try *part, msec now)
{
	if (part->outcome == SUBMIT_NOT_TRIED)
		return;
	if (part->outcome == SUBMIT_ACCEPTED) {
		*breaker = (struct breaker){ 0 };
		return;
	}
	if (breaker->failing)
		note_probe(breaker, part, now);
	else
		note_failure(breaker, part, now);
	breaker->paced = part->before_pdu || part->outcome == SUBMIT_IN_DOUBT ||
	                 part->outcome == SUBMIT_NO_CREDIT;
}

bool breaker_only_probes(const struct breaker *breaker, msec now)
{
	return breaker->failing && (breaker->paced || now < breaker->proven_until);
}

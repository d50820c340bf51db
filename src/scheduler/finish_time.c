#include "scheduler/finish_time.h"

enum {
	FEWEST_SENT = 3
};

/* After a longer silence it has stopped, and what came before says nothing of its pace. */
static const msec LONGEST_GAP = 5 * MINUTE;
static const msec HORIZON = 366 * DAY;

static double lesser(double a, double b)
{
	return a < b ? a : b;
}

static bool is_open(const struct finish_facts *facts, const struct tm *local)
{
	return !facts->window || window_is_open(facts->window, local);
}

static bool waits_for_next_minute(const struct finish_facts *facts)
{
	return facts->limits[SPAN_MINUTE] && (double)facts->left[SPAN_MINUTE] < facts->parts_each;
}

/* Whether a window or a limit explains that nothing leaves just now. */
static bool must_wait(const struct finish_facts *facts)
{
	struct tm local = clock_local(facts->wall);
	bool waits = !is_open(facts, &local);

	for (enum span span = 0; span < SPAN_COUNT; span++)
		waits |= facts->limits[span] && (double)facts->left[span] < facts->parts_each;
	return waits;
}

/* In parts a minute; 0 if that is not known. */
static double measure_pace(const struct finish_facts *facts)
{
	const msec *sent_at = facts->sent_at;
	size_t count = 0;

	while (count < facts->sent_count && sent_at[count] >= facts->resumed_at &&
	       (!count || sent_at[count - 1] - sent_at[count] <= LONGEST_GAP))
		count++;
	if (count < FEWEST_SENT || (!must_wait(facts) && facts->now - sent_at[0] > LONGEST_GAP))
		return 0;

	msec sending = greatest(sent_at[0] - sent_at[count - 1], 1);
	double gap = (double)sending / (double)(count - 1);
	/* A silence that is longer than usual slows the pace, unless it has a known end. */
	double silence = must_wait(facts) ? 0 : (double)(facts->now - sent_at[0]);
	double took = (double)sending + (silence > gap ? silence : gap);
	double pace = facts->parts_each * (double)count * MINUTE / took;

	return facts->limits[SPAN_MINUTE] ? lesser(pace, (double)facts->limits[SPAN_MINUTE]) : pace;
}

struct allowance {
	double left[SPAN_COUNT];
	msec hour_renewed_in;
	struct tm local;
};

/* Moves on to the minute that begins `elapsed` from now. */
static void advance(struct allowance *allowance, const struct finish_facts *facts, msec elapsed)
{
	struct tm before = allowance->local;
	bool renewed[SPAN_COUNT] = { [SPAN_HOUR] = elapsed >= allowance->hour_renewed_in };

	/* Asking the calendar once an hour is enough. */
	if (++allowance->local.tm_min == 60)
		allowance->local = clock_local(facts->wall + elapsed);
	renewed[SPAN_DAY] = allowance->local.tm_mday != before.tm_mday;
	renewed[SPAN_MONTH] = allowance->local.tm_mon != before.tm_mon;
	if (renewed[SPAN_HOUR])
		allowance->hour_renewed_in += HOUR;
	for (enum span span = SPAN_HOUR; span < SPAN_COUNT; span++)
		if (renewed[span])
			allowance->left[span] = (double)facts->limits[span];
}

/* An hour's allowance comes back an hour after it was first used. */
static msec hour_renewed_in(const struct finish_facts *facts)
{
	msec first = facts->now;

	for (size_t i = 0; i < facts->sent_count && facts->sent_at[i] > facts->now - HOUR; i++)
		first = facts->sent_at[i];
	return first + HOUR - facts->now;
}

static msec play_out(const struct finish_facts *facts, double pace)
{
	struct allowance allowance = { .hour_renewed_in = hour_renewed_in(facts),
		                       .local = clock_local(facts->wall) };
	double parts = (double)facts->waiting * facts->parts_each;

	for (enum span span = 0; span < SPAN_COUNT; span++)
		allowance.left[span] = (double)facts->left[span];
	for (msec elapsed = 0; elapsed < HORIZON; elapsed += MINUTE) {
		double sent = is_open(facts, &allowance.local) ? pace : 0;

		for (enum span span = SPAN_HOUR; span < SPAN_COUNT; span++)
			if (facts->limits[span])
				sent = lesser(sent, allowance.left[span]);
		if (sent >= parts)
			return elapsed + (msec)(parts / pace * MINUTE);
		parts -= sent;
		for (enum span span = SPAN_HOUR; span < SPAN_COUNT; span++)
			allowance.left[span] -= sent;
		advance(&allowance, facts, elapsed + MINUTE);
	}
	return NEVER;
}

/* `silence` is the time since the last message left. */
static msec time_left(const struct finish_facts *facts, double pace, msec silence)
{
	msec left = play_out(facts, pace);

	/* Under a limit for each minute it sends in bursts, and part of the wait for the next is
	 * over. */
	if (left != NEVER && waits_for_next_minute(facts))
		left = greatest(left - least(silence, MINUTE), SECOND);
	return left;
}

struct finish_time finish_time_estimate(const struct finish_facts *facts)
{
	double pace = measure_pace(facts);

	if (pace <= 0)
		return (struct finish_time){ .left = NEVER };
	return (struct finish_time){ pace / facts->parts_each,
		                     time_left(facts, pace, facts->now - facts->sent_at[0]) };
}

msec finish_time_at_pace(const struct finish_facts *facts, double per_minute, msec silence)
{
	double limit = (double)facts->limits[SPAN_MINUTE];
	double parts = (double)facts->waiting * facts->parts_each;
	double pace = per_minute * facts->parts_each;

	if (waits_for_next_minute(facts))
		pace = limit;
	else if (limit > 0 && parts > (double)facts->left[SPAN_MINUTE])
		pace = lesser(pace, limit);
	return pace > 0 ? time_left(facts, pace, silence) : NEVER;
}

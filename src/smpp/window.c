#include "smpp/window.h"

#include "base/memory.h"
#include "base/text.h"
#include "smpp/status.h"
#include "smpp/submit.h"

#include <assert.h>

/* Longer than a part waits for its retry, or a failing link for its probe. */
#define LONGEST_GAP_IN_RUN (3 * MINUTE)

static size_t flight_places(const struct smpp_window *window)
{
	return 2 * (size_t)window->config->in_flight;
}

void smpp_window_init(struct smpp_window *window, const struct smpp_config *config,
                      const struct channel_events *events)
{
	*window = (struct smpp_window){
		.config = config,
		.events = events,
		.pace = smpp_pace_new(config->in_flight, config->rate, clock_micros()),
		.queued = (struct channel_part **)memory_new((size_t)config->in_flight,
		                                             sizeof(struct channel_part *)),
	};
	window->flights = memory_new(flight_places(window), sizeof *window->flights);
}

void smpp_window_free(struct smpp_window *window)
{
	free((void *)window->queued);
	free(window->flights);
}

int smpp_window_room(const struct smpp_window *window)
{
	return smpp_pace_room(&window->pace, window->flying + (int)window->queued_count,
	                      clock_micros());
}

void smpp_window_queue(struct smpp_window *window, struct channel_part *part)
{
	assert(window->flying + (int)window->queued_count < window->config->in_flight);
	window->queued[window->queued_count++] = part;
	smpp_pace_spend(&window->pace, clock_micros());
}

static void finish(struct smpp_window *window, struct channel_part *part,
                   struct submit_result *result)
{
	result->reference = -1;
	window->finished++;
	window->events->finished(window->events->owner, part, result);
}

static void finish_as(struct smpp_window *window, struct channel_part *part,
                      enum submit_outcome outcome, const char *reason)
{
	struct submit_result result = { .outcome = outcome };

	fault_format(&result.why, "%s", reason);
	finish(window, part, &result);
}

uint32_t smpp_next_sequence(uint32_t *sequence)
{
	*sequence = *sequence % INT32_MAX + 1;
	return *sequence;
}

static void add_flight(struct smpp_window *window, struct smpp_flight flight)
{
	if (window->end == flight_places(window)) {
		size_t kept = 0;

		for (size_t i = window->first; i < window->end; i++)
			if (window->flights[i].part)
				window->flights[kept++] = window->flights[i];
		window->first = 0;
		window->end = kept;
	}
	window->flights[window->end++] = flight;
	window->flying++;
}

static struct channel_part *take_flight(struct smpp_window *window, size_t place)
{
	struct channel_part *part = window->flights[place].part;

	window->flights[place].part = NULL;
	window->flying--;
	while (window->first < window->end && !window->flights[window->first].part)
		window->first++;
	return part;
}

void smpp_window_write(struct smpp_window *window, struct buffer *out, uint32_t *sequence)
{
	size_t count = window->queued_count;
	struct fault why;

	window->events->may_go(window->events->owner, window->queued, count);
	window->queued_count = 0;

	msec deadline = clock_now() + window->config->send_timeout;
	for (size_t i = 0; i < count; i++) {
		struct channel_part *part = window->queued[i];

		if (!part->cleared) {
			finish_as(window, part, SUBMIT_NOT_TRIED, "it was held back");
		} else if (!smpp_submit_check(part, &why)) {
			finish_as(window, part, SUBMIT_PERMANENT, why.text);
		} else {
			size_t start = smpp_begin_pdu(out, SMPP_SUBMIT_SM, SMPP_OK,
			                              smpp_next_sequence(sequence));

			smpp_put_submit(out, window->config, part);
			smpp_end_pdu(out, start);
			add_flight(window, (struct smpp_flight){ part, *sequence, deadline });
		}
	}
}

void smpp_window_return(struct smpp_window *window, const char *reason)
{
	size_t count = window->queued_count;

	window->queued_count = 0;
	for (size_t i = 0; i < count; i++)
		finish_as(window, window->queued[i], SUBMIT_NOT_TRIED, reason);
}

/*
 * A centre that puts off every part for long is as good as closed, and the owner must know. But a
 * full queue may be one phone's, so a part that meets it again says nothing about the centre.
 */
static void note_put_off(struct smpp_window *window, const struct channel_part *part,
                         uint32_t status, msec now, struct submit_result *result)
{
	if (!window->put_off_since || now - window->put_off_last > LONGEST_GAP_IN_RUN) {
		window->put_off_since = now;
		window->put_off_first = part->to;
	}
	window->put_off_last = now;
	if (status == SMPP_QUEUE_FULL && part->was_throttled)
		return;
	smpp_pace_throttled(&window->pace, clock_micros());
	if (now - window->put_off_since >= window->config->send_timeout &&
	    (status == SMPP_THROTTLED || !text_equal(window->put_off_first.text, part->to.text))) {
		result->outcome = SUBMIT_NO_CREDIT;
		fault_prefix(&result->why, "no part has been taken for a long time");
	}
}

bool smpp_window_answer(struct smpp_window *window, const struct smpp_pdu *answer, msec now)
{
	size_t place = window->first;

	while (place < window->end && (!window->flights[place].part ||
	                               window->flights[place].sequence != answer->sequence))
		place++;
	if (place == window->end)
		return false;

	struct channel_part *part = take_flight(window, place);
	struct submit_result result = { .outcome = SUBMIT_ACCEPTED };

	if (answer->status != SMPP_OK) {
		smpp_judge_refusal(window->config, part, answer->status, &result);
	} else if (answer->command == SMPP_RESPONSE) {
		result.outcome = SUBMIT_IN_DOUBT;
		fault_format(&result.why,
		             "the centre answered with a generic_nack without an error");
	} else {
		smpp_copy_word(result.id, sizeof result.id, answer->body);
		smpp_pace_accepted(&window->pace);
	}
	if (result.outcome == SUBMIT_THROTTLED)
		note_put_off(window, part, answer->status, now, &result);
	else
		window->put_off_since = 0;
	finish(window, part, &result);
	return true;
}

msec smpp_window_deadline(const struct smpp_window *window)
{
	return window->flying ? window->flights[window->first].deadline : NEVER;
}

void smpp_window_give_up(struct smpp_window *window, msec until, const char *reason)
{
	while (window->flying && smpp_window_deadline(window) <= until)
		finish_as(window, take_flight(window, window->first), SUBMIT_IN_DOUBT, reason);
}

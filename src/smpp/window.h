/* A link's parts, from the owner's `submit` until their `finished`. No I/O. */
#pragma once

#include "channel/channel.h"
#include "smpp/pace.h"
#include "smpp/pdu.h"

struct smpp_flight {
	struct channel_part *part; /* NULL once it has finished */
	uint32_t sequence;
	msec deadline;
};

struct smpp_window {
	const struct smpp_config *config;
	const struct channel_events *events;
	struct smpp_pace pace;
	struct channel_part **queued; /* not yet written */
	size_t queued_count;
	struct smpp_flight *flights; /* written, in that order, from `first` to before `end` */
	size_t first, end;
	int flying;
	int64_t finished; /* counts all parts */

	/* The run of parts that the centre has put off without taking any. */
	msec put_off_since; /* 0 if there is none */
	msec put_off_last;
	struct sms_number put_off_first;
};

void smpp_window_init(struct smpp_window *window, const struct smpp_config *config,
                      const struct channel_events *events);
/* Only when it holds no part. */
void smpp_window_free(struct smpp_window *window);

int smpp_window_room(const struct smpp_window *window);
void smpp_window_queue(struct smpp_window *window, struct channel_part *part);

/* Has the owner record the queued parts, and then adds them to `out`. `sequence` is the last used.
 */
void smpp_window_write(struct smpp_window *window, struct buffer *out, uint32_t *sequence);
/* Finishes the queued parts as not tried. */
void smpp_window_return(struct smpp_window *window, const char *reason);

/* Takes a submit_sm_resp or a generic_nack. False if no part waits for it. */
bool smpp_window_answer(struct smpp_window *window, const struct smpp_pdu *answer, msec now);

/* Of the oldest part in flight; NEVER if there is none. */
msec smpp_window_deadline(const struct smpp_window *window);
/* Finishes as in doubt the parts in flight whose deadline is not after `until`. */
void smpp_window_give_up(struct smpp_window *window, msec until, const char *reason);

uint32_t smpp_next_sequence(uint32_t *sequence);

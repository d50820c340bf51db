/* A worker's side of the scheduler: the slot of its modem or link. */
#pragma once

#include "channel/channel.h"
#include "scheduler/job.h"
#include "scheduler/meter.h"
#include "scheduler/scheduler.h"

struct channel_slot;

/* `wake` is called, with the scheduler's lock held, when there may be work. */
struct channel_slot *channel_slot_open(struct scheduler *scheduler,
                                       const struct modem_config *modem,
                                       struct channel_traits traits, bool paused,
                                       void (*wake)(void *worker), void *worker);
/* From now on the slot gets only the rest of messages that it began, and those only until `by`. */
void channel_slot_retire(struct channel_slot *slot, struct deadline by);
/* Whether it has a part in flight, or could take one. */
bool channel_slot_has_work(struct channel_slot *slot);
void channel_slot_close(struct channel_slot *slot);

void channel_slot_note_info(struct channel_slot *slot, const struct channel_info *info);
/* `sim` 0 means that it is not known, so nothing is sent. */
void channel_slot_note_sim(struct channel_slot *slot, int64_t sim, const struct meter *meter);
void channel_slot_note_report(struct channel_slot *slot);
/* Counts parts, and tells the feeders. */
void channel_slot_note_received(struct channel_slot *slot, size_t parts);
/* The database that this modem's messages go to. */
void channel_slot_inbox(struct channel_slot *slot, char database[static NAME_SIZE]);

/* One part to try. The job's content stays as it is until the assignment ends. */
struct assignment {
	struct source *source;
	const char *database;
	struct job *job;
	struct message_progress progress;
	struct sms_number to; /* as this channel is to dial it */
	bool start_over;
	int parts_to_go; /* of its message */
	int max_parts;
	msec began;
	int recipient_limit; /* 0 unless the message must first be charged against it */
	msec recipient_period;
	bool journalled; /* the journal knows that this part is going */
};

/* If there is nothing to do, `*idle_until` says when to ask again if no wake comes. */
bool channel_slot_take(struct channel_slot *slot, struct assignment *assignment,
                       struct deadline *idle_until);
/* The last look before the part is written. */
bool channel_slot_may_go(struct channel_slot *slot, const struct assignment *assignment);

/* Each of these ends an assignment. */
void channel_slot_finish(struct channel_slot *slot, const struct assignment *assignment,
                         const struct submit_result *result);
void channel_slot_refuse(struct channel_slot *slot, const struct assignment *assignment,
                         const struct row_error *error);
/* The job is out of date. Its row is still `sending`, so the feeder will look at it afresh. */
void channel_slot_drop(struct channel_slot *slot, const struct assignment *assignment);

/* Logs the messages that were sent since the last call. */
void channel_slot_log_sent(struct channel_slot *slot);

/* A claimed row, from its claim until its last part has been tried. */
#pragma once

#include "channel/channel.h"
#include "journal/outgoing.h"
#include "scheduler/routes.h"
#include "store/outbox.h"

enum job_state {
	JOB_HELD_BACK, /* behind another message to its recipient */
	JOB_WAITING,   /* for its retry */
	JOB_READY,
	JOB_WORKING
};

/* A node holds tens of thousands of these, so the fields are in an order that leaves no gaps. */
struct job {
	/* Of its message_identity; the rest of that is in `texts`. */
	uint64_t fingerprint;
	uint64_t content;
	msec created_at;
	struct sms_number to;
	bool known_by_content;

	bool too_long; /* the body was not read */
	bool binary;
	bool want_report;
	bool flash;
	bool as_ucs2;
	uint8_t message_class;
	struct sms_ports ports;
	uint32_t length; /* of the body */
	struct sms_plan plan;
	msec validity;   /* 0 for the time until `expires_at` */
	msec expires_at; /* this and the other times are on the monotonic clock */
	msec not_after;  /* when its hours are over, and it goes back if no part has left */
	int priority;

	unsigned listed_in; /* the last row check in which its row was still ours */
	struct message_progress progress;
	msec not_before;
	msec stranded_since;
	msec throttled_since; /* 0 unless its next part has been throttled */
	int64_t failed_sim;   /* where its last try failed */
	bool doubted;
	bool start_over;
	bool withdrawn; /* the row is no longer ours, though a modem still has the job */

	/* The queue's. */
	bool fenced; /* another node has an earlier message for this recipient */
	enum job_state state;
	msec ready_since;
	struct line *line;
	struct job *earlier;
	struct job *later;
	struct job *same_bucket;
	int lane;

	char texts[]; /* the row's key and its other texts, each with its NUL */
};

/* Whether a row can be sent. */
struct judgement {
	enum row_status status; /* ROW_SENDING if it can; ROW_QUEUED if its campaign is stopped */
	struct row_error error;
	struct sms_number to;
	struct routes routes;
	int lane;
	bool born_expired;
};

/* Looks at all but the text. `known_routes` names the routes that other nodes have. */
void job_judge_row(const struct outbox_row *row, const struct config *config,
                   const char *known_routes, struct judgement *judgement);

/* `row` is whole. */
struct job *job_new(const struct outbox_row *row, const struct config *config,
                    const struct judgement *judgement);
void job_free(struct job *job);

static inline const char *job_key(const struct job *job)
{
	return job->texts;
}

const char *job_token(const struct job *job);
/* NULL for any. */
const char *job_route(const struct job *job);
struct row_claim job_claim(const struct job *job);
/* Its texts are the job's. */
struct message_identity job_identity(const struct job *job);

/* Plans the parts, or gives `judgement` the reason why not. Call once `progress` is known. */
void job_judge_body(struct job *job, const struct config *config, struct judgement *judgement);

/* Plans the parts anew for a channel's style. Only while none has left. */
void job_restyle(struct job *job, struct sms_style style);
/* How many parts its next try carries. */
int job_span(const struct job *job);

/* A part, with the memory that it points to. Start from `{ 0 }`, and free `whole` at the end. */
struct cut_part {
	struct channel_part part;
	struct sms_user_data data;
	struct buffer whole;
};

/* The next part, by `progress`. */
void job_part(const struct job *job, const struct message_progress *progress, struct cut_part *cut);

/* The longest body that could fit, in bytes. */
size_t job_body_limit(const struct config *config);

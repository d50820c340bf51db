#include "scheduler/job.h"

#include "store/messages.h"

#include <inttypes.h>
#include <string.h>

/* The time in which a campaign was paused does not count towards max_age. */
static msec expiry_of(const struct outbox_row *row, const struct config *config)
{
	msec waits_since = row->campaign_state == CAMPAIGN_PAUSED
	                           ? row->now
	                           : greatest(row->due_at, row->resumed_at);

	return row->expires_at != NEVER ? row->expires_at : waits_since + config->sending.max_age;
}

static bool judge_route(const struct outbox_row *row, const struct config *config,
                        const char *known_routes, struct judgement *judgement)
{
	struct row_error *error = &judgement->error;
	const struct db_value *typed = &row->recipient;
	struct fault why;

	if (!number_parse(typed->bytes ? typed->bytes : "", typed->length, &judgement->to, &why)) {
		judgement->to.text[0] = '\0';
		return row_error_set(error, "bad_recipient", "%s", why.text);
	}
	if (!routes_allow(config, &judgement->to))
		return row_error_set(error, "not_allowed",
		                     "the recipient begins with none of allowed_prefixes");
	judgement->lane = routes_choose(judgement->routes, row->route, &judgement->to);
	if (row->route && judgement->lane == routes_elsewhere(config) &&
	    !routes_named(known_routes, row->route)) {
		if (config_route_is_closed(config, judgement->routes.database, row->route))
			return row_error_set(error, "route_not_allowed",
			                     "this database may not use that modem or group");
		/* In someone else's table, a route that we do not know may be another program's. */
		if (!row->foreign)
			return row_error_set(error, "bad_route",
			                     "no node has a modem or group of that name");
	}
	if (row->content && row->content->refusal.code[0]) {
		*error = row->content->refusal;
		return false;
	}
	if (row->bad_time)
		return row_error_set(error, "bad_time",
		                     "send_at, expires_at or created_at is not a time; write it as "
		                     "2030-12-31 23:59:00, or leave it NULL");
	return true;
}

/* Time zones differ by whole quarters of an hour, and such a row is read within moments. */
static bool is_zone_offset(msec age)
{
	return age >= HOUR && age <= 26 * HOUR && age % (15 * MINUTE) < 3 * SECOND;
}

static void explain_expiry(const struct outbox_row *row, struct judgement *judgement)
{
	const char *why = row->expires_at != NEVER ? "expires_at passed before it could be sent"
	                                           : "it waited longer than max_age";

	judgement->born_expired = !row->timeless && row->due_at == row->created_at &&
	                          (row->expires_at <= row->created_at ||
	                           (row->expires_at < row->now - MINUTE &&
	                            is_zone_offset(row->now - row->created_at)));
	if (judgement->born_expired)
		why = "expires_at had passed before the row was inserted; most likely the "
		      "application writes times in another zone than its database session has";
	else if (row->campaign_state == CAMPAIGN_PAUSED)
		why = "expires_at passed while its campaign was paused";
	else if (row->expires_at == NEVER && row->now - row->due_at > 3650 * DAY)
		why = "it is older than max_age, because created_at is over ten years ago; most "
		      "likely the application wrote a zero time there";
	row_error_set(&judgement->error, "expired", "%s", why);
}

void job_judge_row(const struct outbox_row *row, const struct config *config,
                   const char *known_routes, struct judgement *judgement)
{
	judgement->routes = routes_of(config, row->database);
	judgement->lane = routes_elsewhere(config);
	judgement->status = ROW_SENDING;
	judgement->born_expired = false;
	if (!judge_route(row, config, known_routes, judgement)) {
		judgement->status = ROW_FAILED;
	} else if (row->now >= expiry_of(row, config)) {
		judgement->status = ROW_EXPIRED;
		explain_expiry(row, judgement);
	}
	if (row->campaign_state == CAMPAIGN_CANCELLED ||
	    (row->campaign_state == CAMPAIGN_PAUSED && judgement->status == ROW_SENDING))
		judgement->status = ROW_QUEUED;
}

/* The order of a job's texts. The body is last, because it may hold a NUL. */
enum job_text {
	JOB_KEY,
	JOB_TOKEN,
	JOB_ROUTE,
	JOB_SENDER,
	JOB_CAMPAIGN,
	JOB_CREATED_BY,
	JOB_BODY
};

static const char *text_of(const struct job *job, enum job_text wanted)
{
	const char *text = job->texts;

	for (enum job_text each = JOB_KEY; each < wanted; each++)
		text += strlen(text) + 1;
	return text;
}

static const char *text_if_any(const struct job *job, enum job_text wanted)
{
	const char *text = text_of(job, wanted);

	return *text ? text : NULL;
}

static struct job *job_with_texts(const struct outbox_row *row)
{
	const struct buffer *body = &row->content->bytes;
	const char *const texts[JOB_BODY] = { row->claim.key.text, row->claim.token,
		                              row->route,          row->content->sender,
		                              row->campaign,       row->created_by };
	size_t length = body->overflowed ? 0 : body->length;
	size_t starts[JOB_BODY + 1] = { 0 };

	for (size_t i = 0; i < JOB_BODY; i++)
		starts[i + 1] = starts[i] + (texts[i] ? strlen(texts[i]) : 0) + 1;

	struct job *job = memory_new(1, sizeof *job + starts[JOB_BODY] + length + 1);

	for (size_t i = 0; i < JOB_BODY; i++)
		if (texts[i])
			memcpy(job->texts + starts[i], texts[i], starts[i + 1] - starts[i]);
	if (length)
		memcpy(job->texts + starts[JOB_BODY], body->bytes, length);
	job->length = (uint32_t)length;
	job->too_long = body->overflowed;
	return job;
}

struct job *job_new(const struct outbox_row *row, const struct config *config,
                    const struct judgement *judgement)
{
	const struct row_content *content = row->content;
	struct job *job = job_with_texts(row);

	job->fingerprint = outbox_fingerprint(row);
	job->known_by_content = row->foreign && !row->timeless;
	job->content = text_hash(row->recipient.bytes, row->recipient.length) ^
	               text_hash(content->bytes.bytes, content->bytes.length);
	if (job->known_by_content)
		job->content += (uint64_t)row->created_at;
	job->created_at = row->created_at;
	job->to = judgement->to;
	job->priority = row->priority;
	job->binary = content->binary;
	job->ports = content->ports;
	job->want_report = content->want_report;
	job->flash = content->flash;
	job->message_class = content->message_class;
	job->as_ucs2 = content->as_ucs2;
	job->validity = content->validity;
	job->not_after = content->hours_left ? clock_now() + content->hours_left : NEVER;
	job->expires_at = clock_now() + (expiry_of(row, config) - row->now);
	return job;
}

void job_free(struct job *job)
{
	free(job);
}

const char *job_token(const struct job *job)
{
	return text_of(job, JOB_TOKEN);
}

const char *job_route(const struct job *job)
{
	return text_if_any(job, JOB_ROUTE);
}

struct row_claim job_claim(const struct job *job)
{
	struct row_claim claim = { 0 };

	TEXT_COPY(claim.key.text, job_key(job));
	TEXT_COPY(claim.token, job_token(job));
	return claim;
}

struct message_identity job_identity(const struct job *job)
{
	return (struct message_identity){ job_claim(job),
		                          job->fingerprint,
		                          job->to,
		                          job->content,
		                          job->known_by_content,
		                          job->created_at,
		                          .campaign = (char *)text_if_any(job, JOB_CAMPAIGN),
		                          .created_by = (char *)text_if_any(job, JOB_CREATED_BY) };
}

static struct sms_content content_of(const struct job *job)
{
	return (struct sms_content){
		text_of(job, JOB_BODY), job->length,  job->binary,        job->ports,
		job->progress.language, job->as_ucs2, job->progress.style
	};
}

static bool plan_parts(struct job *job, const struct config *config, struct judgement *judgement)
{
	struct row_error *error = &judgement->error;
	int max_parts = config->sending.max_parts;
	struct sms_content content = content_of(job);

	if (job->too_long)
		return row_error_set(error, "too_long",
		                     "the body needs more than the %d parts of max_parts",
		                     max_parts);
	if (!message_plan_body(&content, max_parts, &job->plan, error))
		return false;
	if (!routes_fit_limits(judgement->routes, judgement->lane, (int)job->plan.parts))
		return row_error_set(
			error, "too_long",
			"the body needs %u parts, more than its modems may send in a day",
			job->plan.parts);
	return true;
}

void job_judge_body(struct job *job, const struct config *config, struct judgement *judgement)
{
	/* A message that has begun must be cut as it was then. */
	if (!job->progress.parts_done) {
		job->progress.language = (sms_language)config->sending.language;
		job->progress.style = (struct sms_style){ 0 };
	}
	if (judgement->status == ROW_SENDING && !plan_parts(job, config, judgement))
		judgement->status = ROW_FAILED;
}

void job_restyle(struct job *job, struct sms_style style)
{
	struct fault why;

	/* The codes that carry a class have none for Latin-1. */
	if (style.alphabet == SMS_ALPHABET_LATIN1 && (job->flash || job->message_class))
		style.alphabet = SMS_ALPHABET_GSM;
	if (style.alphabet == job->progress.style.alphabet &&
	    style.joining == job->progress.style.joining)
		return;

	struct sms_content content = content_of(job);

	content.style = style;
	if (sms_plan(&content, &job->plan, &why))
		job->progress.style = style;
}

int job_span(const struct job *job)
{
	return job->progress.style.joining == SMS_JOIN_BY_CENTRE ? (int)job->plan.parts : 1;
}

void job_part(const struct job *job, const struct message_progress *progress, struct cut_part *cut)
{
	struct sms_content content = content_of(job);
	msec time_left = greatest(job->expires_at - clock_now(), 1);
	struct channel_part *part = &cut->part;

	*part = (struct channel_part){ job->to,
		                       text_if_any(job, JOB_SENDER),
		                       .want_report = job->want_report,
		                       .flash = job->flash,
		                       .message_class = job->message_class,
		                       .validity = job->validity ? job->validity : time_left,
		                       .was_throttled = job->throttled_since != 0,
		                       .piece = { .total = 1, .number = 1 } };
	if (job_span(job) > 1) {
		buffer_clear(&cut->whole);
		sms_cut_whole(&content, &job->plan, &cut->data, &cut->whole);
		part->body = sms_body_of(&cut->data);
		part->body.payload = (const uint8_t *)cut->whole.bytes;
		part->body.payload_length = cut->whole.length;
		return;
	}
	sms_cut(&content, &job->plan, (unsigned)progress->parts_done, progress->reference,
	        &cut->data);
	part->body = sms_body_of(&cut->data);
	part->piece = (struct sms_piece){ progress->reference, (uint8_t)job->plan.parts,
		                          (uint8_t)(progress->parts_done + 1) };
}

size_t job_body_limit(const struct config *config)
{
	enum {
		LONGEST_CHARACTER = 3 /* in UTF-8, of those that take one septet */
	};

	return (size_t)config->sending.max_parts * SMS_MAX_SEPTETS * LONGEST_CHARACTER;
}

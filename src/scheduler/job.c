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

static struct message_identity identity_of(const struct outbox_row *row,
                                           const struct judgement *judgement)
{
	const struct buffer *body = &row->content->bytes;
	struct message_identity identity = { row->claim,
		                             outbox_fingerprint(row),
		                             judgement->to,
		                             .content = text_hash(row->recipient.bytes,
		                                                  row->recipient.length) ^
		                                        text_hash(body->bytes, body->length),
		                             .created_at = row->created_at,
		                             .known_by_content = row->foreign && !row->timeless };

	identity.campaign = row->campaign ? text_new(row->campaign) : NULL;
	identity.created_by = row->created_by ? text_new(row->created_by) : NULL;
	if (identity.known_by_content)
		identity.content += (uint64_t)row->created_at;
	return identity;
}

struct job *job_new(const struct outbox_row *row, const struct config *config,
                    const struct judgement *judgement)
{
	const struct row_content *content = row->content;
	struct job *job = memory_new(1, sizeof *job);

	job->identity = identity_of(row, judgement);
	job->priority = row->priority;
	job->route = row->route ? text_new(row->route) : NULL;
	job->length = content->bytes.overflowed ? 0 : content->bytes.length;
	job->body =
		content->bytes.overflowed ? NULL : memory_copy(content->bytes.bytes, job->length);
	job->sender = content->sender[0] ? text_new(content->sender) : NULL;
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
	if (!job)
		return;
	free(job->identity.campaign);
	free(job->identity.created_by);
	free(job->route);
	free(job->sender);
	free(job->body);
	free(job);
}

const char *job_key(const struct job *job)
{
	return job->identity.claim.key.text;
}

struct row_claim job_claim(const struct job *job)
{
	return job->identity.claim;
}

struct message_identity job_identity(const struct job *job)
{
	return job->identity;
}

static struct sms_content content_of(const struct job *job)
{
	return (struct sms_content){
		job->body,    job->length,        job->binary, job->ports, job->progress.language,
		job->as_ucs2, job->progress.style
	};
}

static bool plan_parts(struct job *job, const struct config *config, struct judgement *judgement)
{
	struct row_error *error = &judgement->error;
	int max_parts = config->sending.max_parts;
	struct sms_content content = content_of(job);

	if (!job->body)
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
	struct sms_content content = content_of(job);
	struct fault why;

	/* The codes that carry a class have none for Latin-1. */
	if (style.alphabet == SMS_ALPHABET_LATIN1 && (job->flash || job->message_class))
		style.alphabet = SMS_ALPHABET_GSM;
	if (style.alphabet == content.style.alphabet && style.joining == content.style.joining)
		return;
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

	*part = (struct channel_part){ job->identity.to,
		                       job->sender,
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

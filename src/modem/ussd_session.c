/* One USSD request and its reply (TS 27.007 7.15). */
#include "base/text.h"
#include "modem/modem.h"
#include "sms/ussd.h"

#include <string.h>

enum {
	LONGEST_CODE = 160,
	REPLY_TIMEOUTS = 3 /* command time-outs */
};

/* <m> */
enum {
	NOTHING_YET = -1,
	WANTS_MORE = 1,
	ENDED_BY_NETWORK = 2,
	NOT_SUPPORTED = 4
};

/* The text is all between the outer quotes, or else up to the last comma. NULL if there is none. */
static const char *text_in(const char *line, size_t line_length, size_t *length, int *scheme)
{
	const char *end = line + line_length;
	const char *start = memchr(line, ',', line_length);

	if (!start)
		return NULL;
	start += 1 + strspn(start + 1, " ");

	bool quoted = *start == '"';
	const char *stop = end;
	start += quoted;
	while (stop > start && *stop != (quoted ? '"' : ','))
		stop--;
	*scheme = *stop == '"' || *stop == ',' ? at_number(stop + quoted, 1) : -1;
	if (quoted ? *stop != '"' : *scheme < 0)
		stop = end;
	*length = (size_t)(stop - start);
	return *length ? start : NULL;
}

void ussd_hear(struct ussd_session *session, const struct at_token *token)
{
	size_t length = 0;
	int scheme = 0;

	if (!session->open || session->line.length || !at_named(token->text, "+CUSD"))
		return;
	session->status = at_number(token->text, 0);
	if (text_in(token->text, token->length, &length, &scheme))
		buffer_add(&session->line, token->text, token->length);
}

static bool request(struct modem *modem, const char *code, bool packed, struct at_reply *reply)
{
	struct buffer command = { 0 };

	buffer_add_text(&command, "AT+CUSD=1,\"");
	if (packed)
		ussd_pack(code, &command);
	else
		buffer_add_text(&command, code);
	buffer_add_text(&command, "\",15");

	struct at_request asking = { .command = buffer_text(&command),
		                     .essential = true,
		                     .timeout = REPLY_TIMEOUTS * modem->at.timeout };
	at_run(&modem->at, &asking, reply);
	buffer_free(&command);
	return reply->status == AT_DONE || modem->ussd.line.length;
}

static void await_reply(struct modem *modem)
{
	const struct ussd_session *session = &modem->ussd;
	struct deadline by = deadline_after(REPLY_TIMEOUTS * modem->at.timeout);

	while (!session->line.length && !deadline_passed(by) && modem->running &&
	       at_usable(&modem->at)) {
		/* A bare "+CUSD: 2" may be the end of the session before. */
		if (session->status == ENDED_BY_NETWORK)
			by = deadline_sooner(by, deadline_after(modem->at.timeout / 2));
		else if (session->status != NOTHING_YET)
			return;
		modem_work(modem, false, by);
	}
}

static bool read_reply(const struct ussd_session *session, bool packed, struct buffer *reply,
                       struct fault *why)
{
	size_t length = 0;
	int scheme = -1;
	const char *text =
		text_in(buffer_text(&session->line), session->line.length, &length, &scheme);

	if (text) {
		ussd_decode(text, length, scheme, packed, reply);
		return true;
	}
	if (session->status == NOT_SUPPORTED)
		return fault_set(why, "the network does not support this USSD request");
	if (session->status == ENDED_BY_NETWORK || session->status == 0)
		return fault_set(why, "the network ended the USSD session without a reply");
	return fault_set(why, "no USSD reply came in time");
}

static bool converse(struct modem *modem, const char *code, struct buffer *reply, struct fault *why)
{
	bool automatic = modem->config->ussd_form == USSD_AUTO;
	bool packed = automatic ? (modem->profile->quirks & QUIRK_PACKED_USSD) != 0
	                        : modem->config->ussd_form == USSD_PACKED;
	struct at_reply result;
	bool taken = request(modem, code, packed, &result);

	if (!taken && result.status == AT_REFUSED && automatic) {
		packed = !packed;
		taken = request(modem, code, packed, &result);
	}
	if (!taken && result.status == AT_UNANSWERED)
		return fault_set(why, "the modem did not answer the USSD request");
	if (!taken) {
		at_error_describe(result.error, modem->profile, why);
		return fault_within(why, "the modem refuses the USSD request");
	}
	await_reply(modem);
	if (modem->running &&
	    (modem->ussd.status == WANTS_MORE || modem->ussd.status == NOTHING_YET))
		at_tell(&modem->at, "AT+CUSD=2");
	return read_reply(&modem->ussd, packed, reply, why);
}

bool ussd_run(struct modem *modem, const char *code, struct buffer *reply, struct fault *why)
{
	size_t length = strspn(code, AT_DIGITS "*#+");

	if (!length || length > LONGEST_CODE || code[length])
		return fault_set(why, "a USSD code is up to %d digits, *, # and +, such as *100#",
		                 LONGEST_CODE);
	modem_settle(modem);
	modem_review(modem);
	if (modem->info.state != CHANNEL_READY)
		return fault_set(why, "the modem is not ready: %s", modem->info.reason.text);
	modem->ussd.open = true;
	modem->ussd.status = NOTHING_YET;

	bool answered = converse(modem, code, reply, why);
	modem->ussd.open = false;
	buffer_clear(&modem->ussd.line);
	modem_review(modem);
	return answered;
}

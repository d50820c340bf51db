/*
 * USSD requests, menus and replies (TS 27.007 7.15).
 *
 * A request can top up or move credit, so it is made again only if the modem refused it outright.
 * Between requests the modem goes back to its plain character set and to its other work.
 */
#include "base/text.h"
#include "modem/modem.h"

#include <stdio.h>
#include <string.h>

enum {
	REPLY_TIMEOUTS = 3, /* command time-outs */
	WANTED_SHARE = 4,   /* of one, for a scheduled request while messages wait */
	IDLE_TIMEOUTS = 18  /* for which a menu stays open, and a late reply is kept */
};

/* <m> */
enum {
	NOTHING_YET = -1,
	WANTS_MORE = 1,
	ENDED_BY_NETWORK = 2,
	NOT_SUPPORTED = 4,
	NETWORK_TIME_OUT = 5
};

/*
 * Many modems pass on other scripts only in a wide character set. Under that, some want the request
 * plain and others in hex. Plain goes first: as bad hex it is refused, while hex may be dialled.
 */
static const struct spelling {
	bool wide;
	bool in_charset;
	bool packed;
} spellings[] = {
	{ .wide = true },
	{ .wide = true, .in_charset = true },
	{ .wide = false },
	{ .packed = true },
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

static void take_reply(struct ussd_session *session, const struct at_token *token)
{
	size_t length = 0;
	int scheme = 0;

	session->status = at_number(token->text, 0);
	if (session->line.length || !text_in(token->text, token->length, &length, &scheme))
		return;
	buffer_add(&session->line, token->text, token->length);
	session->reply_charset = session->charset;
}

void ussd_on_token(struct ussd_session *session, const struct at_token *token)
{
	if (token->kind == AT_ERROR && session->state == SESSION_WAITING) {
		session->failed = true;
		session->error = at_error_parse(token->text);
	}
	if (token->kind != AT_LINE || !at_named(token->text, "+CUSD"))
		return;
	if (session->state == SESSION_WAITING) {
		take_reply(session, token);
	} else if (at_number(token->text, 0) == WANTS_MORE) {
		/* Nobody has seen this question, and the next code would be taken as its answer. */
		session->state = SESSION_UNKNOWN;
		session->close_at = 0;
	} else if (session->state == SESSION_MENU) {
		session->state = SESSION_UNKNOWN;
	}
}

static void ask_charset(struct at *at, char name[static CHARSET_NAME_SIZE])
{
	struct at_reply reply;

	at_ask(at, "AT+CSCS?", "+CSCS", &reply);
	at_field(reply.text, 0, name, CHARSET_NAME_SIZE);
	if (text_alike(name, "0055004300530032")) /* written in itself */
		text_copy(name, CHARSET_NAME_SIZE, "UCS2");
}

void ussd_set_up(struct modem *modem)
{
	struct ussd_session *session = &modem->ussd;
	char name[CHARSET_NAME_SIZE] = "";

	if (setup_init_has(modem->config, "+CSCS"))
		ask_charset(&modem->at, name);
	if (name[0])
		TEXT_COPY(session->own_charset, name);
	if (session->state != SESSION_WAITING)
		session->state = SESSION_UNKNOWN;
}

void ussd_close(struct modem *modem)
{
	struct ussd_session *session = &modem->ussd;

	session->state = SESSION_CLOSED;
	session->close_at = NEVER;
	buffer_clear(&session->line);
	at_tell(&modem->at, "AT+CUSD=2");
}

static enum ussd_charset charset_named(const char *name)
{
	if (text_alike(name, "UCS2"))
		return CHARSET_UCS2;
	if (text_alike(name, "HEX"))
		return CHARSET_HEX;
	return text_alike(name, "UTF-8") ? CHARSET_UTF8 : CHARSET_NARROW;
}

static bool select_charset(struct modem *modem, const char *name)
{
	char command[40];
	char actual[CHARSET_NAME_SIZE];

	snprintf(command, sizeof command, "AT+CSCS=\"%s\"", name);
	if (!at_tell(&modem->at, command))
		return false;
	ask_charset(&modem->at, actual);
	modem->ussd.charset = charset_named(actual[0] ? actual : name);
	return true;
}

/* False if the spelling is not to be used here, or would repeat another. */
static bool prepare(struct modem *modem, const struct spelling *spelling)
{
	struct ussd_session *session = &modem->ussd;
	int form = modem->config->ussd_form;

	if (form != USSD_AUTO && spelling->packed != (form == USSD_PACKED))
		return false;
	if (session->own_charset[0]) {
		select_charset(modem, session->own_charset);
	} else if (!spelling->wide) {
		setup_plain_charset(&modem->at);
		session->charset = CHARSET_NARROW;
	} else if (!select_charset(modem, "UCS2") && !select_charset(modem, "UTF-8")) {
		return false;
	}
	return !spelling->in_charset || session->charset == CHARSET_UCS2 ||
	       session->charset == CHARSET_HEX;
}

static void request(struct modem *modem, const struct spelling *spelling, struct at_reply *result)
{
	struct ussd_session *session = &modem->ussd;
	struct buffer command = { 0 };

	buffer_add_text(&command, "AT+CUSD=1,\"");
	if (spelling->packed)
		ussd_pack(session->request, &command);
	else
		ussd_spell(session->request,
		           spelling->in_charset ? session->charset : CHARSET_NARROW, &command);
	buffer_add_text(&command, "\",15");

	struct at_request asking = { .command = buffer_text(&command),
		                     .essential = true,
		                     .timeout = REPLY_TIMEOUTS * modem->at.timeout };
	at_dispatch(&modem->at);
	session->state = SESSION_WAITING;
	session->status = NOTHING_YET;
	session->failed = false;
	buffer_clear(&session->line);
	at_run(&modem->at, &asking, result);
	if (session->line.length)
		result->status = AT_DONE;
	if (result->status == AT_REFUSED)
		session->state = SESSION_UNKNOWN;
	buffer_free(&command);
}

static void take_next_spelling(struct ussd_session *session)
{
	session->spelling = (session->spelling + 1) % COUNT_OF(spellings);
}

/* The answer to a menu is spelled as the code that opened it. */
static void request_in_some_spelling(struct modem *modem, bool answers, struct at_reply *result)
{
	struct ussd_session *session = &modem->ussd;

	if (!session->spelling_chosen && modem->profile->quirks & QUIRK_PACKED_USSD)
		session->spelling = COUNT_OF(spellings) - 1;
	session->spelling_chosen = true;
	*result = (struct at_reply){ .status = AT_REFUSED, .error = { AT_PLAIN_ERROR, -1 } };
	for (size_t i = 0; i < COUNT_OF(spellings); i++) {
		if (prepare(modem, &spellings[session->spelling]))
			request(modem, &spellings[session->spelling], result);
		if (result->status != AT_REFUSED || answers)
			return;
		take_next_spelling(session);
	}
}

/*
 * The stores wait meanwhile, since their names depend on the character set. So do the messages, and
 * for their sake a scheduled request waits less, and fetches a late reply afterwards.
 */
static void await_reply(struct modem *modem, const struct ussd_reply *reply)
{
	const struct ussd_session *session = &modem->ussd;
	struct deadline by =
		deadline_after((session->scheduled ? 1 : REPLY_TIMEOUTS) * modem->at.timeout);
	struct deadline if_wanted = deadline_after(modem->at.timeout / WANTED_SHARE);

	while (!session->line.length && !session->failed && !deadline_passed(by) &&
	       at_usable(&modem->at) && modem->at.restart != AT_RESTARTED) {
		/* A bare "+CUSD: 2" may be the end of the session before. */
		if (session->status == ENDED_BY_NETWORK)
			by = deadline_sooner(by, deadline_after(modem->at.timeout / 2));
		else if (session->status != NOTHING_YET)
			return;
		if (session->scheduled && *reply->stopping)
			return;
		if (session->scheduled && modem->woken)
			by = deadline_sooner(by, if_wanted);
		at_listen(&modem->at, by);
		modem_save_and_ack(modem);
	}
}

static void read_reply(struct ussd_session *session, struct ussd_reply *reply)
{
	struct ussd_hints hints = { -1, session->reply_charset,
		                    spellings[session->spelling].packed };
	size_t length = 0;
	const char *text =
		text_in(buffer_text(&session->line), session->line.length, &length, &hints.scheme);

	reply->garbled = !ussd_decode(text, length, hints, &reply->text);
	reply->menu = session->status == WANTS_MORE;
	session->state = reply->menu ? SESSION_MENU : SESSION_CLOSED;
	session->spelling_proven = true;
	buffer_clear(&session->line);
}

static bool explain_no_reply(struct modem *modem, struct ussd_reply *reply, struct fault *why)
{
	struct ussd_session *session = &modem->ussd;

	if (session->status == NOTHING_YET && !session->failed) {
		reply->pending = session->scheduled;
		if (reply->pending)
			return fault_set(why, "no USSD reply came in time");
		modem->urc_port.signs++;
		return fault_set(why, "no USSD reply came in time; the same request fetches one "
		                      "that comes late, and else dials again");
	}
	session->state = SESSION_UNKNOWN;
	session->close_at = 0;
	if (session->failed) {
		at_error_describe(session->error, modem->profile, why);
		return fault_within(why, "the USSD request failed");
	}
	if (session->status == NOT_SUPPORTED)
		return fault_set(why, "the network does not support this USSD request");
	if (session->status == NETWORK_TIME_OUT)
		return fault_set(why, "the network's USSD service did not answer");
	return fault_set(why, "the network ended the USSD session without a reply");
}

static bool converse(struct modem *modem, const char *code, bool answers, struct ussd_reply *reply,
                     struct fault *why)
{
	struct ussd_session *session = &modem->ussd;
	struct at_reply result;

	if (!answers && session->state != SESSION_CLOSED)
		ussd_close(modem);
	/* The last request led to nothing, perhaps because the modem misread it. */
	if (session->request[0] && !session->spelling_proven)
		take_next_spelling(session);
	TEXT_COPY(session->request, code);
	request_in_some_spelling(modem, answers, &result);
	if (result.status == AT_DONE)
		await_reply(modem, reply);
	if (modem->at.in_sync)
		setup_plain_charset(&modem->at);
	session->charset = CHARSET_NARROW;
	if (session->line.length) {
		read_reply(session, reply);
		return true;
	}
	if (result.status != AT_REFUSED)
		return explain_no_reply(modem, reply, why);
	session->request[0] = '\0';
	at_error_describe(result.error, modem->profile, why);
	return fault_within(why, "the modem refuses the USSD request");
}

static bool check_request(const char *code, bool answers, struct fault *why)
{
	if (answers && !ussd_is_answer(code))
		return fault_set(why,
		                 "an answer to a menu is up to %d Latin letters, digits and "
		                 "common signs, without quotes or semicolons",
		                 USSD_MOST_CHARACTERS);
	if (!answers && !ussd_is_code(code))
		return fault_set(why,
		                 "no menu is open, and a USSD code is up to %d digits, *, # "
		                 "and +, such as *100#",
		                 USSD_MOST_CHARACTERS);
	return true;
}

static bool is_open(const struct ussd_session *session)
{
	return session->state == SESSION_MENU || session->state == SESSION_WAITING;
}

static bool send_request(struct modem *modem, const char *code, struct ussd_reply *reply,
                         struct fault *why)
{
	struct ussd_session *session = &modem->ussd;
	bool own = session->scheduled == reply->scheduled;
	bool came_late = own && session->state == SESSION_WAITING && session->line.length &&
	                 text_equal(code, session->request);
	bool answers = own && session->state == SESSION_MENU && !ussd_is_whole_code(code);

	if (reply->scheduled && !answers && !ussd_is_whole_code(code))
		return fault_set(why, "the network has closed the menu");
	if (!came_late && !check_request(code, answers, why))
		return false;
	if (!came_late && modem->info.state != CHANNEL_READY)
		return fault_set(why, "the modem is not ready: %s", modem->info.reason.text);
	session->scheduled = reply->scheduled;
	session->close_at = NEVER;
	if (came_late)
		read_reply(session, reply);

	bool answered = came_late || converse(modem, code, answers, reply, why);
	if (is_open(session))
		session->close_at = clock_now() + IDLE_TIMEOUTS * modem->at.timeout;
	return answered;
}

static bool collect(struct modem *modem, struct ussd_reply *reply, struct fault *why)
{
	struct ussd_session *session = &modem->ussd;

	if (session->state != SESSION_WAITING)
		return fault_set(why, "the USSD session has ended");
	if (!session->line.length)
		return explain_no_reply(modem, reply, why);
	read_reply(session, reply);
	return true;
}

static bool end_session(struct modem *modem, const struct ussd_reply *reply)
{
	const struct ussd_session *session = &modem->ussd;

	if (!modem->running || !is_open(session) || session->scheduled != reply->scheduled)
		return true;
	if (session->scheduled && session->state == SESSION_WAITING && !session->line.length)
		modem->urc_port.signs++;
	ussd_close(modem);
	return true;
}

/* An operator may break into a scheduled session, but not the other way round. */
static bool is_displaced(const struct ussd_session *session, const char *code,
                         const struct ussd_reply *reply)
{
	return reply->scheduled && !session->scheduled &&
	       (is_open(session) || reply->action != USSD_SEND || !ussd_is_whole_code(code));
}

bool ussd_run(struct modem *modem, const char *code, struct ussd_reply *reply, struct fault *why)
{
	bool done = false;

	at_listen(&modem->at, deadline_after(0));
	modem_save_and_ack(modem);
	modem_review(modem);
	reply->displaced = is_displaced(&modem->ussd, code, reply);
	if (reply->displaced)
		return fault_set(why, "an operator has a USSD menu open");
	switch (reply->action) {
	case USSD_SEND:
		done = send_request(modem, code, reply, why);
		break;
	case USSD_COLLECT:
		done = collect(modem, reply, why);
		break;
	case USSD_END:
		done = end_session(modem, reply);
		break;
	}
	modem_review(modem);
	return done;
}

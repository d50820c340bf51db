/* Sending one part, and judging what came of it. */
#include "modem/modem.h"
#include "sms/pdu_encode.h"

#include <string.h>

#define LINK_LAPSE SECOND /* the shortest time that AT+CMMS=1 lasts (TS 27.005 3.5.6) */

static size_t encode(const struct modem *modem, const struct channel_part *part,
                     char hex[static 2 * PDU_MAX_OCTETS + 1])
{
	const char *smsc = modem->config->smsc;
	struct sms_number centre;
	struct fault why;
	struct pdu pdu;
	bool named = smsc && number_parse(smsc, strlen(smsc), &centre, &why);
	struct sms_submit submit = { part->to,
		                     .want_report = part->want_report,
		                     .flash = part->flash,
		                     .message_class = part->message_class,
		                     .validity = part->validity,
		                     .data = sms_user_data_of(&part->body) };
	size_t length = pdu_encode_submit(&submit, named ? &centre : NULL, &pdu);

	pdu_to_hex(&pdu, hex);
	return length;
}

static void count_failure(struct modem *modem, const struct sms_number *recipient,
                          const struct fault *why)
{
	enum recovery_step recovery =
		health_part_failed(&modem->health, recipient, modem->config, clock_now());
	struct fault reason;

	if (recovery == RECOVERY_NONE)
		return;
	fault_format(&reason, "parts keep failing: %s", why->text);
	modem_recover(modem, recovery, reason.text);
}

static void explain_silence(const struct modem *modem, const char *when, struct fault *why)
{
	const struct at *at = &modem->at;

	if (at->abandoned)
		fault_format(why, "the service stopped %s", when);
	else if (!at->port.driver)
		fault_format(why, "the modem was lost %s: %s", when, at->loss.text);
	else if (at->restart != AT_NO_RESTART)
		fault_format(why, "the modem restarted %s; check its power supply", when);
	else
		fault_format(why, "the modem fell silent %s", when);
}

static void give_up_untried(struct modem *modem, struct submit_result *result)
{
	explain_silence(modem, "before the part was written", &result->why);
	if (at_usable(&modem->at) && modem->at.restart == AT_NO_RESTART)
		count_failure(modem, NULL, &result->why);
	modem_recover(modem, RECOVERY_NONE, result->why.text);
}

/* The modem has seen neither recipient nor text, so the message is not at fault. */
static void judge_missing_prompt(struct modem *modem, struct at_error error,
                                 struct submit_result *result)
{
	enum error_class class = at_error_class(error, modem->profile);

	at_error_describe(error, modem->profile, &result->why);
	if (class != ERROR_SIM)
		result->outcome = class == ERROR_ACCOUNT ? SUBMIT_REFUSED : SUBMIT_TEMPORARY;
	if (class != ERROR_ACCOUNT)
		count_failure(modem, NULL, &result->why);
	if (modem->running)
		modem_recover(modem, RECOVERY_NONE, result->why.text);
}

/* True if this changes anything. The serial line is not the cause if it has already carried a PDU
 * this long. */
static bool write_slowly(struct modem *modem, size_t length)
{
	struct at *at = &modem->at;

	if (at->paced || length <= modem->longest_accepted || at->port.driver != &serial_port ||
	    modem->config->flow_control != FLOW_NONE)
		return false;
	log_warning("modem %s may be losing characters; writing to it slowly from now on",
	            at->name);
	at->paced = true;
	return true;
}

/* A modem refuses a valid PDU if it has gone into text mode, or has lost characters. */
static bool fix_garbling(struct modem *modem, struct at_error error, size_t length)
{
	struct at_reply reply;

	if (!at_error_is(error, AT_CMS_ERROR, 304) && !at_error_is(error, AT_CMS_ERROR, 305))
		return false;
	if (!at_ask(&modem->at, "AT+CMGF?", "+CMGF", &reply) || at_number(reply.text, 0) != 1)
		return write_slowly(modem, length);
	modem_recover(modem, RECOVERY_NONE, "the modem has left PDU mode");
	return true;
}

static enum submit_outcome judge_error(struct modem *modem, const struct sms_number *recipient,
                                       struct at_error error, struct submit_result *result)
{
	struct fault *why = &result->why;

	at_error_describe(error, modem->profile, why);
	switch (at_error_class(error, modem->profile)) {
	case ERROR_PERMANENT:
		return SUBMIT_PERMANENT;
	case ERROR_ACCOUNT:
		checks_run_soon(modem);
		return SUBMIT_REFUSED;
	case ERROR_SIM:
		modem_recover(modem, RECOVERY_NONE, why->text);
		count_failure(modem, NULL, why);
		return SUBMIT_TEMPORARY;
	case ERROR_DUPLICATE:
		result->never_again = true;
		return SUBMIT_IN_DOUBT;
	case ERROR_NOT_NOW:
		checks_run_soon(modem);
		count_failure(modem, NULL, why);
		return SUBMIT_TEMPORARY;
	case ERROR_TEMPORARY:
		count_failure(modem, recipient, why);
		return SUBMIT_TEMPORARY;
	case ERROR_TIME_OUT:
		checks_run_soon(modem);
		count_failure(modem, recipient, why);
		return SUBMIT_IN_DOUBT;
	case ERROR_CATCH_ALL:
		break;
	}
	checks_run_soon(modem);
	count_failure(modem, recipient, why);
	return SUBMIT_CATCH_ALL;
}

static int reference_in(const char *line)
{
	int reference = at_number(line, 0);

	return reference <= UINT8_MAX ? reference : -1;
}

static void judge_result(struct modem *modem, const struct sms_number *recipient, size_t length,
                         const struct at_reply *reply, struct submit_result *result)
{
	if (reply->text[0] || reply->status == AT_DONE) {
		result->outcome = SUBMIT_ACCEPTED;
		result->reference = reference_in(reply->text);
		health_part_accepted(&modem->health);
		if (length > modem->longest_accepted)
			modem->longest_accepted = length;
	} else if (reply->status == AT_REFUSED && fix_garbling(modem, reply->error, length)) {
		result->outcome = SUBMIT_TEMPORARY;
		at_error_describe(reply->error, modem->profile, &result->why);
	} else if (reply->status == AT_REFUSED) {
		result->outcome = judge_error(modem, recipient, reply->error, result);
		/* Some refuse a PDU of the wrong length with a plain ERROR. */
		if (reply->error.kind == AT_PLAIN_ERROR)
			write_slowly(modem, length);
	} else {
		result->outcome = SUBMIT_IN_DOUBT;
		explain_silence(modem, "after the part was written", &result->why);
		if (modem->at.result_pending) {
			write_slowly(modem, length); /* Ctrl-Z itself may have been lost */
			count_failure(modem, recipient, &result->why);
		}
		modem_recover(modem, RECOVERY_NONE, result->why.text);
	}
}

static void submit_part(struct modem *modem, struct channel_part *part,
                        struct submit_result *result)
{
	struct at *at = &modem->at;
	char hex[2 * PDU_MAX_OCTETS + 1];
	size_t length = encode(modem, part, hex);
	struct at_reply reply;

	if (modem->link == LINK_KEPT_ONCE && clock_now() - modem->last_part_at >= LINK_LAPSE)
		at_tell(at, "AT+CMMS=1");
	if (!at_begin_pdu(at, length, &reply) || at->restart != AT_NO_RESTART) {
		if (reply.status == AT_REFUSED && at->restart == AT_NO_RESTART)
			judge_missing_prompt(modem, reply.error, result);
		else
			give_up_untried(modem, result);
		return;
	}
	modem->events.may_go(modem->events.owner, &part, 1);
	if (!part->cleared) {
		fault_format(&result->why, "cancelled before it was sent");
		if (!at_synchronise(at, at->timeout))
			give_up_untried(modem, result);
		return;
	}
	at_dispatch(at); /* a result that is here already is the last part's */

	unsigned silent_before = modem->silent_parts;
	modem->silent_parts = 0;
	if (!at_finish_pdu(at, hex, modem->config->send_timeout, &reply)) {
		give_up_untried(modem, result);
		return;
	}
	if (at->result_pending)
		modem->silent_parts = silent_before + 1;
	judge_result(modem, &part->to, length, &reply, result);
	if (result->outcome == SUBMIT_ACCEPTED && part->want_report)
		urc_port_note_part(modem);
}

void send_note_late_result(struct modem *modem, const char *line)
{
	if (modem->silent_parts != 1 || !at_named(line, "+CMGS"))
		return;
	modem->silent_parts = 0;
	health_part_accepted(&modem->health);
	if (modem->events.accepted_late)
		modem->events.accepted_late(modem->events.owner, reference_in(line));
}

void send_part(struct modem *modem, struct channel_part *part, struct submit_result *result)
{
	*result = (struct submit_result){ .outcome = SUBMIT_NOT_TRIED, .reference = -1 };
	modem_save_and_ack(modem);
	modem_review(modem);
	if (modem->info.state != CHANNEL_READY) {
		result->why = modem->info.reason;
		return;
	}
	submit_part(modem, part, result);
	modem->last_part_at = clock_now();
	modem->in_campaign = true;
	modem_review(modem);
}

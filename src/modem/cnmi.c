#include "modem/cnmi.h"

#include "base/text.h"

#include <stdio.h>

enum {
	FIELD_MESSAGES = 1,
	FIELD_REPORTS = 3,
	MESSAGES_ROUTED = 2,
	REPORTS_ROUTED = 1,
	REPORTS_STORED = 2,
	NO_ACK_EXPECTED = 340
};

/*
 * Modems advertise more than they take, so these are tried in turn. Messages are stored in the
 * modem, so that a crash cannot lose them. Reports are routed if possible, because many modems lose
 * stored ones.
 */
static const char *const candidates[] = { "2,1,0,1,0", "1,1,0,1,0", "2,1,0,2,0", "1,1,0,2,0",
	                                  "2,1,0,2,1", "1,1,0,2,1", "2,1,0,1,1", "1,1,0,1,1",
	                                  "2,1,0,0,0", "2,1,0,0,1", "1,1,0,0,0", "1,1,0,0,1" };

static bool read_back(struct at *at, char *setting, size_t size)
{
	struct at_reply reply;

	if (!at_ask(at, "AT+CNMI?", "+CNMI", &reply) || !reply.text[0])
		return false;
	snprintf(setting, size, "%d,%d,%d", at_number(reply.text, 0),
	         at_number(reply.text, FIELD_MESSAGES), at_number(reply.text, FIELD_REPORTS));
	return true;
}

static bool try_setting(struct at *at, const char *setting)
{
	char command[64];

	snprintf(command, sizeof command, "AT+CNMI=%s", setting);
	return at_tell(at, command);
}

/* NULL if the modem takes none. */
static const char *choose_stored_reports(struct at *at)
{
	for (size_t i = 0; i < COUNT_OF(candidates); i++)
		if (at_number(candidates[i], FIELD_REPORTS) == REPORTS_STORED &&
		    try_setting(at, candidates[i]))
			return candidates[i];
	return NULL;
}

static const char *choose(const struct cnmi *cnmi, struct at *at, const char *configured)
{
	if (configured && try_setting(at, configured))
		return configured;
	if (configured && !at->was_busy)
		log_warning("modem %s refuses cnmi = %s; choosing a setting", at->name, configured);

	const char *storing = cnmi->prefer_stored ? choose_stored_reports(at) : NULL;
	if (storing)
		return storing;
	for (size_t i = 0; i < COUNT_OF(candidates) && !at->was_busy; i++) {
		bool routes_reports = at_number(candidates[i], FIELD_REPORTS) == REPORTS_ROUTED;

		if (!(routes_reports && cnmi->store_reports) && try_setting(at, candidates[i]))
			return candidates[i];
	}
	return NULL;
}

void cnmi_set_up(struct cnmi *cnmi, struct at *at, const struct modem_config *config)
{
	struct at_reply reply;

	at_tell(at, "AT+CSMS=0");
	cnmi->needs_ack = cnmi->needs_ack_unreported ||
	                  (at_ask(at, "AT+CSMS?", "+CSMS", &reply) && at_number(reply.text, 0) > 0);

	const char *chosen = choose(cnmi, at, config->cnmi);
	cnmi->accepted = chosen != NULL;
	cnmi->announces_messages = chosen && at_number(chosen, FIELD_MESSAGES) > 0;
	cnmi->routes_messages = chosen && at_number(chosen, FIELD_MESSAGES) == MESSAGES_ROUTED;
	cnmi->routes_reports = chosen && at_number(chosen, FIELD_REPORTS) == REPORTS_ROUTED;
	if (!chosen || !read_back(at, cnmi->setting, sizeof cnmi->setting))
		cnmi->setting[0] = '\0';
	if (at->in_sync && !at->was_busy && (!chosen || at_number(chosen, FIELD_REPORTS) <= 0))
		log_warning("modem %s does not announce delivery reports; messages may stay `sent`",
		            at->name);
}

void cnmi_store_reports(const struct cnmi *cnmi, struct at *at)
{
	if (cnmi->routes_reports)
		choose_stored_reports(at);
}

static void stop_routing_reports(struct cnmi *cnmi, const struct at *at)
{
	log_warning("modem %s refuses acknowledgements; asking it to store its reports", at->name);
	cnmi->store_reports = true;
}

bool cnmi_is_unchanged(struct cnmi *cnmi, struct at *at)
{
	char setting[sizeof cnmi->setting];

	if (!cnmi->setting[0] || !read_back(at, setting, sizeof setting) ||
	    text_equal(setting, cnmi->setting))
		return true;
	if (cnmi->ack_refused && !cnmi->store_reports)
		stop_routing_reports(cnmi, at);
	/* A missed acknowledgement clears these two and leaves the mode (TS 27.005 3.4.4). */
	cnmi->needs_ack_unreported |= cnmi->unacknowledged && !cnmi->needs_ack &&
	                              at_number(setting, 0) == at_number(cnmi->setting, 0) &&
	                              at_number(setting, 1) == 0 && at_number(setting, 2) == 0;
	cnmi->unacknowledged &= cnmi->needs_ack;
	return false;
}

bool cnmi_acknowledge(struct cnmi *cnmi, struct at *at)
{
	static const char *const forms[] = { "AT+CNMA", "AT+CNMA=1", "AT+CNMA=0" };
	struct at_reply reply;
	bool unexpected = false;

	cnmi->unacknowledged = cnmi->ack_refused = false;
	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		if (at_ask(at, forms[cnmi->ack_form], NULL, &reply))
			return true;
		unexpected |= at_error_is(reply.error, AT_CMS_ERROR, NO_ACK_EXPECTED);
		cnmi->ack_form = (cnmi->ack_form + 1) % COUNT_OF(forms);
	}
	/* Silence counts as refusal, unless the modem has gone silent altogether. */
	if (!at->in_sync && (at->unresponsive || !at_synchronise(at, at->timeout)))
		return true;
	if (!unexpected && !cnmi->store_reports) {
		stop_routing_reports(cnmi, at);
		return false;
	}
	/* A long send can outlast the time allowed, and the modem then drops the setting. */
	cnmi->ack_refused = cnmi_is_unchanged(cnmi, at);
	return cnmi->ack_refused;
}

/* How the modem tells of messages and reports (AT+CNMI), and acknowledging those that it routes. */
#pragma once

#include "config/config.h"
#include "modem/at.h"

struct cnmi {
	char setting[32]; /* as the modem reads it back; empty if it will not */
	bool accepted;    /* the modem accepted one of the settings */
	bool announces_messages;
	bool routes_messages;
	bool routes_reports;
	bool needs_ack;
	bool needs_ack_unreported; /* it needs acknowledgements although AT+CSMS? does not say so */
	bool unacknowledged;
	size_t ack_form;
	bool ack_refused; /* as unexpected; harmless unless the modem then drops the setting */
	bool prefer_stored;
	bool store_reports; /* routed ones make this modem stall */
};

void cnmi_set_up(struct cnmi *cnmi, struct at *at, const struct modem_config *config);

/* For a time in which nobody reads the port, when routed reports would be lost. */
void cnmi_store_reports(const struct cnmi *cnmi, struct at *at);

/* False if the modem has dropped the setting, as it does on a restart or a missed AT+CNMA. */
MUST_USE bool cnmi_is_unchanged(struct cnmi *cnmi, struct at *at);

/* False if AT+CNMI has to be set again. */
MUST_USE bool cnmi_acknowledge(struct cnmi *cnmi, struct at *at);

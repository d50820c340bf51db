/* What cannot be asked of a modem, by family. To add a family, add a row to profiles.c. */
#pragma once

#include "base/base.h"

enum quirk {
	QUIRK_PACKED_USSD = 1 << 0,       /* USSD strings are packed 7-bit, written in hex */
	QUIRK_RADIO_ON_RESTARTS = 1 << 1, /* AT+CFUN=1 is a reset, unless ",0" follows */
	QUIRK_STORED_REPORTS = 1 << 2,    /* stalls after a report that it routed directly */
	QUIRK_LOSES_STORED_REPORTS = 1 << 3,
	QUIRK_SLEEPS_AT_0 = 1 << 4,  /* AT+CFUN=0 turns the AT port off too */
	QUIRK_OFFLINE_AT_5 = 1 << 5, /* of AT+CFUN */
	QUIRK_PORTSEL = 1 << 6       /* AT^PORTSEL chooses the one port that gets notices */
};

/* What an error in answer to a part means. */
enum error_class {
	ERROR_CATCH_ALL, /* sometimes given for a part that left */
	ERROR_PERMANENT, /* the message is at fault */
	ERROR_ACCOUNT,   /* more likely the SIM's account than the message */
	ERROR_TEMPORARY,
	ERROR_NOT_NOW,  /* temporary, and surely the modem's state rather than the recipient's */
	ERROR_SIM,      /* the SIM needs attention */
	ERROR_TIME_OUT, /* the network did not say what became of the part */
	ERROR_DUPLICATE /* the centre says that it has the part already */
};

struct error_meaning {
	int code;
	enum error_class class;
	const char *words;
};

struct modem_profile {
	const char *family;
	const char *marks[4];    /* in lower case; one is somewhere in AT+CGMI, AT+CGMM or ATI */
	const char *start_up[2]; /* sent before the SIM is unlocked; refusal is ignored */
	const char *ask_iccid;   /* tried before the common commands */
	const char *reset;       /* tried before AT+CFUN=1,1 */
	unsigned quirks;
	/* Optional: in the name of a model that deletes a long message's other parts with the
	 * first. */
	const char *deletes_parts_together;
	struct error_meaning errors[4]; /* codes from 512 up, which clash between makers */
};

extern const struct modem_profile *const generic_profile;

/* NULL if there is no such family. */
const struct modem_profile *profile_named(const char *family);
/* By what the modem says of itself; the generic one if nothing fits. */
const struct modem_profile *profile_matching(const char *identity);

/* Whether this USB interface is worth probing as a modem's AT port. */
bool profile_knows_usb_port(uint16_t vendor, uint16_t product, int interface);

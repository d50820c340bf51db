#pragma once

#include "config/values.h"

enum flow_control {
	FLOW_NONE,
	FLOW_RTS_CTS,
	FLOW_XON_XOFF
};

enum ussd_form {
	USSD_AUTO,
	USSD_PLAIN,
	USSD_PACKED
};

struct spending_limits {
	int per_minute;
	int per_hour;
	int per_day;
	int per_month;
	msec min_gap;
};

struct credit_settings {
	char *ussd; /* NULL if the credit is not checked */
	struct text_list answers;
	char *pattern;
	int decimal_mark; /* enum decimal_mark */
	char *low;
	msec interval;
	int after_parts;
};

double credit_low_amount(const struct credit_settings *credit);
/* NULL if they fit together; else the name of the setting that is missing. */
const char *credit_missing_setting(const struct credit_settings *credit);

struct smpp_config;

struct modem_config {
	char *name;
	/* No setting. Set for an SMPP link, which has only its name and the scheduler's fields. */
	const struct smpp_config *smpp;
	char *device; /* one of these two is set */
	char *imei;
	struct text_list search; /* further places to look for `imei`; may hold wildcards */
	char *family;
	int baud;
	int flow_control; /* enum flow_control */
	char *pin;
	char *smsc;
	char *number;
	struct text_list init;
	char *cnmi;
	bool keep_link;
	bool slow_writes;
	bool receive;
	int ussd_form; /* enum ussd_form */
	msec send_timeout;
	msec command_timeout;
	msec check_interval;
	msec reset_interval;

	/* The scheduler's: a change to these does not disturb the modem. */
	char *inbox; /* a database's name; always set */
	char *phone_id;
	bool reserved;
	struct spending_limits limits;
	struct credit_settings credit;
};

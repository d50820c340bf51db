#pragma once

#include "config/values.h"

enum doubt_policy {
	DOUBT_UNKNOWN,
	DOUBT_RESEND
};

struct sending_config {
	int max_parts;
	msec max_age;
	int max_attempts;
	int on_doubt; /* enum doubt_policy */
	int urgent_priority;
	int language; /* sms_language */
	char *country_code;
	struct text_list allowed_prefixes; /* digits, after a '+' if international */
	struct window window;
	int recipient_limit;
	msec recipient_period;
	msec look_ahead;
	int look_ahead_rows;
	msec report_timeout;
};

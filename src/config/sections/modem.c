#include "base/amount.h"
#include "config/declare.h"
#include "sms/ussd.h"

#include <string.h>

static const char *const flow_controls[] = { "none", "rtscts", "xonxoff", NULL };
static const char *const ussd_forms[] = { "auto", "plain", "packed", NULL };
static const char *const decimal_marks[] = { "auto", "point", "comma", NULL };

static bool read_ussd_code(const char *text, const char *folder, struct buffer *kept,
                           struct fault *why)
{
	(void)folder;
	if (!ussd_is_whole_code(text))
		return fault_set(why,
		                 "a USSD code begins with * or #, and ends with #, as in *100#");
	buffer_add_text(kept, text);
	return true;
}

static const struct text_form form_ussd_code = { .name = "a USSD code",
	                                         .comments = COMMENT_BETWEEN_SPACES,
	                                         .read = read_ussd_code,
	                                         .over_http = true };

static bool read_ussd_answer(const char *text, const char *folder, struct buffer *kept,
                             struct fault *why)
{
	(void)folder;
	if (!ussd_is_answer(text) || ussd_is_whole_code(text))
		return fault_set(why, "write what you would type in the menu, as in 1, 2");
	buffer_add_text(kept, text);
	return true;
}

static const struct text_form form_ussd_answer = { .name = "answers to a menu",
	                                           .separators = ",，",
	                                           .read = read_ussd_answer,
	                                           .over_http = true };

static bool read_amount(const char *text, const char *folder, struct buffer *kept,
                        struct fault *why)
{
	const char *digits = text + (*text == '-');
	double amount = 0;

	(void)folder;
	if (*digits == '.' || digits[strspn(digits, "0123456789.")] ||
	    !amount_read(text, 0, strlen(text), DECIMAL_POINT, &amount, why))
		return fault_set(why,
		                 "write a number such as 5 or 2.50, with a point for decimals");
	buffer_add_text(kept, text);
	return true;
}

static const struct text_form form_amount = { .name = "an amount",
	                                      .read = read_amount,
	                                      .over_http = true };

double credit_low_amount(const struct credit_settings *credit)
{
	struct fault why;
	double amount = 0;

	return amount_read(credit->low, 0, strlen(credit->low), DECIMAL_POINT, &amount, &why)
	               ? amount
	               : 0;
}

const char *credit_missing_setting(const struct credit_settings *credit)
{
	if (!credit->ussd)
		return credit->pattern || credit->low || credit->answers.count ? "credit_ussd"
		                                                               : NULL;
	return !credit->pattern ? "credit_pattern" : !credit->low ? "credit_low" : NULL;
}

#define CREDIT(field, kind)                                                                        \
	.name = "credit_" #field, .offset = offsetof(OWNER, credit.field), .type = &(kind)

#define OWNER struct modem_config
const struct setting modem_settings[] = {
	{ TEXT(device, form_device), REOPENS,
	  .help = "The modem's AT port: a device, a link to one, `usb:VENDOR:PRODUCT` or "
	          "`tcp://HOST:PORT`. With `imei` it may hold wildcards." },
	{ TEXT(imei, form_imei), REOPENS,
	  .help = "Finds the modem among the ports that fit `device`; without `device`, on any "
	          "known modem's port." },
	{ REPEATED(search, form_device), REOPENS,
	  .help = "A further place to look for `imei`. It may hold wildcards." },
	{ TEXT(family, form_family), REOPENS, .help = "The modem's family. Unset: detected." },
	{ NUMBER(baud, 300, 4000000), .preset = "115200", REOPENS,
	  .help = "The speed of a serial port." },
	{ CHOICE(flow_control, flow_controls), .preset = "none", REOPENS,
	  .help = "The flow control of a serial port." },
	{ SWITCH(slow_writes), .preset = "no", REOPENS,
	  .help = "Whether commands are written in small pieces, for a line without flow control "
	          "that loses characters." },
	{ TEXT(pin, form_pin), .secret = true, REOPENS,
	  .help = "The SIM's PIN. One that the SIM refuses is not tried again." },
	{ TEXT(smsc, form_number), REOPENS, .help = "The message centre, in place of the SIM's." },
	{ TEXT(number, form_number), REOPENS,
	  .help = "The SIM's own number, for a SIM that does not tell it." },
	{ REPEATED(init, form_command), REOPENS,
	  .help = "Sent each time that the modem is initialised." },
	{ TEXT(cnmi, form_cnmi), REOPENS,
	  .help = "How the modem announces messages, such as `2,1,0,1,0`. Unset: chosen from "
	          "what it offers." },
	{ SWITCH(keep_link), .preset = "yes", REOPENS,
	  .help = "Whether the radio link stays open between parts (`AT+CMMS`)." },
	{ SWITCH(receive), .preset = "yes", REOPENS,
	  .help = "Whether incoming messages are taken from this modem." },
	{ CHOICE(ussd_form, ussd_forms), .preset = "auto", REOPENS,
	  .help = "How USSD strings are spelled for this modem." },
	{ DURATION(send_timeout, 1, HOUR), .preset = "180s", REOPENS,
	  .help = "The longest wait for the network to take a part, after which it is in doubt." },
	{ DURATION(command_timeout, 1, HOUR), .preset = "10s", REOPENS,
	  .help = "The longest wait for the answer to an ordinary AT command." },
	{ DURATION(check_interval, 1, DAY), .preset = "15s", REOPENS,
	  .help = "How often registration, signal and stored messages are checked." },
	{ DURATION(reset_interval, 0, YEAR), .preset = "10m", REOPENS,
	  .help = "The shortest time between two automatic resets." },
	{ TEXT(inbox, form_name),
	  .help = "The database for messages and calls from a phone that no database has written "
	          "to through this SIM. Required when there are several." },
	{ PHONE_ID },
	{ SWITCH(reserved), .preset = "no",
	  .help = "Whether it takes only the rows that a route, prefix or backup sends to it, "
	          "and only from its `inbox` database and those that name it in `modems`." },
	{ QUOTA(per_minute), .preset = "0", .help = "The most parts a SIM a minute. 0: no limit." },
	{ QUOTA(per_hour), .preset = "0", .help = "The most parts a SIM an hour. 0: no limit." },
	{ QUOTA(per_day), .preset = "0", .help = "The most parts a SIM a day. 0: no limit." },
	{ QUOTA(per_month), .preset = "0", .help = "The most parts a SIM a month. 0: no limit." },
	{ LIMIT("min_gap", min_gap), .type = &type_duration, RANGE(0, DAY), .preset = "0s",
	  .help = "The shortest time between two parts." },
	{ CREDIT(ussd, type_text), .form = &form_ussd_code,
	  .help = "The code that asks for the SIM's credit, such as `*100#`. It needs "
	          "`credit_pattern` and `credit_low`. Unset: the credit is not checked." },
	{ CREDIT(answers, type_list), .form = &form_ussd_answer,
	  .help = "The answers, in turn, if that code opens a menu." },
	{ CREDIT(pattern, type_text), .form = &form_pattern,
	  .help = "Finds the amount in the reply, such as `balance is (-?[0-9.,]+)`." },
	{ CREDIT(decimal_mark, type_choice), .choices = decimal_marks, .preset = "auto",
	  .help = "The decimal mark in that amount. With `auto`, one such as 1,234 is not read, "
	          "because it could mean either." },
	{ CREDIT(low, type_text), .form = &form_amount,
	  .help = "This much credit, or less, is a problem." },
	{ CREDIT(interval, type_duration), RANGE(MINUTE, YEAR), .preset = "6h",
	  .help = "How often the credit is checked." },
	{ CREDIT(after_parts, type_number), RANGE(0, BILLION), .preset = "200",
	  .help = "It is also checked after this many parts. 0: only by `credit_interval`." },
	{ 0 },
};

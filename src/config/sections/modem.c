#include "config/declare.h"

static const char *const flow_controls[] = { "none", "rtscts", "xonxoff", NULL };
static const char *const ussd_forms[] = { "auto", "plain", "packed", NULL };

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
	{ 0 },
};

#include "modem/profile.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

/* The first that fits wins, so chip makers come after those who build on their chips. */
static const struct modem_profile profiles[] = {
	{ .family = "generic" },
	{ .family = "quectel",
	  .marks = { "quectel" },
	  .start_up = { "AT+QURCCFG=\"urcport\",\"all\"" }, /* else notices go to one port */
	  .ask_iccid = "AT+QCCID" },
	{ .family = "simcom",
	  .marks = { "simcom", "a7670", "a7600" },
	  .ask_iccid = "AT+CICCID",
	  .reset = "AT+CRESET",
	  .quirks = QUIRK_LOSES_STORED_REPORTS,
	  .deletes_parts_together = "SIM600" },
	{ .family = "huawei",
	  .marks = { "huawei", "brovi" },
	  .start_up = { "AT^CURC=0" }, /* stops ^RSSI, ^BOOT and the like */
	  .ask_iccid = "AT^ICCID?",
	  .reset = "AT^RESET",
	  .quirks = QUIRK_PACKED_USSD | QUIRK_OFFLINE_AT_5 | QUIRK_PORTSEL },
	{ .family = "wavecom",
	  .marks = { "wavecom", "multiband" },
	  .reset = "AT+CFUN=1",
	  .quirks = QUIRK_RADIO_ON_RESTARTS | QUIRK_SLEEPS_AT_0,
	  .errors = { { 512, ERROR_TEMPORARY, "radio link not established" },
	              { 513, ERROR_CATCH_ALL, "lower layer failure" },
	              { 515, ERROR_NOT_NOW, "still initialising" } } },
	{ .family = "siemens",
	  .marks = { "siemens" },
	  .ask_iccid = "AT^SCID",
	  .quirks = QUIRK_SLEEPS_AT_0,
	  .errors = { { 512, ERROR_TEMPORARY, "aborted" },
	              { 513, ERROR_TEMPORARY, "unable to store" },
	              { 515, ERROR_PERMANENT, "invalid character in the address" } } },
	{ .family = "cinterion",
	  .marks = { "cinterion", "gemalto", "thales" },
	  .ask_iccid = "AT^SCID",
	  .quirks = QUIRK_SLEEPS_AT_0 },
	{ .family = "telit", .marks = { "telit" }, .ask_iccid = "AT#CCID", .reset = "AT#REBOOT" },
	{ .family = "ublox", .marks = { "u-blox", "ublox" }, .reset = "AT+CFUN=16" },
	{ .family = "sierra",
	  .marks = { "sierra" },
	  .reset = "AT!RESET",
	  .quirks = QUIRK_RADIO_ON_RESTARTS },
	{ .family = "fibocom", .marks = { "fibocom" }, .reset = "AT+CFUN=15" },
	{ .family = "luat",
	  .marks = { "airm2m", "luat", "air780", "air724" },
	  .ask_iccid = "AT+ICCID",
	  .reset = "AT+RESET" },
	{ .family = "novatel", .marks = { "novatel" }, .quirks = QUIRK_STORED_REPORTS },
	{ .family = "zte",
	  .marks = { "zte", "qualcomm" },
	  .ask_iccid = "AT+ZGETICCID",
	  /* One stops +ZUSIMR, which can exhaust the modem's buffers. The other goes online. */
	  .start_up = { "AT+CPMS?", "AT+ZOPRT=5" } },
};

const struct modem_profile *const generic_profile = &profiles[0];

const struct modem_profile *profile_named(const char *family)
{
	for (size_t i = 0; i < COUNT_OF(profiles); i++)
		if (text_alike(family, profiles[i].family))
			return &profiles[i];
	return NULL;
}

const struct modem_profile *profile_matching(const char *identity)
{
	char lower[512];

	TEXT_COPY(lower, identity);
	for (char *letter = lower; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	for (size_t i = 0; i < COUNT_OF(profiles); i++)
		for (size_t m = 0; m < COUNT_OF(profiles[i].marks) && profiles[i].marks[m]; m++)
			if (strstr(lower, profiles[i].marks[m]))
				return &profiles[i];
	return generic_profile;
}

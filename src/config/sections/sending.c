#include "config/declare.h"
#include "sms/split.h"

#include <limits.h>

static const char *const doubt_policies[] = { "unknown", "resend", NULL };

#define OWNER struct sending_config
const struct setting sending_settings[] = {
	{ NUMBER(max_parts, 1, SMS_MAX_PARTS), .preset = "20",
	  .help = "A message that needs more parts fails." },
	{ DURATION(max_age, 1, 10 * YEAR), .preset = "72h",
	  .help = "A row without `expires_at` expires this long after it fell due." },
	{ NUMBER(max_attempts, 1, 1000), .preset = "5", .help = "How often one part is tried." },
	{ CHOICE(on_doubt, doubt_policies), .preset = "unknown",
	  .help = "What follows when nobody can tell whether a part left: the row becomes "
	          "`unknown`, or the part is sent again and may arrive twice." },
	{ NUMBER(urgent_priority, INT_MIN, INT_MAX), .preset = "1",
	  .help = "Rows at or above this priority pass closed windows, and keep trying a failing "
	          "modem when it is the only one." },
	{ FIELD(language, type_language), .preset = "none",
	  .help = "National shift tables, used where they save parts." },
	{ TEXT(country_code, form_country),
	  .help = "This site's calling code, such as 44, so that national numbers match "
	          "international prefixes." },
	{ LIST(allowed_prefixes, form_prefix),
	  .help = "If set, a row for any other recipient fails." },
	{ FIELD(window, type_window),
	  .help = "When rows that are not urgent may go, in this machine's local time. Unset: "
	          "always." },
	{ NUMBER(recipient_limit, 0, BILLION), .preset = "0",
	  .help = "The most parts to one recipient within `recipient_period`; rows beyond it "
	          "fail. 0: no limit." },
	{ DURATION(recipient_period, 1, 31 * DAY), .preset = "1h",
	  .help = "The period of `recipient_limit`." },
	{ DURATION(look_ahead, 0, DAY), .preset = "45s",
	  .help = "How much work a lone node claims ahead, so that it keeps sending while the "
	          "database is away." },
	{ NUMBER(look_ahead_rows, 1, 1000000), .preset = "20000",
	  .help = "The most rows claimed ahead from one database." },
	{ DURATION(report_timeout, 1, YEAR), .preset = "7d",
	  .help = "How long the journal keeps a finished message, for its delivery reports." },
	{ 0 },
};

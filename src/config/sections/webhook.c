#include "config/declare.h"

#define OWNER struct webhook_config
const struct setting webhook_settings[] = {
	{ TEXT(url, form_web_url), .secret = true, .help = "Required: where events are posted." },
	{ TEXT(secret, form_password), .secret = true,
	  .help = "Required: the key with which they are signed, of at least 16 characters." },
	{ LIST(events, form_event), .preset = "status, received, trouble",
	  .help = "Which events it hears of." },
	{ TEXT(database, form_name), .help = "If set, it hears only of this database." },
	{ TEXT(ca_file, form_path), .help = "Certificates to trust, in place of the system's." },
	{ DURATION(timeout, 1, HOUR), .preset = "10s", .help = "The longest wait for its answer." },
	{ 0 },
};

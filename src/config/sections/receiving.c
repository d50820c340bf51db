#include "config/declare.h"

#define OWNER struct receiving_config
const struct setting receiving_settings[] = {
	{ DURATION(join_timeout, 1, 31 * DAY), .preset = "1h",
	  .help = "After this long, a message with parts missing goes to the inbox as it is." },
	{ LIST(opt_out_keywords, form_keyword),
	  .help = "A message that is just one of these puts its sender on the blocklist." },
	{ 0 },
};

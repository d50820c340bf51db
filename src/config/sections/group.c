#include "config/declare.h"

#define OWNER struct group_config
const struct setting group_settings[] = {
	{ LIST(modems, form_name), .help = "Required: the modems in the group." },
	{ LIST(prefixes, form_prefix),
	  .help = "Rows without a `route` go to this group if their recipient starts so." },
	{ TEXT(backup, form_name),
	  .help = "The group that takes the rows when no modem of this one can." },
	{ FIELD(window, type_window), .help = "Replaces the one in `[sending]` for this group." },
	{ PHONE_ID },
	{ 0 },
};

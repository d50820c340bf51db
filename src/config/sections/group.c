#include "config/declare.h"

#define OWNER struct group_config
const struct setting group_settings[] = {
	{ LIST(modems, form_name), .help = "Required: the modems and SMPP links in the group." },
	{ LIST(prefixes, form_prefix),
	  .help = "Rows without a `route` go to this group if their recipient starts so." },
	{ TEXT(backup, form_name),
	  .help = "The group, modem or link that takes the rows when no member of this one can." },
	{ FIELD(window, type_window), .help = "Replaces the one in `[sending]` for this group." },
	{ PHONE_ID },
	{ 0 },
};

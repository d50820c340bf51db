#include "base/path.h"
#include "config/declare.h"

static const char *const log_levels[] = { "error", "warning", "info", "debug", NULL };

#define OWNER struct service_config
const struct setting service_settings[] = {
	{ TEXT(state_dir, form_path), .preset = USUAL_STATE_DIR, RESTART,
	  .help = "The folder for this node's journal and identity. It is created, closed to "
	          "other users. One service runs on it at a time." },
	{ CHOICE(log_level, log_levels), .preset = "info",
	  .help = "How much goes to standard error." },
	{ DURATION(stop_timeout, 0, HOUR), .preset = "30s",
	  .help = "The longest wait, when stopping, for parts in flight and for running hooks." },
	{ DURATION(node_timeout, 3 * SECOND, DAY), .preset = "60s",
	  .help = "The silence after which other nodes call this one dead. It must be longer "
	          "than `look_ahead`." },
	{ DURATION(trouble_after, 0, DAY), .preset = "30s",
	  .help = "How long a problem must last before webhooks and hooks hear of it." },
	{ SWITCH(allow_editing), .preset = "yes", .local_only = true,
	  .help = "Whether administrators may change this file in the console and through the "
	          "API. Turn it off if another tool manages the file." },
	{ 0 },
};

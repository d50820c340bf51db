/*
 * Unlocking the SIM. Three wrong PINs block it, and a restart loop would spend them in seconds, so
 * a try is noted durably before it is made, and the note goes only when that SIM is seen unlocked.
 */
#pragma once

#include "channel/channel.h"
#include "modem/at.h"

enum sim_state {
	SIM_UNLOCKED,
	SIM_MISSING,
	SIM_BUSY,
	/* With these, a reset does not help. */
	SIM_WANTS_PIN,
	SIM_PIN_REFUSED,
	SIM_LAST_TRY,
	SIM_BLOCKED,
	SIM_FOREIGN,
	SIM_LOCKED /* for another reason */
};

/* A channel_info's `cause`; NULL for SIM_UNLOCKED. */
const char *pin_cause(enum sim_state state);

/* `info` names the SIM and the modem, as far as they are known. Without `events`, tries no PIN. */
enum sim_state pin_unlock(struct at *at, const char *pin, const struct channel_info *info,
                          const struct channel_events *events, struct fault *why);

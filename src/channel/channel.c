#include "channel/channel.h"

const char *channel_state_name(enum channel_state state)
{
	static const char *const names[] = {
		[CHANNEL_ABSENT] = "absent",           [CHANNEL_STARTING] = "starting",
		[CHANNEL_SIM_TROUBLE] = "sim_trouble", [CHANNEL_UNREGISTERED] = "unregistered",
		[CHANNEL_SILENT] = "silent",           [CHANNEL_READY] = "ready",
		[CHANNEL_REFUSED] = "refused",
	};

	return names[state];
}

#include "modem/probe.h"

#include "modem/modem.h"

bool modem_probe(const struct modem_config *config, struct deadline by, struct channel_info *info)
{
	struct modem *modem = modem_new(config, NULL);

	modem->at.limit = by;
	modem->at.timeout = least(modem->at.timeout, greatest(deadline_left(by) / 2, 1));
	while (modem->info.state == CHANNEL_STARTING && !deadline_passed(by))
		modem_work(modem, false, by);
	*info = modem->info;
	if (info->state == CHANNEL_STARTING)
		fault_prefix(&info->reason, "not ready in time");
	modem_free(modem);
	return info->state == CHANNEL_READY;
}

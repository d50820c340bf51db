#include "feeder/foreign.h"

#include "base/log.h"

enum {
	ESCAPED_SIZE = 512
};

static const msec ANNOUNCE_PERIOD = 5 * SECOND;

/* What a modem says of itself may be any bytes, so it is escaped as in the status. */
static bool announce_modem(struct task_env *env, const struct working_modem *modem,
                           struct task_error *error)
{
	const struct modem_config *settings = config_modem(env->config, modem->name);
	char imei[ESCAPED_SIZE];
	char imsi[ESCAPED_SIZE];
	char network[ESCAPED_SIZE];
	char network_code[ESCAPED_SIZE];

	log_escape(imei, sizeof imei, modem->info.imei);
	log_escape(imsi, sizeof imsi, modem->info.imsi);
	log_escape(network, sizeof network, modem->info.network);
	log_escape(network_code, sizeof network_code, modem->info.network_code);

	struct modem_facts facts = {
		.name = modem->name,
		.imei = imei,
		.imsi = imsi,
		.network = network,
		.network_code = network_code,
		.signal_dbm = modem->info.signal_dbm,
		.sent = modem->parts_sent,
		.received = modem->parts_received,
		.sends = modem->sends,
		.receives = settings && settings->receive,
	};

	return task_check(env, env->session.layout->note_modem(&env->session, &facts), error);
}

/* Clients of the old gateway tell from its tables which modems are alive. */
static bool announce_modems(struct foreign_tasks *foreign, bool *any, struct task_error *error)
{
	size_t count = 0;
	struct working_modem *modems = scheduler_working_modems(foreign->scheduler, &count);
	bool announced = true;

	*any = count > 0;
	for (size_t i = 0; announced && i < count; i++)
		announced = announce_modem(foreign->env, &modems[i], error);
	free(modems);
	return announced;
}

bool foreign_announce(struct foreign_tasks *foreign, struct task_error *error)
{
	bool any = false;

	if (!foreign->env->session.layout->note_modem)
		return true;
	bool done = announce_modems(foreign, &any, error);

	task_schedule(foreign->env, TASK_ANNOUNCE, any ? ANNOUNCE_PERIOD : SECOND / 2);
	return done;
}

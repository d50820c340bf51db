#include "gateway/status.h"

#include "base/json.h"
#include "base/problem.h"
#include "base/version.h"
#include "feeder/feeder.h"
#include "feeder/receive.h"
#include "gateway/node.h"

static void describe_reopening(const char *name, json_t *problems)
{
	static const char reason[] = "the reload is waiting for the parts in flight";

	problem_add(problems,
	            (struct problem){ "database_down", false, "database", name, .detail = reason },
	            "database %s is not in use: %s", name, reason);
}

json_t *gateway_status(struct gateway *gateway)
{
	json_t *problems = json_array();
	json_t *databases = json_array();
	json_t *status =
		json_pack("{so ss sI}", "node", json_text("%s", journal_node(gateway->journal)),
	                  "version", SMSBRIDGE_VERSION, "uptime_seconds",
	                  (json_int_t)((clock_now() - gateway->started_at) / SECOND));
	struct fault why;
	bool damaged = false;
	bool can_claim = false;
	bool can_journal = !journal_trouble(gateway->journal, &damaged, &why);

	if (!can_journal)
		problem_add(problems, (struct problem){ "journal_failing", .detail = why.text },
		            "nothing is sent, because the journal in "
		            "state_dir cannot be written: %s",
		            why.text);
	bool can_send = scheduler_describe(gateway->scheduler, status, problems);

	pthread_rwlock_rdlock(&gateway->threads_lock);
	const struct thread_set *threads = &gateway->threads;
	for (size_t i = 0; i < threads->config->database_count; i++)
		if (threads->feeders[i])
			json_array_append_new(databases, feeder_describe(threads->feeders[i],
			                                                 problems, &can_claim));
		else
			describe_reopening(threads->config->databases[i].name, problems);
	receive_describe_orphans(gateway->journal, threads->config, problems);
	pthread_rwlock_unlock(&gateway->threads_lock);

	json_object_set_new(status, "healthy", json_boolean(can_journal && can_send && can_claim));
	json_object_set_new(status, "attention", problems);
	problems_spell_out(status);
	json_object_set_new(status, "databases", databases);
	return status;
}

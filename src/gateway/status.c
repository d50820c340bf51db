#include "gateway/status.h"

#include "base/json.h"
#include "base/problem.h"
#include "base/version.h"
#include "feeder/feeder.h"
#include "feeder/receive.h"
#include "gateway/credit.h"
#include "gateway/node.h"
#include "gateway/verdict.h"

/* A status in the making. */
struct node_report {
	struct gateway *gateway;
	const char *scope; /* a database, or "" for all */
	json_t *status;
	json_t *problems;
	struct verdict_facts node; /* what holds for every database */

	struct node_verdict verdict;
	int databases;
	int databases_ready;
	struct modem_set modems;
	struct modem_set modems_ready;
	json_t *other_nodes; /* its keys: those that are alive */
};

static bool is_about(const json_t *problem, const char *database)
{
	return text_alike(json_text_at(problem, "database"), database);
}

static bool has_problem(const json_t *problems, const char *database, const char *codes)
{
	for (size_t i = 0; i < json_array_size(problems); i++) {
		const json_t *problem = json_array_get(problems, i);

		if (is_about(problem, database) &&
		    names_include(codes, json_text_at(problem, "code")))
			return true;
	}
	return false;
}

static void describe_hosts(const json_t *database, const char *name, json_t *problems)
{
	const json_t *hosts = json_object_get(database, "hosts");

	for (size_t i = 0; i < json_array_size(hosts); i++) {
		const json_t *host = json_array_get(hosts, i);
		struct fault why;

		if (!text_equal(json_text_at(host, "state"), "away") || json_array_size(hosts) == 1)
			continue;
		fault_format(&why, "%s: %s", json_text_at(host, "name"),
		             json_text_at(host, "last_failure"));
		problem_add(problems,
		            (struct problem){ "database_host_down", true, "database", name,
		                              .detail = why.text },
		            "database %s cannot reach one of its hosts: %s", name, why.text);
	}
}

static void note_other_nodes(struct node_report *report, const json_t *database)
{
	const json_t *nodes = json_object_get(database, "nodes");

	for (size_t i = 0; i < json_array_size(nodes); i++) {
		const json_t *node = json_array_get(nodes, i);
		const char *name = json_text_at(node, "name");

		if (json_is_true(json_object_get(node, "alive")) &&
		    !text_equal(name, json_text_at(report->status, "node")))
			json_object_set_new(report->other_nodes, name, json_true());
	}
}

/* Only the database can tell these. Until it has answered once, nor is it known what it lacks. */
static void forget_old_facts(json_t *database, const struct outlook *outlook)
{
	if (!outlook->confirmed_once)
		json_object_set_new(database, "unwritten", json_null());
	json_object_update_new(
		database, json_pack("{s[] sn sb}", "nodes", "standing_by_for", "listening", false));
}

static void add_verdict(struct node_report *report, struct node_verdict verdict)
{
	report->verdict = report->databases++ ? verdict_join(report->verdict, verdict) : verdict;
}

static void report_database(struct node_report *report, struct feeder *feeder)
{
	const char *name = feeder_settings(feeder)->name;
	struct verdict_facts facts = report->node;
	json_t *database = feeder_describe(feeder, report->problems, &facts.claims);

	facts.connected = json_is_true(json_object_get(database, "connected"));
	facts.connecting = !facts.connected && !*json_text_at(database, "reason");
	facts.standing_by = json_text_at(database, "standing_by_for");
	facts.at_limit =
		has_problem(report->problems, name, "daily_limit_reached monthly_limit_reached");
	facts.outlook = outlook_of(report->gateway->scheduler, name);
	if (facts.connected)
		describe_hosts(database, name, report->problems);
	else
		forget_old_facts(database, &facts.outlook);

	struct node_verdict verdict = verdict_of(&facts);
	add_verdict(report, verdict);
	report->databases_ready += facts.claims;
	modem_set_join(&report->modems, &facts.outlook.modems);
	modem_set_join(&report->modems_ready, &facts.outlook.ready);
	note_other_nodes(report, database);
	json_object_set_new(database, "verdict", json_string(verdict_state_name(verdict.state)));
	json_array_append_new(json_object_get(report->status, "databases"), database);
}

static void report_reopening(struct node_report *report, const char *name)
{
	static const char reason[] = "the reload is waiting for the parts in flight";

	problem_add(
		report->problems,
		(struct problem){ "database_connecting", true, "database", name, .detail = reason },
		"database %s is not in use: %s", name, reason);
	add_verdict(report, (struct node_verdict){ VERDICT_STARTING, CAUSE_NONE });
}

static void report_node(struct node_report *report)
{
	struct gateway *gateway = report->gateway;
	struct fault why;
	bool damaged = false;

	report->node.journal_fails = journal_trouble(gateway->journal, &damaged, &why);
	if (report->node.journal_fails)
		problem_add(
			report->problems, (struct problem){ "journal_failing", .detail = why.text },
			"nothing is sent, because the journal in state_dir cannot be written: %s",
			why.text);
	scheduler_describe(gateway->scheduler, report->status, report->problems);
	report->node.node_paused = json_is_true(json_object_get(report->status, "paused"));

	pthread_rwlock_rdlock(&gateway->threads_lock);
	const struct thread_set *threads = &gateway->threads;
	for (size_t i = 0; i < threads->config->database_count; i++) {
		const char *name = threads->config->databases[i].name;

		if (*report->scope && !text_alike(name, report->scope))
			continue;
		if (threads->feeders[i])
			report_database(report, threads->feeders[i]);
		else
			report_reopening(report, name);
	}
	credit_describe(gateway->credit, threads->config, json_object_get(report->status, "modems"),
	                report->problems);
	receive_describe_orphans(gateway->journal, threads->config, report->problems);
	pthread_rwlock_unlock(&gateway->threads_lock);
}

static struct node_report report_begin(struct gateway *gateway, const char *scope)
{
	struct node_report report = { gateway, scope, .problems = json_array(),
		                      .verdict = { VERDICT_STOPPED, CAUSE_NO_DATABASE },
		                      .other_nodes = json_object() };

	report.status = json_pack("{so ss sI so s[]}", "node",
	                          json_text("%s", journal_node(gateway->journal)), "version",
	                          SMSBRIDGE_VERSION, "uptime_seconds",
	                          (json_int_t)((clock_now() - gateway->started_at) / SECOND),
	                          "attention", report.problems, "databases");
	report_node(&report);
	return report;
}

/* The modems and the other problems may be other customers'. */
static void narrow(struct node_report *report)
{
	json_array_clear(json_object_get(report->status, "modems"));
	for (size_t i = json_array_size(report->problems); i-- > 0;)
		if (!is_about(json_array_get(report->problems, i), report->scope))
			json_array_remove(report->problems, i);
}

static int size_of(const struct modem_set *modems)
{
	int size = 0;

	for (size_t i = 0; (i = modem_set_next(modems, i)) < CONFIG_MAX_MODEMS; i++)
		size++;
	return size;
}

json_t *gateway_status_of(struct gateway *gateway, const char *database)
{
	struct node_report report = report_begin(gateway, database);

	problem_sources_describe(report.problems);
	if (*database)
		narrow(&report);
	problems_spell_out(report.status);

	json_t *verdict = verdict_describe(report.verdict, report.problems);
	json_object_update_new(
		verdict, json_pack("{si si si si si}", "modems", size_of(&report.modems),
	                           "modems_ready", size_of(&report.modems_ready), "databases",
	                           report.databases, "databases_ready", report.databases_ready,
	                           "other_nodes", (int)json_object_size(report.other_nodes)));
	json_object_set_new(report.status, "verdict", verdict);
	json_object_set_new(report.status, "healthy",
	                    json_boolean(verdict_is_healthy(report.verdict)));
	json_decref(report.other_nodes);
	return report.status;
}

json_t *gateway_status(struct gateway *gateway)
{
	return gateway_status_of(gateway, "");
}

bool gateway_is_healthy(struct gateway *gateway)
{
	struct node_report report = report_begin(gateway, "");

	json_decref(report.other_nodes);
	json_decref(report.status);
	return verdict_is_healthy(report.verdict);
}

bool gateway_allowance(struct gateway *gateway, const struct config *config, const char *database,
                       struct finish_facts *facts)
{
	return outlook_allowance(gateway->scheduler, config, database, facts);
}

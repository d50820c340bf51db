#include "database/link.h"

#include "base/json.h"
#include "base/text.h"
#include "pool/host_source.h"
#include "pool/hosts.h"

static bool list_url_hosts(struct pool *pool, const struct database_url *url, struct fault *why)
{
	size_t count = url->addresses.count;
	struct host_entry *entries = memory_new(count, sizeof *entries);
	char(*labels)[HOST_NAME_SIZE] = memory_new(count, sizeof *labels);
	bool listed = true;

	for (size_t i = 0; listed && i < count; i++) {
		entries[i] = (struct host_entry){ labels[i], url->addresses.items[i] };
		listed = database_url_label(url, entries[i].address, labels[i], why);
	}
	listed = listed && pool_set_hosts(pool, entries, count, why);
	free(labels);
	free(entries);
	return listed;
}

static bool find_hosts(struct database *database, const struct database_url *url, struct fault *why)
{
	const struct database_config *config = database->config;

	if (!config->hosts_file && !config->zookeeper)
		return list_url_hosts(database->pool, url, why) || fault_within(why, "url");
	if (url->driver->hostless)
		return fault_set(why, "this kind of database has no hosts; remove %s",
		                 config->hosts_file ? "hosts_file" : "zookeeper");
	database->host_source =
		config->hosts_file ? host_source_file(database->pool, config->hosts_file)
				   : host_source_zookeeper(database->pool, config->zookeeper, why);
	return database->host_source != NULL;
}

struct database *database_open(const struct database_config *config, struct fault *why)
{
	struct database_url *url = database_url_parse(config->url, config->password, why);

	if (!url) {
		fault_prefix(why, "url");
		return NULL;
	}
	struct database *database = memory_new(1, sizeof *database);

	database->config = config;
	database->driver = url->driver;
	database->dialect = url->driver->dialect(NULL);
	database->pool = database_pool_open(config, url);
	if (find_hosts(database, url, why))
		return database;
	database_close(database);
	return NULL;
}

void database_close(struct database *database)
{
	if (!database)
		return;
	host_source_close(database->host_source);
	pool_close(database->pool);
	if (database->layout)
		database->release_layout(database->layout);
	free(database);
}

const struct db_dialect *database_dialect(const struct database *database)
{
	return database->dialect;
}

static json_t *describe_host(const struct host_report *host)
{
	return json_pack(
		"{s:o, s:s, s:b, s:i, s:i, s:I, s:o, s:o}", "name", json_text("%s", host->name),
		"state", host_state_name(host->state), "selected", host->selected, "busy",
		host->busy, "idle", host->idle, "failures", (json_int_t)host->failures,
		"last_failure", json_text("%s", host->last_failure.text), "last_failure_at",
		json_stamp(host->failed_at ? clock_wall() - (clock_now() - host->failed_at) : 0));
}

static json_t *describe_pool(struct pool *pool)
{
	struct pool_figures now = pool_figures(pool);
	const struct {
		const char *name;
		int64_t value;
	} figures[] = {
		{ "max_connections", now.max_size },
		{ "busy", now.busy },
		{ "idle", now.idle },
		{ "waiting", now.waiting },
		{ "borrows", now.borrows },
		{ "failed_borrows", now.failed_borrows },
		{ "waits", now.waits },
		{ "wait_micros", now.wait_micros },
		{ "longest_wait_micros", now.longest_wait_micros },
		{ "opened", now.opened },
		{ "closed", now.closed },
		{ "leaks", now.leaks },
	};
	json_t *described = json_object();

	for (size_t i = 0; i < COUNT_OF(figures); i++)
		json_object_set_new(described, figures[i].name, json_integer(figures[i].value));
	return described;
}

json_t *database_describe(struct database *database)
{
	const struct db_dialect *dialect = database_dialect(database);
	size_t count = 0;
	struct host_report *reports = pool_report_hosts(database->pool, &count);
	json_t *hosts = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(hosts, describe_host(&reports[i]));
	free(reports);
	return json_pack("{s:s, s:o, s:o}", "engine", dialect ? dialect->name : "odbc", "hosts",
	                 hosts, "pool", describe_pool(database->pool));
}

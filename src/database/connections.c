/* The pool's factory and settings, and the replacing of a dead connection. */
#include "database/link.h"

#include "base/text.h"

#include <string.h>

/* Owns all that it needs, because a connection attempt may outlive the configuration. */
struct origin {
	struct database_url *url;
	char **init_sql;
	size_t init_count;
	msec timeout;
	bool servers_zone;
	_Atomic int64_t losses;
};

static enum pool_verdict verdict_on(enum db_status status)
{
	switch (status) {
	case DB_OK:
		return POOL_OK;
	case DB_READ_ONLY:
		return POOL_READ_ONLY;
	case DB_BUSY:
	case DB_LOST:
		return POOL_LOST;
	case DB_REFUSED:
	case DB_DUPLICATE:
	case DB_MISSING:
	case DB_DENIED:
	case DB_DAMAGED:
		break;
	}
	return POOL_REFUSED;
}

static enum db_status connect_to(const struct origin *origin, const char *address,
                                 struct deadline by, void **connection, struct fault *why)
{
	struct database_host host;

	if (!database_url_host(origin->url, address, &host, why))
		return DB_REFUSED;
	struct db_site site = database_url_site(origin->url, &host);

	site.timeout = origin->timeout;
	site.servers_zone = origin->servers_zone;
	enum db_status status = origin->url->driver->open(&site, by, connection, why);

	database_host_clear(&host);
	return status;
}

/* A server quotes the statement that it refuses, and this one may hold a key or a password. */
static void hide_quoted(struct fault *why)
{
	int length = (int)strcspn(why->text, "'\"`\n");

	if (why->text[length])
		fault_format(why, "%.*s...", length, why->text);
}

static enum db_status run_init_sql(const struct origin *origin, void *connection,
                                   struct deadline by, struct fault *why)
{
	for (size_t i = 0; i < origin->init_count; i++) {
		enum db_status status =
			origin->url->driver->script(connection, origin->init_sql[i], by, why);

		if (status != DB_OK) {
			hide_quoted(why);
			fault_prefix(why, "init_sql number %zu", i + 1);
			return status;
		}
	}
	return DB_OK;
}

static enum pool_verdict open_link(void *context, const char *address, struct deadline by,
                                   void **item, struct fault *why)
{
	struct origin *origin = context;
	const struct db_driver *driver = origin->url->driver;
	void *connection = NULL;
	enum db_status status = connect_to(origin, address, by, &connection, why);

	if (status != DB_OK)
		return verdict_on(status);
	status = run_init_sql(origin, connection, by, why);
	if (status != DB_OK) {
		driver->close(connection);
		return verdict_on(status);
	}
	struct session_link *link = memory_new(1, sizeof *link);

	*link = (struct session_link){ .driver = driver,
		                       .connection = connection,
		                       .dialect = driver->dialect(connection),
		                       .losses = &origin->losses,
		                       .earlier_losses = origin->losses };
	*item = link;
	return POOL_OK;
}

static enum pool_verdict probe_link(void *context, void *item, struct deadline by,
                                    struct fault *why)
{
	const struct session_link *link = item;
	enum db_status status = link->driver->probe(link->connection, by, why);

	(void)context;
	/* One that was never lent may only have tried a standby. */
	if (status != DB_OK && link->loan)
		++*link->losses;
	return verdict_on(status);
}

static void close_link(void *context, void *item)
{
	struct session_link *link = item;

	(void)context;
	link->driver->close(link->connection);
	free(link);
}

/* The pool closes the dead connection in a link of its own, so that the session's stays put. */
static void give_back_dead(struct session_link *link)
{
	++*link->losses;
	link->loan->item = memory_copy(link, sizeof *link);
	pool_return(link->loan, POOL_LOST, link->failure == DB_OK ? NULL : &link->failure_reason);
	*link = (struct session_link){ .driver = link->driver, .dialect = link->dialect };
}

static bool has_hung_up(const struct session_link *link)
{
	return link->driver->hung_up && link->driver->hung_up(link->connection);
}

void link_replace(struct session_link *link, struct database *database)
{
	struct deadline by = deadline_after(database->config->timeout);

	do {
		give_back_dead(link);
		struct pool_loan *loan = pool_borrow(
			database->pool, greatest(by.at - clock_now(), 0), &link->failure_reason);

		if (!loan) {
			link->failure = DB_LOST;
			return;
		}
		*link = *(struct session_link *)loan->item;
		free(loan->item);
		loan->item = link;
		link->loan = loan;
		link->untried = false;
	} while (has_hung_up(link));
}

void link_replace_if_hung_up(struct session_link *link, struct database *database)
{
	link->untried = false;
	if (has_hung_up(link))
		link_replace(link, database);
}

static bool name_host(void *context, const char *address, char *name, struct fault *why)
{
	const struct origin *origin = context;

	return database_url_label(origin->url, address, name, why);
}

static void release_origin(void *context)
{
	struct origin *origin = context;

	for (size_t i = 0; i < origin->init_count; i++)
		free(origin->init_sql[i]);
	free(origin->init_sql);
	database_url_free(origin->url);
	free(origin);
}

static struct origin *origin_new(const struct database_config *config, struct database_url *url)
{
	struct origin *origin = memory_new(1, sizeof *origin);

	*origin = (struct origin){ .url = url,
		                   .init_sql = memory_new(config->init_sql.count, sizeof(char *)),
		                   .init_count = config->init_sql.count,
		                   .timeout = config->timeout,
		                   /* Other people's tables hold local times. */
		                   .servers_zone = layout_traits(config)->has_local_times };
	for (size_t i = 0; i < origin->init_count; i++)
		origin->init_sql[i] = text_new(config->init_sql.items[i]);
	return origin;
}

struct pool *database_pool_open(const struct database_config *config, struct database_url *url)
{
	static const struct pool_factory factory = { .open = open_link,
		                                     .probe = probe_link,
		                                     .close = close_link,
		                                     .name_host = name_host,
		                                     .release = release_origin };
	static const enum pool_selector selectors[] = { [SELECT_WRITABLE] = POOL_FIRST_WRITABLE,
		                                        [SELECT_RANDOM] = POOL_RANDOM,
		                                        [SELECT_STICKY] = POOL_STICKY,
		                                        [SELECT_NAMED] = POOL_BY_NAME };
	char *name = text_format("database %s", config->name);
	struct pool_settings settings = { .name = name,
		                          .selector = selectors[config->selector],
		                          .host_name = config->host_name,
		                          .max_size = config->max_connections,
		                          .min_idle = config->min_idle,
		                          .max_uses = config->max_uses,
		                          .lazy_start = config->lazy_start,
		                          .shares_hosts = url->driver != &sqlite_driver,
		                          .timeout = config->timeout,
		                          .idle_timeout = config->idle_timeout,
		                          .max_lifetime = config->max_lifetime,
		                          .keep_alive = config->keep_alive,
		                          .leak_warning = config->leak_warning };
	struct pool *pool = pool_open(&settings, &factory, origin_new(config, url));

	free(name);
	return pool;
}

#include "database/url.h"

#include "base/net.h"
#include "base/text.h"
#include "db/odbc_string.h"

#include <ctype.h>
#include <curl/curl.h>
#include <stdio.h>
#include <string.h>

#define SAMPLE_URLS                                                                                \
	"postgresql://user@host/name, mysql://user@host/name, sqlite:PATH or odbc:DSN=NAME"

static const struct db_driver *const DRIVERS[] = { &postgres_driver, &mysql_driver, &sqlite_driver,
	                                           &odbc_driver };

static void list_add(struct text_list *list, char *text)
{
	list->items = memory_resize(list->items, list->count + 2, sizeof *list->items);
	list->items[list->count++] = text;
	list->items[list->count] = NULL;
}

static void list_clear(struct text_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
}

/* NULL for nothing. A % that starts no escape stands for itself. */
static char *decode(const char *text, size_t length)
{
	char *decoded = length ? curl_easy_unescape(NULL, text, (int)length, NULL) : NULL;
	char *copy = decoded ? text_new(decoded) : NULL;

	curl_free(decoded);
	return copy;
}

static void replace(char **place, char *text)
{
	free(*place);
	*place = text;
}

static void fill(char **place, const char *text)
{
	if (!*place && text)
		*place = text_new(text);
}

static bool read_port(const char *text, int *port, struct fault *why)
{
	int64_t number = 0;

	if (!text || !text_to_number(text, &number) || number < 1 || number > 65535)
		return fault_set(why, "a port is a number from 1 to 65535");
	*port = (int)number;
	return true;
}

static bool looks_like_host(const char *name)
{
	if (name[0] == '/')
		return !strchr(name, ',');
	for (; *name; name++)
		if (!isalnum((unsigned char)*name) && !strchr(".-_:%", *name))
			return false;
	return true;
}

static bool read_place(const char *place, struct database_host *host, struct fault *why)
{
	struct net_address address;

	if (!*place)
		return true;
	if (*place == ':' && !strchr(place + 1, ':'))
		return read_port(place + 1, &host->port, why);
	if (net_parse_address(place, 0, &address, why)) {
		host->name = decode(address.host, strlen(address.host));
		host->port = address.port;
	}
	if (!host->name || !looks_like_host(host->name))
		return fault_set(why, "a host is written as NAME, NAME:PORT or [IPv6]:PORT, with a "
		                      "port up to 65535, and after USER:PASSWORD@ if it has those");
	return true;
}

/* The last @ ends the password and the first : starts it, so it may hold both as they are. */
static bool read_address(const char *address, struct database_host *host, struct fault *why)
{
	const char *at = strrchr(address, '@');

	*host = (struct database_host){ 0 };
	if (strstr(address, "://"))
		return fault_set(why, "a host is written as USER:PASSWORD@NAME:PORT, not as a URL");
	if (strstr(address, "%00"))
		return fault_set(why, "%%00 would be a NUL; write a plain %% as %%25");
	if (at) {
		size_t length = (size_t)(at - address);
		size_t user = (size_t)least((int64_t)strcspn(address, ":"), (int64_t)length);

		host->user = decode(address, user);
		host->password =
			user < length ? decode(address + user + 1, length - user - 1) : NULL;
	}
	if (read_place(at ? at + 1 : address, host, why))
		return true;
	database_host_clear(host);
	return false;
}

bool database_url_host(const struct database_url *url, const char *address,
                       struct database_host *host, struct fault *why)
{
	const struct database_host *usual = &url->usual;

	if (!read_address(address, host, why))
		return false;
	if (usual->name && text_equal(host->name, "localhost"))
		replace(&host->name, NULL);
	fill(&host->name, usual->name);
	host->port = host->port ? host->port : usual->port;
	fill(&host->user, usual->user);
	if (text_equal(host->user, usual->user))
		fill(&host->password, usual->password);
	fill(&host->password, url->spare_password);
	return true;
}

void database_host_clear(struct database_host *host)
{
	free(host->name);
	free(host->user);
	free(host->password);
	*host = (struct database_host){ 0 };
}

bool database_url_label(const struct database_url *url, const char *address,
                        char label[HOST_NAME_SIZE], struct fault *why)
{
	struct database_host host;

	if (url->driver == &odbc_driver) {
		char *server = odbc_server_in(url->database);

		text_copy(label, HOST_NAME_SIZE, server);
		free(server);
		return true;
	}
	if (!database_url_host(url, address, &host, why))
		return false;
	const char *name = host.name ? host.name : "local";
	bool ipv6 = name[0] != '/' && strchr(name, ':');
	int length = snprintf(label, HOST_NAME_SIZE, ipv6 ? "[%.110s]" : "%.110s", name);

	if (host.port)
		snprintf(label + length, HOST_NAME_SIZE - (size_t)length, ":%d", host.port);
	database_host_clear(&host);
	return true;
}

struct db_site database_url_site(const struct database_url *url, const struct database_host *host)
{
	return (struct db_site){ .host = host->name,
		                 .port = host->port,
		                 .user = host->user,
		                 .password = host->password,
		                 .database = url->database,
		                 .options = (const char *const *)url->options.items };
}

static void add_host_identity(const struct database_url *url, const char *address,
                              struct buffer *identity)
{
	struct database_host host;
	struct fault why;

	if (!database_url_host(url, address, &host, &why))
		return;
	buffer_format(identity, "%s@%s:%d\n", host.user ? host.user : "",
	              host.name ? host.name : "", host.port);
	database_host_clear(&host);
}

void database_url_add_identity(const struct database_url *url, struct buffer *identity)
{
	buffer_format(identity, "%s\n", url->driver->schemes[0]);
	if (url->driver == &odbc_driver) {
		odbc_add_identity(url->database, identity);
		return;
	}
	buffer_format(identity, "%s\n", url->database ? url->database : "");
	for (size_t i = 0; i < url->addresses.count; i++)
		add_host_identity(url, url->addresses.items[i], identity);
	/* libpq's `options` can set the search path. */
	for (size_t i = 0; i < url->options.count; i += 2)
		if (names_include("hostaddr service options", url->options.items[i]))
			buffer_format(identity, "%s=%s\n", url->options.items[i],
			              url->options.items[i + 1]);
}

/* Where the option's value belongs, if it is a part of the URL spelled another way. */
static char **place_of_option(struct database_url *url, const char *name)
{
	if (text_equal(name, "host") || text_equal(name, "socket"))
		return &url->usual.name;
	if (text_equal(name, "user"))
		return &url->usual.user;
	if (text_equal(name, "password"))
		return &url->usual.password;
	return text_equal(name, "dbname") ? &url->database : NULL;
}

static bool take_option(struct database_url *url, const char *name, const char *value,
                        struct fault *why)
{
	char **place = place_of_option(url, name);

	if (text_equal(name, "port"))
		return read_port(value, &url->usual.port, why);
	if (place == &url->usual.name && !looks_like_host(value))
		return fault_set(why, "the option %s takes one host, or a socket's path", name);
	if (place) {
		replace(place, text_new(value));
	} else {
		list_add(&url->options, text_new(name));
		list_add(&url->options, text_new(value));
	}
	return true;
}

static bool read_options(struct database_url *url, const char *text, struct fault *why)
{
	bool good = true;

	for (text += strspn(text, "&"); good && *text; text += strspn(text, "&")) {
		size_t length = strcspn(text, "&");
		size_t name_length = strcspn(text, "=&");
		char *name = decode(text, name_length);
		char *value = name_length < length
		                      ? decode(text + name_length + 1, length - name_length - 1)
		                      : NULL;

		good = name && value
		               ? take_option(url, name, value, why)
		               : fault_set(why, "options are written as ?NAME=VALUE&NAME=VALUE");
		free(name);
		free(value);
		text += length;
	}
	return good;
}

/*
 * Finds the end of the hosts. A / or ? before the last @ is taken as part of a password, unless
 * that @ could as well belong to the database's name or to an option.
 */
static bool measure_hosts(const char *text, size_t *length, struct fault *why)
{
	const char *last_at = strrchr(text, '@');
	const char *first_end = text + strcspn(text, "/?");

	*length = (size_t)(first_end - text);
	if (!last_at || last_at < first_end)
		return true;
	const char *question = strchr(text, '?');
	const char *equals = question ? strchr(question, '=') : NULL;
	const char *colon = strchr(text, ':');

	if (strchr(text, '@') < first_end || !colon || colon > first_end ||
	    (equals && equals < last_at))
		return fault_set(why,
		                 "it is unclear where the password ends; in it write / as %%2F "
		                 "and ? as %%3F, and after the host write @ as %%40");
	*length = (size_t)(last_at - text) + strcspn(last_at, "/?");
	return true;
}

static bool read_hosts(struct database_url *url, const char *text, size_t length, struct fault *why)
{
	for (size_t start = 0; start <= length;) {
		size_t one = (size_t)least((int64_t)strcspn(text + start, ","),
		                           (int64_t)(length - start));

		list_add(&url->addresses, memory_copy(text + start, one));
		if (!one && length)
			return fault_set(why, "a comma has no host beside it");
		start += one + 1;
	}
	if (memchr(text, '@', length) && !strchr(url->addresses.items[0], '@'))
		return fault_set(why, "write a comma in a password as %%2C; and if any host has a "
		                      "user of its own, the first needs one too");
	if (!read_address(url->addresses.items[0], &url->usual, why))
		return false;
	/* The others share only the first host's login. */
	replace(&url->usual.name, NULL);
	url->usual.port = 0;
	return true;
}

static bool read_remote(struct database_url *url, const char *text, struct fault *why)
{
	size_t hosts = 0;

	if (!text_starts_with(text, "//"))
		return fault_set(why, "// is missing; write " SAMPLE_URLS);
	text += strlen("//");
	if (strstr(text, "%00"))
		return fault_set(why, "%%00 would be a NUL; write a plain %% as %%25");
	if (!measure_hosts(text, &hosts, why) || !read_hosts(url, text, hosts, why))
		return false;
	text += hosts + (text[hosts] == '/');
	size_t name = strcspn(text, "?");

	url->database = decode(text, name);
	return !text[name] || read_options(url, text + name + 1, why);
}

static bool read_hostless(struct database_url *url, const char *text, struct fault *why)
{
	url->database = text_new(text);
	list_add(&url->addresses, text_new(""));
	return *text || fault_set(why, "nothing follows the scheme; write " SAMPLE_URLS);
}

static const struct db_driver *driver_for(const char *text, size_t length)
{
	char scheme[16];

	snprintf(scheme, sizeof scheme, "%.*s", (int)length, text);
	for (size_t i = 0; i < COUNT_OF(DRIVERS); i++)
		for (const char *const *known = DRIVERS[i]->schemes; *known; known++)
			if (text_alike(*known, scheme))
				return DRIVERS[i];
	return NULL;
}

static bool check_hosts(const struct database_url *url, struct fault *why)
{
	bool good = true;

	for (size_t i = 0; good && i < url->addresses.count; i++) {
		struct database_host host;

		if (!database_url_host(url, url->addresses.items[i], &host, why))
			return false;
		struct db_site site = database_url_site(url, &host);

		good = !url->driver->check || url->driver->check(&site, why);
		database_host_clear(&host);
	}
	return good;
}

static bool read_url(struct database_url *url, const char *text, struct fault *why)
{
	size_t scheme = strcspn(text, ":");

	url->driver = text[scheme] ? driver_for(text, scheme) : NULL;
	if (!url->driver)
		return fault_set(why, "this kind of database is not known; write " SAMPLE_URLS);
	text += scheme + 1;
	return (url->driver->hostless ? read_hostless(url, text, why)
	                              : read_remote(url, text, why)) &&
	       check_hosts(url, why);
}

struct database_url *database_url_parse(const char *text, const char *password, struct fault *why)
{
	struct database_url *url = memory_new(1, sizeof *url);

	fill(&url->spare_password, password);
	if (read_url(url, text, why))
		return url;
	database_url_free(url);
	return NULL;
}

void database_url_free(struct database_url *url)
{
	if (!url)
		return;
	free(url->database);
	list_clear(&url->options);
	list_clear(&url->addresses);
	database_host_clear(&url->usual);
	free(url->spare_password);
	free(url);
}

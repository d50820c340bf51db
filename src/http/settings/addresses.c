#include "http/settings/addresses.h"

#include "base/file.h"
#include "base/net.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"
#include "database/url.h"
#include "port/usb_name.h"

#include <assert.h>
#include <string.h>

#define PLAIN_OPTIONS                                                                              \
	"sslmode channel_binding ssl_min_protocol_version sslsni gssencmode connect_timeout "      \
	"application_name target_session_attrs pooler keepalives keepalives_idle "                 \
	"keepalives_interval keepalives_count tcp_user_timeout"

/* A data source may have its own password, so nothing beside its name may say where that goes. */
#define ODBC_LOGIN "(UID|PWD)=[^;{}]+"
#define ODBC_DATA_SOURCE "DSN=\\w[\\w .-]*(; *" ODBC_LOGIN ")*;?"
/* Without UID, SQL Server's drivers would sign in as the service's own account. */
#define ODBC_SQL_SERVER                                                                            \
	"(?=.*; *UID=[^; ])Driver=(?<open>\\{)?((ODBC Driver \\d\\d for )?SQL Server|FreeTDS)"     \
	"(?(<open>)\\})(; *(" ODBC_LOGIN "|Database=\\w[\\w .-]*|Port=\\d+|"                       \
	"Server=(tcp:)?\\w[\\w.-]*(\\\\\\w+)?(,\\d+)?|"                                            \
	"(Encrypt|Encryption|TrustServerCertificate|MultiSubnetFailover)=\\w+))+;?"

static bool matches(const char *expression, const char *text)
{
	struct fault why;
	struct pattern *pattern = pattern_compile(expression, &why);

	assert(pattern);

	bool found = pattern_search(pattern, text, NULL) == PATTERN_MATCHES;
	pattern_free(pattern);
	return found;
}

/* By the system's list, so that nothing is opened. Only root can make a name in these folders. */
static bool is_serial_port(const char *path)
{
	struct port_list system = { 0 };
	struct port_list named = { 0 };

	if (!matches("^(/dev/(serial/by-(id|path)/)?\\w[\\w.:+@#=-]*|COM\\d+)\\z", path))
		return false;
	port_list_system(&system, "");
	port_list_matching(&named, path);

	bool listed = named.count == 1 && port_list_find(&system, named.entries[0].stamp);
	port_list_free(&named);
	port_list_free(&system);
	return listed;
}

bool address_allow_device(const char *device, struct fault *why)
{
	return text_starts_with(device, "tcp://") || is_usb_name(device) ||
	       is_serial_port(device) ||
	       fault_set(why, "name a serial port that is present, usb:VENDOR:PRODUCT or "
	                      "tcp://HOST:PORT; anything else can be set only in the file");
}

bool address_allow_console(const char *listen, const char *in_use, struct fault *why)
{
	struct net_address wanted;
	struct net_address used;

	if (!listen)
		return fault_set(why, "the console can be turned off only in the file");
	if (!net_parse_address(listen, -1, &wanted, why))
		return false;
	/* The restart frees our own port. */
	if (in_use && net_parse_address(in_use, -1, &used, why) && used.port == wanted.port)
		wanted.port = 0;

	io_handle listener = net_listen(&wanted, why);
	io_close(listener);
	return listener != NO_HANDLE || fault_within(why, "the console could not open there");
}

static bool allow_hosts(const struct database_url *url, struct fault *why)
{
	for (size_t i = 0; i < url->addresses.count; i++) {
		struct database_host host;

		if (!database_url_host(url, url->addresses.items[i], &host, why))
			return false;

		bool is_path = host.name && host.name[0] == '/';
		database_host_clear(&host);
		if (is_path)
			return fault_set(why, "a socket's path can be set only in the file");
	}
	return true;
}

static bool allow_url(const struct database_url *url, struct fault *why)
{
	if (url->driver == &odbc_driver)
		return matches("^(" ODBC_DATA_SOURCE "|" ODBC_SQL_SERVER ")\\z", url->database) ||
		       fault_set(why,
		                 "write odbc:DSN=NAME;UID=USER, or odbc:Driver={ODBC Driver 18 "
		                 "for SQL Server};Server=HOST;Database=NAME;UID=USER; other "
		                 "drivers and keywords can be set only in the file");
	if (url->driver->hostless)
		return fault_set(why, "a SQLite file can be named only in the configuration file");
	for (size_t i = 0; i < url->options.count; i += 2)
		if (!names_include(PLAIN_OPTIONS, url->options.items[i]))
			return fault_set(why, "options that can name a file or a library, such as "
			                      "sslkey, can be set only in the file");
	return allow_hosts(url, why);
}

bool address_allow_database(const char *text, struct fault *why)
{
	struct database_url *url = database_url_parse(text, NULL, why);
	bool allowed = url && allow_url(url, why);

	database_url_free(url);
	return allowed;
}

static bool has_password_file(void)
{
#ifdef _WIN32
	const char *home = getenv("APPDATA");
	const char *name = "postgresql/pgpass.conf";
#else
	const char *home = getenv("HOME");
	const char *name = ".pgpass";
#endif
	char *path = path_from(home, name);
	bool exists = !home || file_exists(path);

	free(path);
	return exists;
}

static bool has_own_password(const struct db_driver *driver)
{
	if (driver == &postgres_driver)
		return getenv("PGPASSWORD") || getenv("PGPASSFILE") || getenv("PGSERVICE") ||
		       has_password_file();
	return driver == &mysql_driver && getenv("MYSQL_PWD");
}

static bool lacks_password(const struct database_url *url)
{
	bool lacks = false;

	for (size_t i = 0; !lacks && i < url->addresses.count; i++) {
		struct database_host host = { 0 };
		struct fault why;

		lacks = !database_url_host(url, url->addresses.items[i], &host, &why) ||
		        !host.password;
		database_host_clear(&host);
	}
	return lacks;
}

bool address_allow_password(const struct database_config *database, struct fault *why)
{
	const char *password = database->password;
	struct database_url *url = database_url_parse(database->url, password, why);
	bool allowed = url != NULL;

	if (url && has_own_password(url->driver) && lacks_password(url))
		allowed = fault_set(why, "give it, or the driver could send one from the service's "
		                         "environment to this address");
	/* A driver that does not know }} would take the rest for further keywords. */
	else if (url && url->driver == &odbc_driver && password && matches("\\}.*;", password))
		allowed = fault_set(why,
		                    "for ODBC, one with a ; after a } can be set only in the file");
	database_url_free(url);
	return allowed;
}

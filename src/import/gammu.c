/* From gammu-smsdrc(5). */
#include "base/path.h"
#include "base/text.h"
#include "base/url_escape.h"
#include "config/text_file.h"
#include "import/import.h"

#include <string.h>
#include <strings.h>

static const char NO_DATABASE[] = "no [database] could be made, so the tables are not served";

/* "at", or with a speed, as in "at19200". */
static bool speaks_at(const char *connection)
{
	return !strncasecmp(connection, "at", 2) &&
	       !connection[2 + strspn(connection + 2, "0123456789")];
}

static void add_modem(struct old_section *phone, struct old_section *smsd, struct new_config *made)
{
	struct old_setting *connection = old_take(phone, "Connection");
	struct old_setting *device = old_take(phone, old_has(phone, "Device") ? "Device" : "Port");

	if (connection && !speaks_at(connection->value)) {
		old_lose(connection, "only modems that take AT commands are supported");
		old_lose(device, "only modems that take AT commands are supported");
		return;
	}
	if (!device || text_equal(device->value, "/dev/null")) {
		old_lose(device, "this is no modem");
		new_advise(made, "No modem is named. `smsbridge scan` prints a section for each.");
		old_lose_all(smsd, "PIN SMSC PhoneID Receive Send", "no modem is named");
		return;
	}

	struct old_setting *id = old_take(smsd, "PhoneID");
	struct old_setting *send = old_take(smsd, "Send");
	struct new_section *modem = new_named(made, "modem", id ? id->value : "modem1");
	int length = (int)strlen(device->value);

	/* Windows ports are written "com3:". */
	new_set(modem, "device", device, "%.*s", length - (device->value[length - 1] == ':'),
	        device->value);
	if (connection && connection->value[2])
		new_set(modem, "baud", connection, "%s", connection->value + 2);
	new_copy(modem, "phone_id", id);
	new_copy(modem, "pin", old_take(smsd, "PIN"));
	new_copy(modem, "smsc", old_take(smsd, "SMSC"));
	if (old_is_false(old_take(smsd, "Receive")))
		new_set(modem, "receive", NULL, "no");
	if (old_is_false(send)) {
		new_set(modem, "reserved", send, "yes");
		old_lose(send, "the modem still sends a message that names it");
	}
}

/* A host is NAME, NAME:PORT or NAME:/SOCKET. */
static void add_server_url(struct buffer *url, const char *scheme, struct old_section *smsd,
                           const char *host)
{
	const char *user = old_text(smsd, "User");
	const char *name = old_text(smsd, "Database");
	const char *socket = *host == '/' ? host : strstr(host, ":/");

	buffer_format(url, "%s://", scheme);
	url_add_encoded(url, user ? user : "root");
	buffer_format(url, "@%s/", socket ? "" : host);
	url_add_encoded(url, name ? name : "sms");
	if (!socket)
		return;
	buffer_add_text(url, text_equal(scheme, "mysql") ? "?socket=" : "?host=");
	url_add_encoded(url, socket + (*socket == ':'));
}

static bool make_url(struct old_config *old, struct old_section *smsd, const char *driver,
                     struct buffer *url)
{
	const char *host = old_text(smsd, old_has(smsd, "Host") ? "Host" : "PC");

	host = host ? host : "localhost";
	if (text_alike(driver, "native_mysql") || text_alike(driver, "mysql")) {
		add_server_url(url, "mysql", smsd, host);
	} else if (text_alike(driver, "native_pgsql") || text_alike(driver, "pgsql")) {
		add_server_url(url, "postgresql", smsd, host);
	} else if (text_alike(driver, "sqlite3")) {
		const char *folder = old_text(smsd, "DBDir");
		const char *name = old_text(smsd, "Database");
		char *joined = text_format("%s/%s", folder ? folder : ".", name ? name : "sms");
		char *path = path_from(old->folder, joined);

		buffer_format(url, "sqlite:%s", path);
		old_not_needed(smsd, "User Password");
		free(path);
		free(joined);
	} else if (text_alike(driver, "odbc")) {
		buffer_format(url, "odbc:DSN=%s", host);
		if (old_has(smsd, "User"))
			buffer_format(url, ";UID=%s", old_text(smsd, "User"));
		old_not_needed(smsd, "Database");
	}
	return url->length;
}

static void add_database(struct old_config *old, struct old_section *smsd,
                         struct old_setting *service, struct old_setting *reports,
                         struct new_config *made)
{
	/* Old files name the driver as their service. */
	struct old_setting *driver = old_has(smsd, "Driver") ? old_take(smsd, "Driver") : service;
	struct buffer url = { 0 };

	if (!make_url(old, smsd, driver->value, &url)) {
		old_lose(driver, "%s; use MySQL, PostgreSQL, SQLite 3 or ODBC", NO_DATABASE);
		old_lose_all(smsd, "User Password Database DBDir", NO_DATABASE);
		return;
	}

	struct new_section *database = new_named(made, "database", "main");
	new_set(database, "url", driver, "%s", url.bytes);
	if (!text_starts_with(url.bytes, "sqlite:"))
		new_copy(database, "password", old_take(smsd, "Password"));
	new_set(database, "layout", service, "gammu");
	if (reports)
		new_set(database, "request_reports", reports, "yes");
	buffer_free(&url);
}

static bool same_folder(const struct old_setting *a, const struct old_setting *b)
{
	size_t length = a ? strlen(a->value) : 0;

	while (length && a->value[length - 1] == '/')
		length--;
	return a && b && !strncmp(a->value, b->value, length) &&
	       !b->value[length + strspn(b->value + length, "/")];
}

static const char *add_spool(struct old_config *old, struct old_section *smsd,
                             struct old_setting *reports, struct new_config *made)
{
	struct new_section *spool = new_named(made, "spool", "gammu");
	struct old_setting *outbox = old_take(smsd, "OutboxPath");
	struct old_setting *inbox = old_take(smsd, "InboxPath");
	struct old_setting *sent = old_take(smsd, "SentSMSPath");
	struct old_setting *error =
		old_has(smsd, "ErrorSMSPath") ? old_take(smsd, "ErrorSMSPath") : sent;
	struct old_setting *format = old_take(smsd, "InboxFormat");

	new_set(spool, "format", NULL, "gammu");
	new_path(spool, "outgoing", outbox, old->folder);
	new_path(spool, "sent", same_folder(sent, outbox) ? NULL : sent, old->folder);
	new_path(spool, "failed", same_folder(error, outbox) ? NULL : error, old->folder);
	new_path(spool, "incoming", inbox, old->folder);
	if (!outbox || !inbox)
		new_advise(made,
		           "Without InboxPath or OutboxPath, Gammu used its working folder. Set "
		           "incoming and outgoing if you need them.");
	if (format && text_alike(format->value, "unicode"))
		new_set(spool, "incoming_format", format, "utf16");
	if (format && text_alike(format->value, "detail"))
		new_set(spool, "incoming_format", format, "backup");
	if (reports)
		new_set(spool, "request_reports", reports, "yes");
	if (reports && text_alike(reports->value, "sms"))
		new_path(spool, "reports", inbox, old->folder);
	new_advise(made, "The service's user must be able to write in the spool's folders.");
	return new_name(spool);
}

static void add_hooks(struct old_section *smsd, const char *spool, struct new_config *made)
{
	static const struct {
		const char *setting;
		const char *name;
		const char *events;
		const char *filter;
		const char *values;
		bool gets_file;
	} hooks[] = {
		{ "RunOnReceive", "on-receive", "received", "reports", "yes", true },
		{ "RunOnSent", "on-sent", "status", "statuses", "sent", true },
		{ "RunOnFailure", "on-failure", "status", "statuses", "failed, expired, unknown",
		  true },
		{ "RunOnFailure", "on-modem-failure", "trouble", "troubles", "modem_down", false },
		{ "RunOnIncomingCall", "on-call", "call", .gets_file = false },
	};

	for (size_t i = 0; i < COUNT_OF(hooks); i++) {
		struct old_setting *command = old_take(smsd, hooks[i].setting);

		if (!command)
			continue;

		struct new_section *hook = new_hook(made, hooks[i].name, command, hooks[i].events);
		if (hooks[i].filter)
			new_set(hook, hooks[i].filter, command, "%s", hooks[i].values);
		if (spool && hooks[i].gets_file)
			new_set(hook, "spool", command, "%s", spool);
	}
}

struct filter {
	const char *section;
	const char *file;
	const char *list_setting;
	const char *file_setting;
};

/* Gammu takes an empty list as none. A rule with it would drop every message. */
static bool is_empty_file(const struct old_config *old, const struct old_setting *file)
{
	char *path = path_from(old->folder, file->value);
	struct buffer content = { 0 };
	bool read = text_file_read(path, &content, &(struct fault){ "" });
	const char *text = past_byte_order_mark(buffer_text(&content));
	bool is_empty = read && !text[strspn(text, " \t\r\n")];

	buffer_free(&content);
	free(path);
	return is_empty;
}

static bool add_filter(struct old_config *old, const struct filter *filter, struct new_config *made)
{
	struct old_section *numbers = old_section(old, filter->section);
	struct old_setting *file = old_take(old_section(old, "smsd"), filter->file);

	if (!file && !(numbers && numbers->count))
		return false;
	if (!(numbers && numbers->count) && text_starts_with(filter->section, "include") &&
	    is_empty_file(old, file)) {
		old_lose(file, "the list is empty, so Gammu takes all messages");
		return false;
	}
	old_mark_restrictions(numbers, "*");
	old_mark_restrictions(old_section(old, "smsd"), filter->file);

	struct new_section *rule = new_named(made, "rule", filter->section);
	for (size_t i = 0; numbers && i < numbers->count; i++) {
		numbers->settings[i].fate = FATE_CARRIED;
		new_append(rule, filter->list_setting, &numbers->settings[i],
		           numbers->settings[i].value);
	}
	new_path(rule, filter->file_setting, file, old->folder);
	new_set(rule, "drop", NULL, "yes");
	return true;
}

static void add_filters(struct old_config *old, struct new_config *made)
{
	static const struct filter filters[][2] = {
		{ { "include_numbers", "IncludeNumbersFile", "except_senders",
		    "except_senders_file" },
		  { "exclude_numbers", "ExcludeNumbersFile", "senders", "senders_file" } },
		{ { "include_smsc", "IncludeSMSCFile", "except_centres", "except_centres_file" },
		  { "exclude_smsc", "ExcludeSMSCFile", "centres", "centres_file" } },
	};
	static const char ignored[] = "Gammu ignores it too, as there is a list to include";

	for (size_t i = 0; i < COUNT_OF(filters); i++) {
		if (!add_filter(old, &filters[i][0], made)) {
			add_filter(old, &filters[i][1], made);
			continue;
		}
		old_lose_all(old_section(old, filters[i][1].section), "*", ignored);
		old_lose_all(old_section(old, "smsd"), filters[i][1].file, ignored);
	}
}

static void add_limits(struct old_section *smsd, struct new_config *made)
{
	struct old_setting *retries = old_take(smsd, "MaxRetries");
	struct old_setting *timeout = old_take(smsd, "MultipartTimeout");

	if (retries)
		new_set(new_single(made, "sending"), "max_attempts", retries, "%lld",
		        (long long)least(strtoll(retries->value, NULL, 10), INT32_MAX) + 1);
	if (timeout)
		new_set(new_single(made, "receiving"), "join_timeout", timeout, "%ss",
		        timeout->value);
}

static void explain_the_rest(struct old_config *old, struct old_section *smsd)
{
	struct old_section *tables = old_section(old, "tables");

	for (size_t i = 0; tables && i < tables->count; i++)
		if (text_equal(tables->settings[i].name, tables->settings[i].value))
			tables->settings[i].fate = FATE_CARRIED;
	old_lose_all(tables, "*", "the tables must have their usual names");
	old_lose_all(old_section(old, "sql"), "*", "smsbridge uses its own SQL");
	old_not_needed(smsd, "Log* DebugLevel CommTimeout SendTimeout ReceiveFrequency LoopSleep "
	                     "StatusFrequency Check* ResetFrequency HardResetFrequency HangupCalls "
	                     "DeliveryReportDelay BackendRetries SkipSMSCNumber SQL DriversPath "
	                     "RetryTimeout OutboxFormat");
	old_lose_all(smsd, "TransmitFormat",
	             "text goes in the GSM alphabet if it fits, else as UCS-2");
	old_lose_all(smsd,
	             "InboxPath OutboxPath SentSMSPath ErrorSMSPath InboxFormat Driver Host PC "
	             "User Password Database DBDir",
	             "the Service that is chosen does not use it");
	old_not_needed(
		old_section(old, "gammu"),
		"Log* Model Name SynchronizeTime Use_Locking GammuLoc GammuCoding StartInfo");
}

void import_gammu(struct old_config *old, struct new_config *made)
{
	struct old_section *smsd = old_section(old, "smsd");
	struct old_setting *service = old_take(smsd, "Service");
	struct old_setting *reports = old_take(smsd, "DeliveryReport");
	const char *spool = NULL;

	if (reports && !text_alike(reports->value, "log") && !text_alike(reports->value, "sms"))
		reports = NULL;
	if (service && text_alike(service->value, "files"))
		spool = add_spool(old, smsd, reports, made);
	else if (service && !text_alike(service->value, "null"))
		add_database(old, smsd, service, reports, made);
	else if (!service)
		new_advise(made, "No Service is named, so neither folders nor tables are served.");
	add_modem(old_section(old, "gammu"), smsd, made);
	add_limits(smsd, made);
	add_hooks(smsd, spool, made);
	add_filters(old, made);
	explain_the_rest(old, smsd);
}

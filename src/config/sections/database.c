#include "config/declare.h"

#define SQL_NAME(field)                                                                            \
	.name = #field, .offset = offsetof(OWNER, tables.field), .type = &type_text,               \
	.form = &form_sql_name, REOPENS
#define STATUS(word, index)                                                                        \
	.name = "status_" word, .offset = offsetof(OWNER, tables.statuses[index]),                 \
	.type = &type_text, .form = &form_status, REOPENS

static const char *const layouts[] = { "native", "smsserver", "gammu", "custom", NULL };
static const char *const selectors[] = { "writable", "random", "sticky", "name", NULL };

#define OWNER struct database_config
const struct setting database_settings[] = {
	{ TEXT(url, form_url), .secret = true, REOPENS,
	  .help = "Required: `postgresql://user@host:5432,other:5432/name`, "
	          "`mysql://user@host:3306/name`, `sqlite:PATH` or `odbc:STRING`." },
	{ TEXT(password, form_password), .secret = true, REOPENS,
	  .help = "The password as it is, without a URL's percent-encoding." },
	{ LIST(modems, form_name),
	  .help = "The modems and groups that its rows may use. Unset: all modems but those that "
	          "are `reserved` and have another database as their `inbox`." },
	{ NUMBER(limit_per_day, 0, BILLION), .preset = "0",
	  .help = "The most parts that its rows may send in a day, on all nodes. 0: no limit." },
	{ NUMBER(limit_per_month, 0, BILLION), .preset = "0",
	  .help = "The most parts that its rows may send in a month, on all nodes. 0: no limit." },
	{ SWITCH(migrate), .preset = "yes", REOPENS,
	  .help = "Whether the service creates and upgrades its tables." },
	{ DURATION(poll_interval, 1, HOUR), .preset = "50ms", REOPENS,
	  .help = "How often to look for new rows where the database does not announce them." },
	{ DURATION(delete_after, 1, 100 * YEAR), REOPENS,
	  .help = "Finished rows of `sms_outbox` that are older than this are deleted. Unset: "
	          "never." },
	{ DURATION(blank_after, 1, 100 * YEAR), REOPENS,
	  .help = "Finished rows of `sms_outbox` that are older than this have their body "
	          "emptied. Unset: never." },
	{ DURATION(inbox_delete_after, 1, 100 * YEAR), REOPENS,
	  .help = "Received messages older than this are deleted from `sms_inbox` or "
	          "`smsbridge_inbox`. Unset: never, but 30 days where `smsbridge_inbox` only "
	          "copies the application's own inbox." },
	{ CHOICE(selector, selectors), .preset = "writable", REOPENS,
	  .help = "Which of several hosts to use: the first that takes writes, any, one chosen at "
	          "random every 5 s, or the one in `host_name`." },
	{ TEXT(host_name, form_text), REOPENS, .help = "The host for `selector = name`." },
	{ TEXT(hosts_file, form_path), REOPENS,
	  .help = "A file that lists the hosts, in place of those in `url`." },
	{ TEXT(zookeeper, form_zookeeper), REOPENS,
	  .help = "ZooKeeper servers, and the node under which they list the hosts." },
	{ NUMBER(max_connections, 2, 1000), .preset = "4", REOPENS,
	  .help = "The most connections in the pool." },
	{ NUMBER(min_idle, 0, 1000), .preset = "1", REOPENS,
	  .help = "How many idle connections are kept ready." },
	{ NUMBER(max_uses, 0, BILLION), .preset = "0", REOPENS,
	  .help = "A connection is replaced after this many uses. 0: no limit." },
	{ SWITCH(lazy_start), .preset = "no", REOPENS,
	  .help = "Whether the pool waits for its first use before it connects." },
	{ DURATION(timeout, 1, HOUR), .preset = "5s", REOPENS,
	  .help = "The longest wait for a connection or a statement." },
	{ DURATION(migrate_timeout, 1, 7 * DAY), .preset = "10m", REOPENS,
	  .help = "The longest wait for a migration." },
	{ DURATION(idle_timeout, 0, YEAR), .preset = "10m", REOPENS,
	  .help = "Idle connections beyond `min_idle` are closed after this long. 0s: never." },
	{ DURATION(max_lifetime, 0, YEAR), .preset = "30m", REOPENS,
	  .help = "A connection is replaced at this age. 0s: never." },
	{ DURATION(keep_alive, 0, YEAR), .preset = "2m", REOPENS,
	  .help = "How often idle connections are tested. 0s: never." },
	{ DURATION(leak_warning, 0, YEAR), .preset = "1m", REOPENS,
	  .help = "A connection that is borrowed for longer is logged. 0s: never." },
	{ REPEATED(init_sql, form_sql), REOPENS, .help = "Run on each new connection." },
	{ CHOICE(layout, layouts), .preset = "native", REOPENS,
	  .help = "Whose tables these are: ours, those of Jindi and SMSLib, Gammu SMSD's, or the "
	          "ones named below." },
	{ SWITCH(request_reports), .preset = "no", REOPENS,
	  .help = "Whether to ask for a report on every row, whatever the row says. On "
	          "Gammu's tables, only for rows that say `default`." },
	{ SWITCH(national_senders), .preset = "no", REOPENS,
	  .help = "Whether senders from the country of `country_code` are written as they are "
	          "dialled there." },
	{ SQL_NAME(table), .help = "The outbox of `layout = custom`, or of `smsserver` if it has "
	                           "another name. `schema.table` is allowed." },
	{ SQL_NAME(key_column),
	  .help = "Required for `custom`: a unique, indexed number or text of under 80 bytes." },
	{ SQL_NAME(recipient_column), .help = "Required for `custom`." },
	{ SQL_NAME(body_column), .help = "Required for `custom`." },
	{ SQL_NAME(status_column), .help = "Required for `custom`." },
	{ SQL_NAME(priority_column), .help = "A number; higher goes first." },
	{ SQL_NAME(route_column), .help = "A modem's or a group's name." },
	{ SQL_NAME(created_column),
	  .help = "When the row was made. Without it or `send_at_column`, "
	          "`max_age` cannot keep old rows from going out." },
	{ SQL_NAME(send_at_column), .help = "Not before this time." },
	{ SQL_NAME(expires_column), .help = "Not after this time." },
	{ SQL_NAME(modem_column), .help = "Gets the modem that sent the row." },
	{ SQL_NAME(sent_at_column), .help = "Gets the time of sending." },
	{ SQL_NAME(delivered_at_column), .help = "Gets the time of delivery." },
	{ SQL_NAME(reference_column), .help = "Gets the last part's message reference." },
	{ SQL_NAME(error_column), .help = "Gets the reason for a failure." },
	{ .name = "status_queued",
	  .offset = offsetof(OWNER, tables.status_queued),
	  .type = &type_list,
	  .form = &form_status,
	  REOPENS,
	  .help = "The values that mean unsent; `NULL` and `EMPTY` stand for those. With it, "
	          "`custom` needs `status_sending`, `status_sent` and `status_failed`. Unset: the "
	          "words of `sms_outbox`." },
	{ STATUS("sending", 0), .help = "The value while a row is claimed." },
	{ STATUS("sent", 1), .help = "The value once the network has it." },
	{ STATUS("delivered", 2), .help = "Unset: as `status_sent`." },
	{ STATUS("undelivered", 3), .help = "Unset: as `status_failed`." },
	{ STATUS("failed", 4), .help = "The value for a row that was not sent." },
	{ STATUS("expired", 5), .help = "Unset: as `status_failed`." },
	{ STATUS("cancelled", 6), .help = "Unset: as `status_failed`." },
	{ STATUS("unknown", 7),
	  .help = "For a row that may have left. Unset: as `status_sending`." },
	{ SQL_NAME(inbox_table), .help = "The application's inbox, for `custom`; or that of "
	                                 "`smsserver` if it has another name." },
	{ SQL_NAME(inbox_sender_column), .help = "Required with a custom `inbox_table`." },
	{ SQL_NAME(inbox_body_column), .help = "Required with a custom `inbox_table`." },
	{ SQL_NAME(inbox_modem_column), .help = "Gets the modem." },
	{ SQL_NAME(inbox_sent_at_column), .help = "Gets the network's time stamp." },
	{ SQL_NAME(inbox_received_at_column), .help = "Gets the time of arrival." },
	{ 0 },
};

_Static_assert(COUNT_OF(database_settings) <= SECTION_MAX_SETTINGS, "the longest table must fit");

/*
 * Gammu SMSD's tables, schemas 17 and 18. A row is claimed by moving its SendingTimeOut ahead; we
 * move it by years, so that no outage can make a claimed row look unsent.
 */
#include "store/gammu.h"
#include "store/mapping.h"

#include <inttypes.h>
#include <string.h>

/* Their columns that statements here name, for the check of what is missing. */
static bool verify_tables(struct mapping *mapping, bool *has_send_days)
{
	static const struct {
		const char *table;
		const char *rights;
		const char *columns[17];
	} tables[] = {
		{ "outbox",
		  "SELECT, UPDATE, DELETE",
		  { "CreatorID", "ID", "UpdatedInDB", "InsertIntoDB", "SendingDateTime",
		    "SendBefore", "SendAfter", "Text", "DestinationNumber", "Coding", "UDH",
		    "Class", "TextDecoded", "MultiPart", "SenderID", "SendingTimeOut",
		    "Priority" } },
		{ "outbox_multipart",
		  "SELECT, DELETE",
		  { "UDH", "ID", "Text", "Coding", "TextDecoded", "SequencePosition" } },
		{ "sentitems",
		  "SELECT, INSERT, UPDATE, DELETE",
		  { "CreatorID", "ID", "SequencePosition", "Status", "StatusError", "TPMR" } },
		{ "inbox",
		  "SELECT, INSERT",
		  { "UDH", "SenderNumber", "TextDecoded", "RecipientID", "Status" } },
		{ "phones",
		  "SELECT, INSERT, UPDATE",
		  { "Client", "IMEI", "IMSI", "Signal", "TimeOut" } },
	};
	static const char *const trials[][2] = {
		{ "UPDATE", "UPDATE $tried SET $column = $column WHERE 1 = 0" },
		{ "INSERT", "INSERT INTO $tried ($column) SELECT $column FROM $tried WHERE 1 = 0" },
		{ "DELETE", "DELETE FROM $tried WHERE $column <> $column AND 1 = 0" },
	};
	struct table outbox = mapping_table(mapping, "outbox");

	for (size_t i = 0; i < COUNT_OF(tables); i++) {
		struct table table = mapping_table(mapping, tables[i].table);

		if (!mapping_verify(mapping, &table, tables[i].columns,
		                    COUNT_OF(tables[i].columns)))
			return fault_within(&mapping->session->why,
			                    "these are not Gammu's tables of schema 17 or 18");
		mapping_define_as(mapping, "tried", table.sql);
		mapping_define_as(mapping, "column",
		                  mapping_format(mapping, "\"%s\"", tables[i].columns[0]));
		for (size_t j = 0; j < COUNT_OF(trials); j++)
			if (strstr(tables[i].rights, trials[j][0]))
				mapping_need(mapping,
				             mapping_format(mapping, "SELECT, %s", trials[j][0]),
				             &table, mapping_sql(mapping, trials[j][1]));
	}
	return mapping_has_column(mapping, &outbox, "SendDays", has_send_days);
}

/*
 * An application that splits for itself may show part 1 before the rest. The last part is the one
 * whose number is spelled like the count, in hex or, as Kalkun has it, in decimal.
 */
#define ALL_PARTS_THERE                                                                            \
	"(COALESCE(\"outbox\".\"MultiPart\", 'false') = 'false' OR "                               \
	"substr(\"outbox\".\"UDH\", length(\"outbox\".\"UDH\") - 3) = '0101' OR "                  \
	"{millis \"UpdatedInDB\"} < {now_millis} - 60000 OR "                                      \
	"0 < (SELECT count(*) FROM \"outbox_multipart\" m WHERE m.\"ID\" = $key AND "              \
	"(COALESCE(m.\"UDH\", '') = '' OR substr(m.\"UDH\", length(m.\"UDH\") - 3, 2) = "          \
	"substr(m.\"UDH\", length(m.\"UDH\") - 1, 2))))"

#define WITHIN_HOURS                                                                               \
	"({time_of_day} BETWEEN \"SendAfter\" AND \"SendBefore\" OR (\"SendAfter\" > "             \
	"\"SendBefore\" AND ({time_of_day} >= \"SendAfter\" OR {time_of_day} <= \"SendBefore\")))"

static void define_conditions(struct mapping *mapping, bool has_send_days, msec now)
{
	const char *host_clock = mapping->session->dialect->host_clock;

	mapping_define_as(mapping, "opened_at", mapping_format(mapping, "%" PRId64, now));
	mapping_define(mapping, "in_flight",
	               "COALESCE(\"SendingTimeOut\", \"UpdatedInDB\") >= '2037-12-01 00:00:00'");
	/* Gammu's own claim shows as a time-out that was set about a minute ahead. */
	mapping_define(mapping, "leased_by_gammu",
	               "(COALESCE({millis \"SendingTimeOut\"} - {millis \"UpdatedInDB\"}, 0) "
	               "BETWEEN 10000 AND 90000 "
	               "AND {millis \"UpdatedInDB\"} <= $opened_at + 1000)");
	mapping_define(mapping, "waiting", "(NOT $in_flight AND NOT $leased_by_gammu)");
	mapping_define(mapping, "abandoned", "($leased_by_gammu OR ($in_flight $not_ours))");
	mapping_define(mapping, "today",
	               has_send_days ? "(COALESCE(\"SendDays\", 127) >> {weekday}) & 1 = 1"
	                             : "1 = 1");
	/* On SQLite the defaults are in UTC, as are our rows, but Gammu goes by the local clock. */
	mapping_define_as(mapping, "host_clock", host_clock);
	mapping_define(mapping, "clock",
	               host_clock ? "CASE WHEN \"CreatorID\" = 'smsbridge' THEN {local_now} ELSE "
	                            "max({local_now}, $host_clock) END"
	                          : "{local_now}");
	mapping_define(mapping, "due",
	               "{time \"SendingDateTime\"} <= $clock AND (\"SendingTimeOut\" IS NULL OR "
	               "{time \"SendingTimeOut\"} <= $clock) AND $today AND " WITHIN_HOURS
	               " AND " ALL_PARTS_THERE);
	/* Waiting for its day or its hours does not count towards a row's age. */
	mapping_define(mapping, "days_wait",
	               has_send_days ? "6 * {flag \"SendDays\" <> 127}" : "0");
	mapping_define(mapping, "longest_wait",
	               "86400000 * ($days_wait + {flag \"SendAfter\" <> '00:00:00' OR "
	               "\"SendBefore\" <> '23:59:59'})");
	mapping_define(mapping, "take", "\"SendingTimeOut\" = '2037-12-31 00:00:00'");
	mapping_define(mapping, "release", "\"SendingTimeOut\" = {local_stamp {now_millis}}");
	mapping->layout->how_to_resend = "\"SendingTimeOut\" = \"InsertIntoDB\"";
}

#define PIECE(row)                                                                                 \
	"CASE WHEN " row ".\"Text\" IS NULL THEN '' WHEN {bytes " row                              \
	".\"Text\"} / 2 <= :body_limit "                                                           \
	"THEN " row ".\"Text\" END, CASE WHEN " row ".\"TextDecoded\" IS NULL THEN '' WHEN "       \
	"{bytes " row ".\"TextDecoded\"} <= :body_limit THEN " row ".\"TextDecoded\" END, "        \
	"substr(" row ".\"UDH\", 1, 600)"

static void define_reading(struct mapping *mapping)
{
	mapping_define(mapping, "recipient", "\"DestinationNumber\"");
	mapping_define(mapping, "route", "\"SenderID\"");
	mapping_define(mapping, "priority", "COALESCE(\"Priority\", 0)");
	mapping_define(mapping, "by_priority", "$priority DESC");
	mapping_define(mapping, "created", "{millis \"InsertIntoDB\"}");
	mapping_define(mapping, "send", "({millis \"SendingDateTime\"} + $longest_wait)");
	mapping_define(mapping, "expires", "{number NULL}");
	mapping_define(mapping, "content",
	               "$table.\"Coding\", $table.\"Class\", \"DeliveryReport\", "
	               "{flag \"MultiPart\" = 'true'}, more.\"SequencePosition\", " PIECE(
			       "$table") ", " PIECE("more"));
	mapping_define(mapping, "content_join",
	               "LEFT JOIN \"outbox_multipart\" more ON more.\"ID\" = $key AND "
	               "\"MultiPart\" = 'true'");
	mapping_define(mapping, "content_order", ", more.\"SequencePosition\"");
	mapping_define(mapping, "parts_before", GAMMU_PARTS_BEFORE("$key"));
	mapping_define(mapping, "parts_before_claim", GAMMU_PARTS_BEFORE("{number row_key}"));
}

/* A finished row has left the outbox, so here the claim is what is looked up. */
static void define_state(struct mapping *mapping)
{
	mapping_define(mapping, "of_row", "FROM $table WHERE $key = {number c.row_key}");
	mapping_define(mapping, "state",
	               "SELECT c.row_key, c.token, CASE (SELECT {flag NOT $in_flight} $of_row) "
	               "WHEN 1 THEN 'queued' WHEN 0 THEN c.status "
	               "ELSE COALESCE(NULLIF(c.status, 'sending'), 'cancelled') END "
	               "FROM {own}claims c WHERE c.row_key IN ({list}) AND c.outbox = $name");
	mapping_define(mapping, "locked_state",
	               "$state AND ((SELECT 1 $of_row) IS NULL OR "
	               "EXISTS (SELECT 1 $of_row {lock}))");
}

static bool describe_inbox(struct mapping *mapping)
{
	struct layout *layout = mapping->layout;
	struct table inbox = mapping_table(mapping, "inbox");
	struct column_facts sender;
	struct column_facts body;
	int64_t lacks_transactions = 0;
	bool numbers_parts = false;

	if (!mapping_has_column(mapping, &inbox, "PartCount", &numbers_parts) ||
	    !mapping_column_facts(mapping, &inbox, "SenderNumber", &sender) ||
	    !mapping_column_facts(mapping, &inbox, "TextDecoded", &body) ||
	    !mapping_ask(mapping, mapping->session->dialect->lacks_transactions, &inbox, NULL,
	                 &lacks_transactions))
		return false;
	mapping_define(mapping, "more_columns",
	               numbers_parts ? ", \"MessageID\", \"SequencePosition\", \"PartCount\"" : "");
	mapping_define(mapping, "more_values",
	               numbers_parts ? ", :message_id, :position, :parts" : "");
	layout->insert_inbox = mapping_sql(
		mapping,
		"INSERT INTO \"inbox\" (\"ReceivingDateTime\", \"Text\", \"SenderNumber\", "
		"\"Coding\", \"UDH\", \"Class\", \"TextDecoded\", \"RecipientID\", "
		"\"Status\"$more_columns) VALUES ({local_stamp :sent_at}, :hex, :sender, "
		":coding, :udh, :class, :body, :modem, 0$more_values)");
	if (lacks_transactions)
		layout->find_inbox =
			"SELECT count(*) FROM \"inbox\" "
			"WHERE \"ReceivingDateTime\" = {local_stamp :sent_at} "
			"AND \"SenderNumber\" = :sender AND \"UDH\" = :udh AND \"Text\" = :hex";
	layout->insert_received = gammu_insert_received;
	layout->sender_room = sender.room;
	layout->body_room = body.room;
	return true;
}

bool describe_gammu(struct mapping *mapping)
{
	struct layout *layout = mapping->layout;
	struct table outbox = mapping_table(mapping, "outbox");
	bool has_send_days = false;
	msec now = 0;

	if (!verify_tables(mapping, &has_send_days) || !describe_inbox(mapping) ||
	    !sql_number(mapping->session, "SELECT {now_millis}", NULL, &now))
		return false;
	mapping_begin(mapping, &outbox, "ID");
	define_conditions(mapping, has_send_days, now);
	define_reading(mapping);
	define_state(mapping);
	mapping_describe_outbox(mapping);
	mapping_define(mapping, "send", "{millis \"SendingDateTime\"}");
	gammu_describe_view(mapping);
	layout->read_content = gammu_read_content;
	layout->file_results = gammu_file_results;
	layout->note_modem = gammu_note_modem;
	layout->queue =
		"INSERT INTO \"outbox\" (\"DestinationNumber\", \"TextDecoded\", \"SenderID\", "
		"\"Priority\", \"Class\", \"DeliveryReport\", \"Coding\", \"CreatorID\", "
		"\"SendingDateTime\") VALUES (:recipient, :body, :route, :priority, :flash - 1, "
		"CASE WHEN :want_report = 1 THEN 'yes' ELSE 'no' END, 'Unicode_No_Compression', "
		"'smsbridge', {local_stamp COALESCE({number :send_at}, {number {now_millis}})})";
	layout->queue_returning = mapping_format(mapping, "%s RETURNING \"ID\"", layout->queue);
	return true;
}

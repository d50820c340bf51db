/* A message's parts, one by one. */
#include "journal/internal.h"

struct tracing {
	const struct journal_change *changes;
	struct part_trace *traces;
	size_t count;
};

static void read_part(void *context, const struct db_value *cells)
{
	struct part_trace *trace = context;
	uint64_t part = (uint64_t)db_to_number(&cells[3]);

	trace->reference = (uint8_t)db_to_number(&cells[0]);
	trace->language = (sms_language)db_to_number(&cells[1]);
	trace->want_report = db_to_number(&cells[2]);
	/* One try carries several parts where the centre cuts the message. */
	for (int64_t span = db_to_number(&cells[6]); span-- > 0 && part < SMS_MAX_PARTS; part++) {
		trace->parts[part].reference = (int16_t)db_to_number(&cells[4]);
		trace->parts[part].report_status = (int16_t)db_to_number(&cells[5]);
	}
}

static void trace_parts(struct journal_db *db, void *context)
{
	const struct tracing *tracing = context;

	for (size_t i = 0; i < tracing->count; i++) {
		tracing->traces[i] =
			(struct part_trace){ .parts_done = tracing->changes[i].parts_done };
		/* Of a part's tries, the one that came furthest is read last. */
		journal_db_read(
			db,
			"SELECT m.reference, m.language, a.want_report, a.part, "
			"COALESCE(a.reference, -1), "
			"COALESCE(a.report_status, -1), a.span FROM messages m JOIN attempts a ON "
			"a.message = m.id "
			"WHERE m.id = ? ORDER BY a.report_status IS NOT NULL, a.state "
			"= " SQL_ATTEMPT_ACCEPTED ", "
			"a.serial",
			VALUES(db_number(tracing->changes[i].entry)), read_part,
			&tracing->traces[i]);
	}
}

bool journal_trace(struct journal *journal, const struct journal_change *changes,
                   struct part_trace *traces, size_t count)
{
	return journal_db_do(journal->db, trace_parts, &(struct tracing){ changes, traces, count });
}

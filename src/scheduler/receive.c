/*
 * Received messages, from the journal to the inbox. The transaction that inserts them also stores
 * the last one's mark in sms_nodes, so after a lost reply or a crash none is inserted again.
 */
#include "base/json.h"
#include "base/log.h"
#include "journal/incoming.h"
#include "journal/notices.h"
#include "scheduler/duties.h"
#include "sms/fields.h"
#include "store/blocklist.h"
#include "store/inbox.h"

#include <string.h>
#include <unicase.h>
#include <unictype.h>
#include <unistr.h>

/* After a start, the missing parts of a message may still be waiting on the SIM. */
static const msec TIME_TO_CATCH_UP = 2 * MINUTE;

/* `tpdus` has a place for each part, and `message` points into it. */
static void decode(const struct inbound *inbound, struct sms_tpdu *tpdus,
                   struct inbox_message *message)
{
	const struct sms_user_data **parts = message->pieces;
	const struct sms_deliver *first = NULL;
	struct fault why;

	for (size_t i = 0; i < inbound->total; i++) {
		if (!inbound->parts[i].length || !pdu_decode(&inbound->parts[i], &tpdus[i], &why) ||
		    tpdus[i].kind != PDU_DELIVER)
			continue;
		parts[i] = &tpdus[i].deliver.data;
		first = first ? first : &tpdus[i].deliver;
		message->parts++;
	}
	if (first) {
		sms_join(parts, inbound->total, &message->content);
		sms_word_notice(&first->waiting, &message->content);
		TEXT_COPY(message->sender, first->from);
		message->sent_at = first->sent_at;
		message->class = scheme_class(first->scheme);
	} else {
		buffer_add(&message->content.data, inbound->parts[0].octets,
		           inbound->parts[0].length);
	}
	message->unreadable = !first;
	message->complete = (size_t)message->parts == inbound->total;
	message->parts = (int)inbound->total;
}

/* "Stop!" and " ＳＴＯＰ。" count; "stop by later" does not. */
static bool is_just(const struct buffer *text, const char *keyword)
{
	const uint8_t *start = (const uint8_t *)buffer_text(text);
	const uint8_t *end = start + text->length;
	const uint8_t *step = NULL;
	ucs4_t character = 0;
	int order = 1;

	while ((step = u8_next(&character, start)) &&
	       (uc_is_space(character) || uc_is_punct(character)))
		start = step;
	while ((step = u8_prev(&character, end, start)) &&
	       (uc_is_space(character) || uc_is_punct(character)))
		end = step;
	return u8_casecmp(start, (size_t)(end - start), (const uint8_t *)keyword, strlen(keyword),
	                  NULL, UNINORM_NFKC, &order) == 0 &&
	       order == 0;
}

static bool honour_opt_out(struct feeder *feeder, const struct inbox_message *message)
{
	const struct text_list *keywords = &feeder->config->receiving.opt_out_keywords;
	struct sms_number sender;
	struct fault why;

	for (size_t i = 0; i < keywords->count; i++) {
		if (!is_just(&message->content.text, keywords->items[i]) ||
		    !number_parse(message->sender, strlen(message->sender), &sender, &why))
			continue;
		feeder_schedule(feeder, DUTY_BLOCKLIST, 0);
		return blocklist_add(&feeder->session, sender.text, "opted out");
	}
	return true;
}

enum manner {
	FIRST_TRY,
	AFTER_REFUSAL,
	AS_ASCII
};

static void respell_sender(const struct feeder *feeder, struct inbox_message *message)
{
	const char *country = feeder->config->sending.country_code;
	struct sms_number number;
	struct fault why;

	if (feeder->settings->national_senders && country && message->sender[0] == '+' &&
	    number_parse(message->sender, strlen(message->sender), &number, &why))
		TEXT_COPY(message->sender, number_national(&number, country).text);
}

static bool insert_one(struct feeder *feeder, const struct inbound *inbound, enum manner manner)
{
	struct sms_tpdu *tpdus = memory_new(inbound->total, sizeof *tpdus);
	struct inbox_message message = { .received_at = inbound->received_at +
		                                        feeder->presence.clock_ahead,
		                         .as_ascii = manner == AS_ASCII,
		                         .tried_before = inbound->tried || manner != FIRST_TRY };

	TEXT_COPY(message.modem, inbound->modem);
	TEXT_COPY(message.sender, inbound->sender);
	if (inbound->total)
		decode(inbound, tpdus, &message);
	bool inserted = honour_opt_out(feeder, &message);
	respell_sender(feeder, &message);
	inserted = inserted &&
	           (inbound->total ? inbox_insert : inbox_insert_call)(&feeder->session, &message);
	sms_joined_free(&message.content);
	free(tpdus);
	return inserted;
}

static bool insert(struct feeder *feeder, const struct inbound *items, size_t count,
                   enum manner manner)
{
	struct node_row next = feeder->presence.self;

	next.inbox_mark = items[count - 1].mark;
	bool inserted = session_begin(&feeder->session) && presence_advance(feeder, &next);
	for (size_t i = 0; inserted && i < count; i++)
		inserted = insert_one(feeder, &items[i], manner);
	inserted = inserted && presence_commit(feeder, &next);
	session_rollback(&feeder->session);
	if (inserted)
		log_info("database %s: %zu message(s) into the inbox, the last from modem %s",
		         feeder->settings->name, count, items[count - 1].modem);
	return inserted;
}

static bool insert_singly(struct feeder *feeder, const struct inbound *items, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!insert(feeder, &items[i], 1, AFTER_REFUSAL) &&
		    !(feeder_was_refused(feeder) && insert(feeder, &items[i], 1, AS_ASCII)))
			return false;
	return true;
}

static size_t count_inserted(const struct feeder *feeder, const struct inbound_batch *batch)
{
	size_t count = batch->count;

	while (count && batch->items[count - 1].mark != feeder->presence.self.inbox_mark)
		count--;
	return count;
}

static void announce(struct feeder *feeder, const struct inbound *inbound)
{
	struct sms_tpdu *tpdus = memory_new(inbound->total, sizeof *tpdus);
	struct inbox_message message = { 0 };
	struct buffer data = { 0 };

	decode(inbound, tpdus, &message);
	respell_sender(feeder, &message);
	buffer_add_hex(&data, message.content.data.bytes, message.content.data.length);

	json_t *content =
		json_pack("{so ss so so si sb so so}", "sender",
	                  json_content(message.sender, strlen(message.sender)), "body",
	                  buffer_text(&message.content.text), "data", json_word(buffer_text(&data)),
	                  "modem", json_word(inbound->modem), "parts", message.parts, "complete",
	                  message.complete, "sent_at", json_stamp(message.sent_at), "received_at",
	                  json_stamp(inbound->received_at));
	journal_post(feeder->journal, feeder->config,
	             json_pack("{so ss ss so}", "id",
	                       json_sprintf("%016llx", (unsigned long long)inbound->mark), "type",
	                       "received", "database", feeder->settings->name, "message", content));
	buffer_free(&data);
	sms_joined_free(&message.content);
	free(tpdus);
}

static bool move_batch(struct feeder *feeder, const struct inbound_batch *batch)
{
	size_t done = count_inserted(feeder, batch);
	const struct inbound *rest = batch->items + done;
	size_t count = batch->count - done;
	if (count && (feeder->session.layout->find_inbox || feeder->session.layout->find_call) &&
	    !journal_try_inbound(feeder->journal, rest, count))
		return feeder_journal_failed(feeder);
	bool inserted = !count || insert(feeder, rest, count, FIRST_TRY) ||
	                (feeder_was_refused(feeder) && insert_singly(feeder, rest, count));

	for (size_t i = 0; feeder->config->webhook_count && i < count_inserted(feeder, batch); i++)
		if (batch->items[i].total)
			announce(feeder, &batch->items[i]);
	if (!journal_forget_inbound(feeder->journal, batch->items, count_inserted(feeder, batch)))
		return inserted && feeder_journal_failed(feeder);
	if (inserted && batch->count == INBOUND_BATCH)
		feeder_schedule(feeder, DUTY_RECEIVE, 0);
	return inserted;
}

bool receive(struct feeder *feeder)
{
	msec timeout = feeder->config->receiving.join_timeout;
	bool caught_up = clock_now() - feeder->started_at >= least(timeout, TIME_TO_CATCH_UP);
	struct inbound_batch batch;
	bool moved = (journal_inbound(feeder->journal, feeder->settings->name,
	                              caught_up ? clock_wall() - timeout : 0, &batch) ||
	              feeder_journal_failed(feeder)) &&
	             move_batch(feeder, &batch);

	inbound_batch_free(&batch);
	return moved;
}

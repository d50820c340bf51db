#include "feeder/inbox_content.h"

#include "base/text.h"
#include "sms/fields.h"
#include "sms/incoming.h"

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
		if (!first)
			TEXT_COPY(message->centre, tpdus[i].centre);
		first = first ? first : &tpdus[i].deliver;
		message->parts++;
	}
	if (first) {
		sms_join(parts, inbound->total, &message->content);
		sms_read_data(parts, inbound->total, &message->content);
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

/* A link's part may be longer than any on the air, so it can make several pieces. */
static size_t add_pieces(struct sms_body body, struct sms_user_data *pieces)
{
	size_t count = 0;

	do {
		pieces[count] = sms_user_data_of(&body);
		body.payload += pieces[count].payload_length;
		body.payload_length -= pieces[count++].payload_length;
	} while (body.payload_length);
	return count;
}

static void join_records(const struct inbound *inbound, struct inbox_content *content)
{
	struct inbox_message *message = &content->message;
	size_t most = inbound->total;
	size_t count = 0;

	for (size_t i = 0; i < inbound->total; i++)
		most += inbound->records[i].length / SMS_MAX_SEPTETS;
	content->pieces = memory_new(most, sizeof *content->pieces);

	const struct sms_user_data **present =
		(const struct sms_user_data **)memory_new(most, sizeof(void *));
	message->complete = true;
	for (size_t i = 0; i < inbound->total; i++) {
		struct sms_incoming part;

		if (!sms_incoming_read(&inbound->records[i], &part)) {
			message->complete = false;
			count++;
			continue;
		}
		message->class = part.message_class - 1;
		for (size_t end = count + add_pieces(part.body, &content->pieces[count]);
		     count < end; count++)
			present[count] = &content->pieces[count];
	}
	sms_join(present, count, &message->content);
	sms_read_data(present, count, &message->content);
	message->parts = (int)least((int64_t)count, SMS_MAX_PARTS);
	for (int i = 0; i < message->parts; i++)
		message->pieces[i] = present[i];
	free((void *)present);
	/* An inbox knows only the codings of the air, where UCS-2 holds all of Latin-1. */
	if (message->content.coding == SMS_LATIN1)
		message->content.coding = SMS_UCS2;
}

static bool came_by_link(const struct inbound *inbound)
{
	for (size_t i = 0; i < inbound->total; i++)
		if (inbound->records[i].length)
			return true;
	return false;
}

void inbox_content_read(const struct inbound *inbound, struct inbox_content *content)
{
	*content = (struct inbox_content){ .tpdus = memory_new(inbound->total,
		                                               sizeof *content->tpdus) };
	TEXT_COPY(content->message.modem, inbound->modem);
	TEXT_COPY(content->message.sender, inbound->sender);
	if (came_by_link(inbound))
		join_records(inbound, content);
	else if (inbound->total)
		decode(inbound, content->tpdus, &content->message);
}

void inbox_content_free(struct inbox_content *content)
{
	sms_joined_free(&content->message.content);
	free(content->tpdus);
	free(content->pieces);
}

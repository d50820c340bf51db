#include "smpp/arrivals.h"

#include "base/memory.h"
#include "smpp/receipt.h"
#include "smpp/status.h"

#include <sodium.h>

void smpp_arrivals_init(struct smpp_arrivals *arrivals)
{
	uint64_t random = 0;

	randombytes_buf(&random, sizeof random);
	*arrivals = (struct smpp_arrivals){ .connection = (int64_t)(random >> 1 | 1),
		                            .connected_at = clock_now() };
}

void smpp_arrivals_free(struct smpp_arrivals *arrivals)
{
	free(arrivals->messages);
	free(arrivals->receipts);
	buffer_free(&arrivals->answers);
}

static void add_receipt(struct smpp_arrivals *arrivals, const struct smpp_config *config,
                        const struct smpp_delivery *delivery)
{
	arrivals->receipts = memory_grow(arrivals->receipts, arrivals->receipt_count,
	                                 &arrivals->receipt_capacity, sizeof *arrivals->receipts);
	if (smpp_read_receipt(config, delivery, &arrivals->receipts[arrivals->receipt_count]))
		arrivals->receipt_count++;
	else
		fault_format(&arrivals->discarded, "a receipt without an id");
}

static uint32_t add_message(struct smpp_arrivals *arrivals, const struct smpp_config *config,
                            const struct smpp_delivery *delivery)
{
	if (delivery->content.length > SMS_MAX_INCOMING) {
		fault_format(&arrivals->discarded, "a message of %lu bytes, where the most is %d",
		             (unsigned long)delivery->content.length, SMS_MAX_INCOMING);
		return SMPP_PERMANENT_ERROR;
	}
	arrivals->messages = memory_grow(arrivals->messages, arrivals->message_count,
	                                 &arrivals->message_capacity, sizeof *arrivals->messages);

	struct sms_incoming *message = &arrivals->messages[arrivals->message_count++];
	smpp_read_message(config, delivery, message);
	message->connection = arrivals->connection;
	message->connected_for = clock_now() - arrivals->connected_at;
	message->serial = arrivals->serial + (int64_t)arrivals->message_count;
	return SMPP_OK;
}

void smpp_arrivals_add(struct smpp_arrivals *arrivals, const struct smpp_config *config,
                       const struct smpp_pdu *pdu)
{
	struct smpp_delivery delivery;
	uint32_t status = SMPP_OK;

	smpp_read_delivery(pdu, &delivery);
	if (smpp_is_receipt(&delivery))
		add_receipt(arrivals, config, &delivery);
	else
		status = add_message(arrivals, config, &delivery);

	size_t start = smpp_begin_pdu(&arrivals->answers, pdu->command | SMPP_RESPONSE, status,
	                              pdu->sequence);
	smpp_put_text(&arrivals->answers, "");
	smpp_end_pdu(&arrivals->answers, start);
}

bool smpp_arrivals_save(struct smpp_arrivals *arrivals, const struct channel_events *events,
                        struct buffer *out)
{
	struct channel_arrivals all = { .messages = arrivals->messages,
		                        .message_count = arrivals->message_count,
		                        .receipts = arrivals->receipts,
		                        .receipt_count = arrivals->receipt_count };
	bool saved =
		!(all.message_count || all.receipt_count) || events->arrived(events->owner, &all);

	if (saved && arrivals->answers.length) {
		buffer_add(out, arrivals->answers.bytes, arrivals->answers.length);
		arrivals->serial += (int64_t)arrivals->message_count;
	}
	arrivals->message_count = arrivals->receipt_count = 0;
	buffer_clear(&arrivals->answers);
	return saved;
}

/*
 * Appendix B of SMPP 3.4 gives only an example of the text:
 *   id:123 sub:001 dlvrd:001 submit date:... done date:... stat:DELIVRD err:000 text:...
 * Carriers leave items out, change their case and write dates of any length, so each item is
 * looked for by itself. The dates have no time zone, and are not used.
 */
#include "smpp/receipt.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* The nearest values of TP-Status. */
enum {
	DELIVERED = 0x00,
	UNCONFIRMED = 0x01,
	STILL_TRYING = 0x30,
	EXPIRED = 0x46,
	DELETED = 0x48,
	FAILED = 0x50
};

static const struct state {
	const char *words; /* the standard's first */
	uint8_t number;    /* message_state (5.2.28) */
	uint8_t status;
	const char *meaning;
} states[] = {
	{ "ENROUTE ACKED BUFFRED BUFFERED SCHEDULED", 1, STILL_TRYING, "it is on its way" },
	{ "DELIVRD DELIVERED", 2, DELIVERED, "" },
	{ "EXPIRED", 3, EXPIRED, "its validity period ran out" },
	{ "DELETED", 4, DELETED, "the centre deleted it" },
	{ "UNDELIV UNDELIVERABLE UNDELIVERED FAILED", 5, FAILED, "it cannot be delivered" },
	{ "ACCEPTD ACCEPTED", 6, UNCONFIRMED, "it was accepted, but delivery is not confirmed" },
	{ "UNKNOWN", 7, UNCONFIRMED, "the centre does not know what became of it" },
	{ "REJECTD REJECTED", 8, FAILED, "it was rejected" },
	{ "SKIPPED", 9, FAILED, "the centre skipped it" },
};

static const struct state unknown = { "", 0, UNCONFIRMED, "the receipt's state is not known" };

/* Returns what follows `name`, or NULL. */
static char *find_item(char *text, const char *name)
{
	size_t length = strlen(name);

	for (char *at = text; *at; at++)
		if ((at == text || !(isalnum((unsigned char)at[-1]) || at[-1] == '_')) &&
		    strncasecmp(at, name, length) == 0)
			return at + length;
	return NULL;
}

static void read_item(char *text, const char *name, char *value, size_t size)
{
	const char *given = find_item(text, name);
	const char *start = given ? given + strspn(given, " ") : "";
	size_t length = strcspn(start, " ");

	/* After an empty value comes the next item. */
	if (start != given && (memchr(start, ':', length) || text_starts_with(start, "submit ")))
		length = 0;
	snprintf(value, size, "%.*s", (int)length, start);
}

/*
 * It is ASCII, or UCS-2 if the part was, whatever data_coding says. The message's own first words
 * are cut off, as they could pass for items.
 */
static void copy_text(struct smpp_bytes content, char *text, size_t size)
{
	size_t length = 0;

	for (size_t i = 0; i < content.length && length + 1 < size; i++)
		if (content.at[i])
			text[length++] =
				(char)(content.at[i] > ' ' && content.at[i] <= '~' ? content.at[i]
			                                                           : ' ');
	text[length] = '\0';

	char *quoted = find_item(text, "text:");
	if (quoted)
		*quoted = '\0';
}

static const struct state *state_of(uint8_t number, char *word)
{
	for (char *at = word; *at; at++)
		*at = (char)toupper((unsigned char)*at);
	for (size_t i = 0; i < COUNT_OF(states); i++)
		if (states[i].number == number)
			return &states[i];
	for (size_t i = 0; *word && i < COUNT_OF(states); i++)
		if (names_include(states[i].words, word))
			return &states[i];
	return &unknown;
}

static void read_outcome(char *text, const struct smpp_delivery *delivery,
                         struct sms_receipt *receipt)
{
	char word[16];
	char error[12];

	read_item(text, "stat:", word, sizeof word);
	read_item(text, "err:", error, sizeof error);
	if (!error[strspn(error, "0")] && delivery->network_error)
		snprintf(error, sizeof error, "%lu", (unsigned long)delivery->network_error);

	const struct state *state = state_of(delivery->message_state, word);
	const char *name = state == &unknown ? word : state->words;
	bool has_error = error[strspn(error, "0")] != '\0';

	receipt->status = state->status == FAILED && smpp_is_intermediate(delivery) ? STILL_TRYING
	                                                                            : state->status;
	if (state->status != DELIVERED)
		snprintf(receipt->detail, sizeof receipt->detail, "%s (%.*s%s%s)", state->meaning,
		         (int)strcspn(name, " "), name, has_error ? ", error " : "",
		         has_error ? error : "");
}

bool smpp_read_receipt(const struct smpp_config *config, const struct smpp_delivery *delivery,
                       struct sms_receipt *receipt)
{
	char text[512];

	*receipt = (struct sms_receipt){ .bases = (enum id_bases)config->receipt_ids,
		                         .whole = config->receipt_per == SMPP_RECEIPT_PER_MESSAGE };
	copy_text(delivery->content, text, sizeof text);
	smpp_copy_word(receipt->id, sizeof receipt->id, delivery->receipted_id);
	read_item(text, "id:", receipt->text_id, sizeof receipt->text_id);
	if (config->receipt_recipient) {
		TEXT_COPY(receipt->recipient, delivery->source);
		TEXT_COPY(receipt->sender, delivery->destination);
	}
	read_outcome(text, delivery, receipt);
	return *receipt->id || *receipt->text_id;
}

#include "sms/split.h"

#include "sms/alphabet.h"
#include "sms/header.h"
#include "sms/septets.h"

#include <string.h>
#include <unistr.h>

/* Turns content into payload a part at a time. Planning and cutting share it, so they agree. */
struct cutter {
	const uint8_t *at;
	const uint8_t *end;
	enum sms_coding coding;
	struct alphabet alphabet;
};

static struct cutter cutter_for(const struct sms_content *content, const struct sms_plan *plan)
{
	const uint8_t *bytes = (const uint8_t *)(content->length ? content->bytes : "");

	return (struct cutter){ bytes, bytes + content->length, plan->coding,
		                alphabet_of(plan->locking_shift, plan->single_shift) };
}

static unsigned utf16_encode(ucs4_t character, uint8_t octets[static 4])
{
	uint16_t units[2] = { 0 };
	int count = u16_uctomb(units, character, 2);

	for (size_t i = 0; i < 2; i++) {
		octets[2 * i] = units[i] >> 8;
		octets[2 * i + 1] = units[i] & 0xFF;
	}
	return count > 0 ? 2 * (unsigned)count : 0;
}

/* Returns the size of its code, or 0 if the coding lacks it. */
static unsigned encode(const struct cutter *cutter, ucs4_t character, uint8_t code[static 4])
{
	if (cutter->coding == SMS_GSM7)
		return alphabet_encode(&cutter->alphabet, character, code);
	if (cutter->coding == SMS_UCS2)
		return utf16_encode(character, code);
	code[0] = (uint8_t)character;
	/* Centres read 0x80 to 0x9F as Windows-1252, or not at all. */
	return character && (character < 0x80 || (character >= 0xA0 && character <= 0xFF));
}

/* Takes whole characters until `room` is used, or one comes that the coding lacks. */
static size_t take_text(struct cutter *cutter, size_t room, uint8_t *payload)
{
	const uint8_t *at = cutter->at;
	size_t used = 0;

	while (at < cutter->end) {
		ucs4_t character = *at;
		int step = character < 0x80 ? 1 : u8_mbtouc(&character, at, cutter->end - at);
		uint8_t code[4];
		unsigned size = encode(cutter, character, code);

		if (size == 0 || used + size > room)
			break;
		for (unsigned i = 0; i < size; i++)
			payload[used++] = code[i];
		at += step;
	}
	cutter->at = at;
	return used;
}

static size_t cutter_take(struct cutter *cutter, size_t room, uint8_t *payload)
{
	if (cutter->coding != SMS_BINARY)
		return take_text(cutter, room, payload);

	size_t length = (size_t)least((int64_t)room, cutter->end - cutter->at);

	memcpy(payload, cutter->at, length);
	cutter->at += length;
	return length;
}

/* Gives `part` its coding and header, and returns how much payload then fits. */
static size_t part_begin(const struct sms_content *content, const struct sms_plan *plan,
                         struct sms_piece piece, struct sms_user_data *part)
{
	struct sms_header header = { .piece = piece,
		                     .ports = content->ports,
		                     .locking_shift = plan->locking_shift,
		                     .single_shift = plan->single_shift };

	*part = (struct sms_user_data){ .coding = plan->coding };
	header_write(&header, part);

	size_t taken = header_octets(part);
	if (content->style.joining != SMS_JOIN_BY_HEADER) {
		header.piece.total = 1;
		header_write(&header, part);
	}
	return plan->coding == SMS_GSM7 ? SMS_MAX_SEPTETS - septets_for_octets(taken)
	                                : SMS_MAX_OCTETS - taken;
}

/* Counts the parts and units of `plan`. False if its coding lacks a character. */
static bool plan_measure(const struct sms_content *content, struct sms_plan *plan)
{
	struct sms_user_data part;
	size_t whole_room = part_begin(content, plan, (struct sms_piece){ .total = 1 }, &part);
	size_t room = part_begin(content, plan, (struct sms_piece){ .total = 2 }, &part);
	struct cutter cutter = cutter_for(content, plan);
	size_t length = 0;
	unsigned parts = 0;

	for (; cutter.at < cutter.end; parts++) {
		size_t taken = cutter_take(&cutter, room, part.payload);

		if (taken == 0)
			return false;
		length += taken;
	}
	plan->parts = length <= whole_room ? 1 : parts;
	plan->units = plan->coding == SMS_UCS2 ? length / 2 : length;
	return true;
}

/* A phone without the tables garbles least with the single shift alone, so that wins a tie. */
static void plan_try_language(const struct sms_content *content, struct sms_plan *best)
{
	sms_language language = content->language;
	bool has_locking = alphabet_of(language, 0).plain != alphabet_of(0, 0).plain;
	struct sms_plan plans[] = {
		{ .coding = SMS_GSM7, .single_shift = language },
		{ .coding = SMS_GSM7, .locking_shift = language },
		{ .coding = SMS_GSM7, .locking_shift = language, .single_shift = language },
	};

	for (size_t i = 0; i < (has_locking ? COUNT_OF(plans) : 1); i++) {
		if (plan_measure(content, &plans[i]) && plans[i].parts < best->parts)
			*best = plans[i];
	}
}

bool sms_plan(const struct sms_content *content, struct sms_plan *plan, struct fault *why)
{
	if (content->binary) {
		*plan = (struct sms_plan){ .coding = SMS_BINARY };
		return plan_measure(content, plan);
	}

	const uint8_t *bytes = (const uint8_t *)content->bytes;
	const uint8_t *invalid = content->length ? u8_check(bytes, content->length) : NULL;

	if (invalid)
		return fault_set(why, "the text is not valid UTF-8 at byte %lu",
		                 (unsigned long)(invalid - bytes) + 1);
	static const enum sms_coding codings[] = { [SMS_ALPHABET_GSM] = SMS_GSM7,
		                                   [SMS_ALPHABET_LATIN1] = SMS_LATIN1,
		                                   [SMS_ALPHABET_UCS2] = SMS_UCS2 };
	enum sms_coding best = content->as_ucs2 ? SMS_UCS2 : codings[content->style.alphabet];

	*plan = (struct sms_plan){ .coding = best };
	if (!plan_measure(content, plan)) {
		plan->coding = SMS_UCS2;
		plan_measure(content, plan);
	}
	if (plan->parts > 1 && best == SMS_GSM7 && content->style.joining == SMS_JOIN_BY_HEADER &&
	    sms_language_name(content->language))
		plan_try_language(content, plan);
	return true;
}

void sms_cut(const struct sms_content *content, const struct sms_plan *plan, unsigned index,
             uint8_t reference, struct sms_user_data *part)
{
	struct sms_piece piece = { reference, (uint8_t)plan->parts, (uint8_t)(index + 1) };
	size_t room = part_begin(content, plan, piece, part);
	struct cutter cutter = cutter_for(content, plan);
	uint8_t earlier[SMS_MAX_SEPTETS];

	for (unsigned i = 0; i < index; i++)
		cutter_take(&cutter, room, earlier);
	part->payload_length = (uint8_t)cutter_take(&cutter, room, part->payload);
}

void sms_cut_whole(const struct sms_content *content, const struct sms_plan *plan,
                   struct sms_user_data *first, struct buffer *payload)
{
	struct cutter cutter = cutter_for(content, plan);
	uint8_t piece[SMS_MAX_SEPTETS];

	part_begin(content, plan, (struct sms_piece){ .total = 1 }, first);
	for (size_t taken; (taken = cutter_take(&cutter, sizeof piece, piece));)
		buffer_add(payload, piece, taken);
}

struct sms_body sms_body_of(const struct sms_user_data *data)
{
	return (struct sms_body){ data->coding, data->header, data->header_length, data->payload,
		                  data->payload_length };
}

struct sms_user_data sms_user_data_of(const struct sms_body *body)
{
	struct sms_user_data data = {
		body->coding,
		.header_length = (uint8_t)least((int64_t)body->header_length, SMS_MAX_OCTETS),
		.payload_length = (uint8_t)least((int64_t)body->payload_length, SMS_MAX_SEPTETS)
	};

	if (data.header_length)
		memcpy(data.header, body->header, data.header_length);
	if (data.payload_length)
		memcpy(data.payload, body->payload, data.payload_length);
	return data;
}

/* Any bytes from a modem: tokens stay within bounds, whatever pieces the bytes come in. */
#include "base/text.h"
#include "modem/at_error.h"
#include "modem/at_parser.h"
#include "modem/at_trace.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void examine(const struct at_token *token)
{
	struct at_error error = at_error_parse(token->text);
	struct fault why;
	char field[24];
	char masked[64];
	size_t run = 0;

	assert(token->length >= 1 && token->length <= AT_LINE_LIMIT);
	assert(token->text[token->length] == '\0' && token->index >= AT_NO_INDEX);
	for (unsigned position = 0; position < 4; position++) {
		at_field(token->text, position, field, sizeof field);
		for (const char *at = field; *at; at++)
			assert(*at >= ' ' && *at <= '~' && *at != '"');
		assert(at_number(token->text, position) >= -1);
	}
	at_error_describe(error, profile_matching(token->text), &why);
	at_mask(token->text, masked, sizeof masked);
	assert(!at_find_run(masked, AT_HEX_DIGITS, 22, &run));
}

static void parse(const uint8_t *bytes, size_t length, size_t piece, bool patient)
{
	struct at_parser parser = { 0 };
	struct at_token token;

	for (size_t done = 0; done < length;) {
		size_t size = 0;
		char *room = at_parser_room(&parser, &size);

		assert(size >= AT_LINE_LIMIT / 2);
		size = (size_t)least(least((int64_t)size, (int64_t)piece),
		                     (int64_t)(length - done));
		memcpy(room, bytes + done, size);
		at_parser_filled(&parser, size);
		done += size;
		while (at_parser_next(&parser, patient, &token))
			examine(&token);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	if (length)
		parse(bytes + 1, length - 1, 1 + (size_t)(bytes[0] >> 1) * 20, bytes[0] & 1);
	return 0;
}

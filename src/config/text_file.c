#include "config/text_file.h"

#include "base/file.h"
#include "base/text.h"

#include <string.h>

enum {
	LARGEST_SECRET = 64 << 10
};

const char *past_byte_order_mark(const char *text)
{
	static const char mark[] = "\uFEFF";

	return text_starts_with(text, mark) ? text + strlen(mark) : text;
}

bool text_file_read(const char *path, struct buffer *content, struct fault *why)
{
	if (!file_read(path, content, why))
		return false;

	const char *text = buffer_text(content);
	const char *nul = text + strlen(text);
	int line = 1;

	if (nul == text + content->length && !text_starts_with(text, "\xFF\xFE") &&
	    !text_starts_with(text, "\xFE\xFF"))
		return true;
	for (; text < nul; text++)
		line += *text == '\n';
	return fault_set(why, "%s:%d: this is UTF-16 (\"Unicode\") or no text; save it as UTF-8",
	                 path, line);
}

char *text_file_secret(const char *path, struct fault *why)
{
	struct buffer content = { .ceiling = LARGEST_SECRET };
	char *secret = NULL;

	if (text_file_read(path, &content, why)) {
		const char *text = past_byte_order_mark(buffer_text(&content));
		size_t length = strcspn(text, "\r\n");

		if (length && !text[length + strspn(text + length, " \t\r\n")])
			secret = memory_copy(text, length);
		else
			fault_format(why, "%s must hold one line, with just the value", path);
	}
	buffer_free(&content);
	return secret;
}

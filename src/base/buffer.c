#include "base/buffer.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool make_room(struct buffer *buffer, size_t more)
{
	size_t ceiling = buffer->ceiling ? buffer->ceiling : BUFFER_USUAL_CEILING;

	if (buffer->overflowed || more > ceiling - buffer->length) {
		buffer->overflowed = true;
		return false;
	}
	buffer->bytes = memory_grow(buffer->bytes, buffer->length + more, &buffer->capacity, 1);
	return true;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
	if (!make_room(buffer, length))
		return;
	if (length)
		memcpy(buffer->bytes + buffer->length, bytes, length);
	buffer->length += length;
	buffer->bytes[buffer->length] = '\0';
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	size_t length = (size_t)greatest(vsnprintf(NULL, 0, format, arguments), 0);
	va_end(arguments);
	if (!make_room(buffer, length))
		return;
	va_start(arguments, format);
	vsnprintf(buffer->bytes + buffer->length, length + 1, format, arguments);
	va_end(arguments);
	buffer->length += length;
}

void buffer_add_hex(struct buffer *buffer, const void *bytes, size_t length)
{
	if (!make_room(buffer, 2 * length))
		return;
	text_hex(buffer->bytes + buffer->length, bytes, length);
	buffer->length += 2 * length;
}

const char *buffer_text(const struct buffer *buffer)
{
	return buffer->bytes ? buffer->bytes : "";
}

void buffer_drop(struct buffer *buffer, size_t length)
{
	if (length > buffer->length)
		length = buffer->length;
	if (!length)
		return;
	buffer->length -= length;
	memmove(buffer->bytes, buffer->bytes + length, buffer->length + 1);
}

void buffer_cut(struct buffer *buffer, size_t length)
{
	if (length >= buffer->length)
		return;
	buffer->length = length;
	buffer->bytes[length] = '\0';
}

void buffer_clear(struct buffer *buffer)
{
	buffer_cut(buffer, 0);
	buffer->overflowed = false;
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->bytes);
	*buffer = (struct buffer){ .ceiling = buffer->ceiling };
}

#include "base/file.h"

#include <errno.h>
#include <string.h>

static bool unreadable(const char *path, struct fault *why)
{
	return fault_set(why, "cannot read %s: %s", path, strerror(errno));
}

bool file_read(const char *path, struct buffer *content, struct fault *why)
{
	FILE *file = file_stream(path, "rb");
	char chunk[4096];
	size_t length = 0;

	if (!file)
		return unreadable(path, why);
	while (!content->overflowed && (length = fread(chunk, 1, sizeof chunk, file)) > 0)
		buffer_add(content, chunk, length);
	bool read = !ferror(file) || unreadable(path, why);
	fclose(file);
	return read && (!content->overflowed || fault_set(why, "%s is too large", path));
}

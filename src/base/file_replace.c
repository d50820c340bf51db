/* Replacing a file in one step: a draft is written beside it, and then takes its name. */
#include "base/file.h"
#include "base/file_rewrite.h"
#include "base/file_system.h"
#include "base/net.h"
#include "base/text.h"

#include <sodium.h>

/* Without a `model`, the file is private. */
static bool replace(const char *path, const char *model, const void *bytes, size_t length,
                    struct fault *why)
{
	char *draft = text_format("%s.%08x", path, randombytes_random());
	io_handle file = model ? file_create_like(draft, model) : file_create_private(draft);
	bool done = (file != NO_HANDLE && file_overwrite(file, bytes, length) && file_sync(file)) ||
	            file_failed(why, "write", path);

	io_close(file);
	done = done && file_rename(draft, path, why);
	if (!done && file != NO_HANDLE)
		file_remove(draft);
	free(draft);
	return done;
}

bool file_replace(const char *path, const void *bytes, size_t length, struct fault *why)
{
	return replace(path, NULL, bytes, length, why);
}

bool file_write_beside(const char *path, const char *suffix, const void *bytes, size_t length,
                       struct fault *why)
{
	char *real = file_follow(path);

	if (!real)
		return file_failed(why, "find", path);

	char *written = text_format("%s%s", real, suffix);
	bool done = replace(written, real, bytes, length, why);

	free(written);
	free(real);
	return done;
}

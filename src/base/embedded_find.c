#include "base/embedded.h"

#include "base/text.h"

const struct embedded_file *embedded_in(const char *folder, size_t index)
{
	for (const struct embedded_file *file = embedded_files; file->path; file++)
		if (text_starts_with(file->path, folder) && index-- == 0)
			return file;
	return NULL;
}

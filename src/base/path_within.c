#include "base/path.h"

#include <string.h>

bool path_is_within(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	while (length && strchr("/\\", folder[length - 1]))
		length--;
	return strncmp(path, folder, length) == 0 && (!path[length] || strchr("/\\", path[length]));
}

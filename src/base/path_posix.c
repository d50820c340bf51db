#include "base/path.h"

#include "base/text.h"

#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

char *path_from(const char *folder, const char *path)
{
	char current[PATH_MAX];

	if (path[0] == '/')
		return text_new(path);
	if (!folder)
		folder = getcwd(current, sizeof current) ? current : ".";
	while (text_starts_with(path, "./"))
		path += 1 + strspn(path + 1, "/");
	if (!*path || text_equal(path, "."))
		return text_new(folder);
	return text_format("%s%s%s", folder, text_equal(folder, "/") ? "" : "/", path);
}

char *path_folder(const char *path)
{
	char *whole = path_from(NULL, path);
	char *folder = text_new(dirname(whole));

	free(whole);
	return folder;
}

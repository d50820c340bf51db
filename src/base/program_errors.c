#include "base/program.h"

#include <string.h>

void program_keep_errors(struct program_result *result, const char *bytes, size_t length)
{
	char *kept = result->errors_end;
	size_t room = sizeof result->errors_end - 1;
	size_t added = length < room ? length : room;
	size_t had = strlen(kept);
	size_t stays = had < room - added ? had : room - added;

	memmove(kept, kept + had - stays, stays);
	memcpy(kept + stays, bytes + length - added, added);
	kept[stays + added] = '\0';
}

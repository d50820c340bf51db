#include "base/json.h"
#include "support/system.h"

#include <sys/utsname.h>

json_t *system_version(void)
{
	struct utsname system = { 0 };

	uname(&system);
	return json_text("%s %s %s", system.sysname, system.release, system.machine);
}

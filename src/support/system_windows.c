#include "base/json.h"
#include "base/windows/system.h"
#include "support/system.h"

/* The manifest names Windows 10, so the version is the true one. */
json_t *system_version(void)
{
	OSVERSIONINFOW version = { .dwOSVersionInfoSize = sizeof version };

	GetVersionExW(&version);
	return json_text("Windows %lu.%lu.%lu x64", version.dwMajorVersion, version.dwMinorVersion,
	                 version.dwBuildNumber);
}

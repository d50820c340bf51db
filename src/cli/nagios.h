/* The status as a plug-in of Nagios or Icinga gives it: a line with performance data, and a code.
 */
#pragma once

#include <jansson.h>

enum nagios_state {
	NAGIOS_OK,
	NAGIOS_WARNING,
	NAGIOS_CRITICAL,
	NAGIOS_UNKNOWN
};

/* Both print, and give the exit status. `overview` is an Overview of docs/openapi.json. */
enum nagios_state nagios_report(const json_t *overview);
enum nagios_state nagios_fail(enum nagios_state state, const char *reason);

#pragma once

#include <jansson.h>

/* The operating system, its version and the processor, without the machine's name. */
json_t *system_version(void);

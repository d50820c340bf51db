/* The system's own monotonic clock, for stamps that another process compares with its own. */
#pragma once

#include "base/base.h"

int64_t uptime_micros(void);

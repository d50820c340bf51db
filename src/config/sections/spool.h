#pragma once

#include "config/values.h"

struct spool_config {
	char *name;
};

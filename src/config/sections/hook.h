#pragma once

#include "config/values.h"

struct hook_config {
	char *name;
};

#pragma once

#include "config/values.h"

struct rule_config {
	char *name;
};

#pragma once

#include "config/values.h"

struct sendsms_config {
	char *name;
};

#pragma once

#include "config/values.h"

struct smpp_config {
	char *name;
};

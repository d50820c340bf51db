#pragma once

#include "config/values.h"

struct mail_config {
	char *name;
};

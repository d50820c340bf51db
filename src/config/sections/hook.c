#include "config/declare.h"

#define OWNER struct hook_config
const struct setting hook_settings[] = {
	{ 0 },
};

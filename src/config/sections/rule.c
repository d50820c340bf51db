#include "config/declare.h"

#define OWNER struct rule_config
const struct setting rule_settings[] = {
	{ 0 },
};

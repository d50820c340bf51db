#include "config/declare.h"

#define OWNER struct sendsms_config
const struct setting sendsms_settings[] = {
	{ 0 },
};

#include "config/declare.h"

#define OWNER struct mail_config
const struct setting mail_settings[] = {
	{ 0 },
};

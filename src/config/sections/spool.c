#include "config/declare.h"

#define OWNER struct spool_config
const struct setting spool_settings[] = {
	{ 0 },
};

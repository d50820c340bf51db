#include "config/declare.h"

#define OWNER struct smpp_config
const struct setting smpp_settings[] = {
	{ 0 },
};

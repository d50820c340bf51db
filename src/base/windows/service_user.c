#include "base/service_user.h"

/* Nobody can sign in as a service's virtual account. */
bool service_user_assume(const char *path, struct fault *why)
{
	(void)path;
	(void)why;
	return true;
}

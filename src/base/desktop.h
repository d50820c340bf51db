/* The Windows desktop, for a command that was started by a click. */
#pragma once

#include "base/fault.h"

bool desktop_is_elevated(void);
/* Starts this command again with an administrator's rights, for which Windows asks. */
MUST_USE bool desktop_run_elevated(struct fault *why);
MUST_USE bool desktop_open_link(const char *url, struct fault *why);
/* Waits until the person has read it. */
void desktop_show_failure(const char *text);

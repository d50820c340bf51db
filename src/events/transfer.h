/* Runs libcurl's transfers so that another thread can break them off, and keeps connections. */
#pragma once

#include "base/clock.h"

#include <curl/curl.h>
#include <stdatomic.h>

struct transfers {
	CURLM *multi;
	_Atomic msec end_at;
};

void transfers_open(struct transfers *transfers);
void transfers_close(struct transfers *transfers);
/* Any thread. One that is nearly done gets a moment to finish, so that it is not repeated. */
void transfers_interrupt(struct transfers *transfers);

/* `ca_file` may be NULL. The answer's body is thrown away. */
CURLcode transfer_run(struct transfers *transfers, CURL *curl, msec timeout, const char *ca_file);

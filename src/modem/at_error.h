/* A modem's error results: reading them, and what they mean for a part. */
#pragma once

#include "base/fault.h"
#include "modem/profile.h"

enum at_error_kind {
	AT_PLAIN_ERROR,
	AT_CMS_ERROR, /* TS 27.005 3.2.5 */
	AT_CME_ERROR  /* TS 27.007 9.2 */
};

struct at_error {
	enum at_error_kind kind;
	int code; /* -1 if there is none, or its wording is unknown */
};

/* Takes numbers and words. */
struct at_error at_error_parse(const char *line);

bool at_error_is(struct at_error error, enum at_error_kind kind, int code);
/* The modem or its SIM is still starting: the same command will work later. */
bool at_error_is_busy(struct at_error error);

enum error_class at_error_class(struct at_error error, const struct modem_profile *profile);
/* Such as "+CMS ERROR: 38 (network out of order)". */
void at_error_describe(struct at_error error, const struct modem_profile *profile,
                       struct fault *why);

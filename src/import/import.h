/* Turns a gammu-smsdrc, smsd.conf or kannel.conf into our configuration. */
#pragma once

#include "base/json.h"
#include "import/new_config.h"

struct imported {
	struct buffer text; /* it loads; comments name what is not in it */
	size_t lost;        /* how many settings were not carried over */
	json_t *passwords;  /* of Kannel's users, by name */
};

/* Release the result in any case. */
MUST_USE bool import_config(const char *path, struct imported *result, struct fault *why);
void imported_free(struct imported *result);

/* The rest is for this folder. */

void import_gammu(struct old_config *old, struct new_config *made);
void import_smstools(struct old_config *old, struct new_config *made);
void import_kannel(struct old_config *old, struct new_config *made, json_t *passwords);
void import_kannel_services(struct old_config *old, struct new_config *made);

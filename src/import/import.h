/* Turns a gammu-smsdrc, smsd.conf or kannel.conf into our configuration. */
#pragma once

#include "base/json.h"
#include "import/new_config.h"

struct imported {
	struct buffer text;         /* it loads; comments name what is not in it */
	size_t lost;                /* how many settings were not carried over */
	struct buffer restrictions; /* comments that name those of them that refused messages */
	json_t *passwords;          /* of Kannel's users, by name */
};

/* Release the result in any case. */
MUST_USE bool import_config(const char *path, struct imported *result, struct fault *why);
void imported_free(struct imported *result);

/* The rest is for this folder. */

void import_gammu(struct old_config *old, struct new_config *made);
void import_smstools(struct old_config *old, struct new_config *made);
void import_kannel(struct old_config *old, struct new_config *made, json_t *passwords);
/* Adds a [modem] or [smpp] for each link, and says how many. */
size_t import_kannel_links(struct old_config *old, struct new_config *made);
void import_kannel_services(struct old_config *old, struct new_config *made);

/* NULL for a port or speed of 0, which is none. */
struct old_setting *kannel_take_number(struct old_section *group, const char *name);
void kannel_add_address(struct buffer *text, const char *host, const char *port);
/* Adds Kannel's list of prefixes to one of ours, each with that ending. Takes a NULL `origin`. */
void kannel_append_prefixes(struct new_section *section, const char *name,
                            struct old_setting *origin, const char *ending);

/* What a request over HTTP may do with each setting. Where nothing says otherwise, it may not. */
#pragma once

#include "config/outline.h"

/* False for one that can name a program, a library or a file. */
bool exposure_may_set(const struct setting *setting);

/* False for a section that decides when a program runs. `values` is its struct. */
bool exposure_may_change(const struct section *section, const void *values);

/* Adds what may be shown of an entry's value, and says whether that is all of it. */
bool exposure_show(const struct outline_entry *entry, const char *folder, struct buffer *shown);

/* Whether the entry holds a secret, or leads to one, that its section sends somewhere. */
bool exposure_holds_secret(const struct outline_entry *entry, const char *folder);

/* Whether a change could send its section's secrets elsewhere, or with less protection. */
bool exposure_steers_secrets(const struct section *section, const struct setting *setting);

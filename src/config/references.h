/* Settings that name another section. */
#pragma once

#include "config/draft.h"

/* Gives `name` the letter case of the section that it refers to, or says that there is none. */
MUST_USE bool reference_resolve(const struct config *config, enum section_id id, char *name,
                                struct fault *why);

/* The same for a setting of the section `values`, which is blamed. `name` may be NULL. */
MUST_USE bool refer(struct draft *draft, const void *values, const char *setting,
                    enum section_id id, char *name, struct fault *why);
/* To a modem, a link or a group. */
MUST_USE bool refer_to_route(struct draft *draft, const void *values, const char *setting,
                             char *name, struct fault *why);

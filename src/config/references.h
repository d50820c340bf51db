/* Settings that name another section. */
#pragma once

#include "config/settings.h"

/* Gives `name` the letter case of the section that it refers to, or says that there is none. */
MUST_USE bool reference_resolve(const struct config *config, enum section_id id, char *name,
                                struct fault *why);

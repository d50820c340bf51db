/* The fields that are no settings, but follow from them once all names are resolved. */
#pragma once

#include "config/config.h"

void derive_access(const struct config *config, struct database_config *database);
void derive_phone_ids(const struct config *config, struct database_config *database);
void derive_keywords(struct rule_config *rule);
/* Gives a link its place after the modems, so that it stands wherever a modem can. */
void derive_link(struct config *config, const struct smpp_config *link);

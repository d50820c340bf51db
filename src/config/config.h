/* The configuration file, parsed and checked. The tables in sections/ say what each field means. */
#pragma once

#include "base/fault.h"
#include "base/log.h"
#include "config/sections/database.h"
#include "config/sections/group.h"
#include "config/sections/hook.h"
#include "config/sections/http.h"
#include "config/sections/mail.h"
#include "config/sections/modem.h"
#include "config/sections/receiving.h"
#include "config/sections/rule.h"
#include "config/sections/sending.h"
#include "config/sections/sendsms.h"
#include "config/sections/service.h"
#include "config/sections/smpp.h"
#include "config/sections/spool.h"
#include "config/sections/webhook.h"

struct config {
	char *path; /* NULL if it came from no file */
	struct service_config service;
	struct http_config http;
	struct sending_config sending;
	struct receiving_config receiving;
	struct database_config *databases; /* at least one */
	size_t database_count;
	struct modem_config *modems;
	size_t modem_count;
	struct group_config *groups;
	size_t group_count;
	struct webhook_config *webhooks;
	size_t webhook_count;
	struct smpp_config *smpps;
	size_t smpp_count;
	struct hook_config *hooks;
	size_t hook_count;
	struct rule_config *rules;
	size_t rule_count;
	struct spool_config *spools;
	size_t spool_count;
	struct mail_config mail;
	struct sendsms_config sendsms;
};

/*
 * The store knows what a URL may hold, and this module knows its line. Call once, before any
 * configuration is read. `why` quotes no secret.
 */
void config_check_urls_with(bool (*check)(const char *url, struct fault *why));

/* Both give a configuration with one holder, or NULL with "FILE:LINE: mistake; likely fix". */
struct config *config_load(const char *path, struct fault *why);
/* `origin` names the text in messages. */
struct config *config_parse(const char *text, const char *origin, struct fault *why);

/*
 * Reads state_dir alone, so that a running service can be found by someone who cannot read its
 * secrets, or while another setting is wrong. Release with free(); NULL on failure.
 */
char *config_load_state_dir(const char *path, struct fault *why);

/* A configuration never changes, and lives until its last holder releases it. Any thread. */
struct config *config_hold(struct config *config);
void config_release(struct config *config);

/* Names are matched without regard to case. NULL if there is none. */
const struct database_config *config_database(const struct config *config, const char *name);
const struct modem_config *config_modem(const struct config *config, const char *name);
const struct group_config *config_group(const struct config *config, const char *name);

/* Whether `routes` names the modem or link, or a group that it is in. */
bool config_routes_have(const struct config *config, const struct text_list *routes,
                        const char *modem);
/* Whether `route` names a modem, or a group of modems, that the database may not use. */
bool config_route_is_closed(const struct config *config, const struct database_config *database,
                            const char *route);

/* False if a reload has to reopen it. */
bool config_same_database(const struct database_config *a, const struct database_config *b);
bool config_same_modem(const struct modem_config *a, const struct modem_config *b);
/* The name of a setting that differs and takes effect only at a restart, or NULL. */
const char *config_needs_restart(const struct config *running, const struct config *next);

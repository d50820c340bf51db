/* The sections. docs/configuration.md ends with `smsbridge config --reference`. */
#include "config/declare.h"

#define SINGLE(field) .name = #field, .offset = offsetof(struct config, field)
#define NAMED(kind, most_)                                                                         \
	.name = #kind, .most = (most_), .size = sizeof(struct kind##_config),                      \
	.offset = offsetof(struct config, kind##s),                                                \
	.count_offset = offsetof(struct config, kind##_count)

const struct section sections[SECTION_COUNT] = {
	[SECTION_SERVICE] = { SINGLE(service), .settings = service_settings,
	                      .help = "The process and its own files." },
	[SECTION_HTTP] = { SINGLE(http), .settings = http_settings,
	                   .help = "The port for the console, the API and monitoring." },
	[SECTION_SENDING] = { SINGLE(sending), .settings = sending_settings,
	                      .help = "Rules for all outgoing messages." },
	[SECTION_RECEIVING] = { SINGLE(receiving), .settings = receiving_settings,
	                        .help = "Rules for all incoming messages." },
	[SECTION_DATABASE] = { NAMED(database, 64), .settings = database_settings,
	                       .help = "A database with an outbox and an inbox. Without this "
	                               "section there is one, named `main`, in the SQLite file "
	                               "`smsbridge.db` in `state_dir`." },
	[SECTION_MODEM] = { NAMED(modem, CONFIG_MAX_MODEMS), .settings = modem_settings,
	                    .help = "One modem and its SIM." },
	[SECTION_SMPP] = { NAMED(smpp, 64), .settings = smpp_settings,
	                   .help = "A link to a carrier's SMS centre. Its name stands wherever a "
	                           "modem's can." },
	[SECTION_GROUP] = { NAMED(group, 256), .settings = group_settings,
	                    .help = "Modems that share a route. A row's `route` names a modem or a "
	                            "group, so no group may have a modem's name." },
	[SECTION_WEBHOOK] = { NAMED(webhook, 64), .settings = webhook_settings,
	                      .help = "An address that is told of statuses, received messages and "
	                              "trouble." },
	[SECTION_HOOK] = { NAMED(hook, 64), .settings = hook_settings,
	                   .help = "A program that is run on a received message, a status, a call "
	                           "or trouble." },
	[SECTION_RULE] = { NAMED(rule, 256), .settings = rule_settings,
	                   .help = "Something to do with received messages." },
	[SECTION_MAIL] = { SINGLE(mail), .settings = mail_settings,
	                   .help = "The server through which rules send e-mail." },
	[SECTION_SPOOL] = { NAMED(spool, 64), .settings = spool_settings,
	                    .help = "Folders of message files, as Gammu and smstools3 use them." },
	[SECTION_SENDSMS] = { SINGLE(sendsms), .settings = sendsms_settings,
	                      .help = "Kannel's URL, `/cgi-bin/sendsms`." },
};

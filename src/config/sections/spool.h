#pragma once

#include "config/values.h"

enum {
	SPOOL_EVENT_BATCH = 50
};

enum spool_files {
	SPOOL_GAMMU,
	SPOOL_SMSTOOLS
};

enum incoming_format {
	INCOMING_UTF8,
	INCOMING_UTF16,
	INCOMING_LATIN9,
	INCOMING_BACKUP
};

struct spool_config {
	char *name;
	int format; /* enum spool_files */
	char *outgoing;
	char *sent;
	char *failed;
	char *incoming;
	char *reports;
	char *database; /* NULL if there is only one */
	char *route;
	struct text_list modems;
	bool request_reports;
	int incoming_format; /* enum incoming_format */
	struct text_list international_prefixes;
	struct text_list national_prefixes;
	char *blacklist;
	char *whitelist;
	msec settle_time;
};

struct draft;

/* Checks the spools against each other, and against the sections that they name. */
MUST_USE bool relate_spools(struct draft *draft, struct fault *why);

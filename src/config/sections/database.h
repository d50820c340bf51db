#pragma once

#include "config/values.h"

enum host_selector {
	SELECT_WRITABLE,
	SELECT_RANDOM,
	SELECT_STICKY,
	SELECT_NAMED
};

enum layout_kind {
	LAYOUT_NATIVE,
	LAYOUT_SMSSERVER,
	LAYOUT_GAMMU,
	LAYOUT_CUSTOM
};

/* The names in someone else's tables. None holds a quote or a backslash. */
struct table_names {
	const char *table;
	const char *key_column;
	const char *recipient_column;
	const char *body_column;
	const char *status_column;
	const char *priority_column;
	const char *route_column;
	const char *created_column;
	const char *send_at_column;
	const char *expires_column;
	const char *modem_column;
	const char *sent_at_column;
	const char *delivered_at_column;
	const char *reference_column;
	const char *error_column;
	struct text_list status_queued;
	const char *statuses[8]; /* sending to unknown, in the order of enum row_status */
	const char *inbox_table;
	const char *inbox_sender_column;
	const char *inbox_body_column;
	const char *inbox_modem_column;
	const char *inbox_sent_at_column;
	const char *inbox_received_at_column;
};

/* What Gammu's tables call a modem or a group. */
struct phone_id {
	const char *route;
	const char *id;
};

/* By the modems' places in the configuration. */
struct modem_access {
	bool may_use[CONFIG_MAX_MODEMS];
	bool takes_unrouted[CONFIG_MAX_MODEMS]; /* the rows that no route or prefix directs */
};

struct database_config {
	char *name;
	char *url;
	char *password;
	bool migrate;
	msec poll_interval;
	msec delete_after;
	msec blank_after;
	msec inbox_delete_after;

	/* A reload changes these without reopening: read them from the current configuration. */
	struct text_list modems;
	struct modem_access access; /* no setting */
	int limit_per_day;
	int limit_per_month;

	int layout; /* enum layout_kind */
	bool request_reports;
	bool national_senders;
	struct table_names tables;
	/* No setting; for LAYOUT_GAMMU. Sections that have one, then members that inherit one. */
	struct phone_id *phone_ids;
	size_t phone_id_count;
	const char *scratch_prefix; /* no setting: stands in for the start of our tables' names */

	int selector; /* enum host_selector */
	char *host_name;
	char *hosts_file;
	char *zookeeper;

	int max_connections;
	int min_idle;
	int max_uses;
	bool lazy_start;
	msec timeout;
	msec migrate_timeout;
	msec idle_timeout;
	msec max_lifetime;
	msec keep_alive;
	msec leak_warning;
	struct text_list init_sql;
};

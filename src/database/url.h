/*
 * A database's URL: SCHEME://HOST,HOST.../NAME?OPTION=VALUE&..., where each HOST is
 * [USER[:PASSWORD]@]NAME[:PORT]. No fault quotes a part that could belong to a password.
 */
#pragma once

#include "base/buffer.h"
#include "config/config.h"
#include "db/driver.h"
#include "pool/pool.h"

/* Texts that are not given are NULL. */
struct database_host {
	char *name; /* or address, or a socket's path */
	int port;
	char *user;
	char *password;
};

struct database_url {
	const struct db_driver *driver;
	char *database;
	struct text_list options;   /* name, value, ..., and a NULL beyond the count */
	struct text_list addresses; /* each HOST as written; at least one, which may be "" */
	struct database_host usual; /* stands in for what a host leaves out */
	char *spare_password;
};

/* `password` may be NULL; it serves wherever the URL gives none. */
struct database_url *database_url_parse(const char *text, const char *password, struct fault *why);
/* Takes NULL. */
void database_url_free(struct database_url *url);

/* Reads one HOST, from the URL or from a list. After success, call database_host_clear. */
MUST_USE bool database_url_host(const struct database_url *url, const char *address,
                                struct database_host *host, struct fault *why);
void database_host_clear(struct database_host *host);

/* Of one HOST: "db1:5432", or without a port "db1"; "local" if it has no name. */
MUST_USE bool database_url_label(const struct database_url *url, const char *address,
                                 char label[HOST_NAME_SIZE], struct fault *why);

/* Adds all that says which database the URL leads to, and as which user. It adds no secret. */
void database_url_add_identity(const struct database_url *url, struct buffer *identity);

/* Points into both. */
struct db_site database_url_site(const struct database_url *url, const struct database_host *host);

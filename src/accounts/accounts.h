/*
 * Users and tokens, in a private file in state_dir. It holds only hashes. The service reads it for
 * each request, so a change works at once.
 */
#pragma once

#include "config/config.h"
#include "config/period.h"

#include <jansson.h>

/* Each may do all that those before it may. */
enum role {
	ROLE_ANYONE,
	ROLE_WATCHER,
	ROLE_SENDER,
	ROLE_ADMIN
};

const char *role_name(enum role role);
/* ROLE_ANYONE for a name that is none. */
enum role role_named(const char *name);

enum account_kind {
	ACCOUNT_USER,
	ACCOUNT_TOKEN
};

const char *account_kind_name(enum account_kind kind);

enum {
	ACCOUNT_HASH_SIZE = 128,
	ACCOUNT_SECRET_SIZE = 65,
	PASSWORD_SHORTEST = 10, /* characters */
	PASSWORD_LONGEST = 1024 /* bytes */
};

struct account {
	enum account_kind kind;
	char name[NAME_SIZE];
	enum role role;
	char database[NAME_SIZE]; /* "" for all */
	char hash[ACCOUNT_HASH_SIZE];
	struct period_parts limits; /* of the parts that it may queue */
	int64_t revision;           /* counts the changes of its role and database */
};

/* "user:NAME" or "token:NAME", as rows and the usage figures name it. */
void account_label(const struct account *account, char *label, size_t size);

/* 256 random bits, in hex. */
void secret_new(char secret[static ACCOUNT_SECRET_SIZE]);
/* Takes as long wherever they differ. */
bool secret_equal(const char *given, const char *known);

MUST_USE bool account_set_password(struct account *user, const char *password, struct fault *why);
/* Takes as long for `{ 0 }` as for a real user. */
bool account_has_password(const struct account *user, const char *password);
/* For a token that secret_new made. */
void account_set_token(struct account *account, const char *token);
/*
 * For a token whose secret a person chose, such as another gateway's password. That may be weak, so
 * it is hashed like a password, and works only with its name, not as a bearer token.
 */
MUST_USE bool account_set_given_secret(struct account *token, const char *secret,
                                       struct fault *why);

MUST_USE bool account_check_name(const char *name, struct fault *why);

enum account_change {
	ACCOUNT_ADD,
	ACCOUNT_NEW_SECRET,
	ACCOUNT_NEW_LIMITS, /* one below 0 stays as it is */
	ACCOUNT_NEW_RIGHTS, /* role, database and limits */
	ACCOUNT_REMOVE
};

enum account_outcome {
	ACCOUNT_CHANGED,
	ACCOUNT_NAME_TAKEN,
	ACCOUNT_MISSING,
	ACCOUNT_TOO_MANY,
	ACCOUNT_LAST_ADMIN,
	ACCOUNT_NOT_FIRST,
	ACCOUNT_FAILED
};

/* Checked under the same lock as the change. They count users, and not tokens. */
enum account_condition {
	ACCOUNTS_ANY,
	ACCOUNTS_KEEP_AN_ADMIN,
	ACCOUNTS_HAVE_NO_ADMIN
};

/* Any process or thread may call these at any time. */
MUST_USE enum account_outcome accounts_change_if(const char *state_dir,
                                                 enum account_condition condition,
                                                 enum account_change change,
                                                 const struct account *account, struct fault *why);
MUST_USE bool accounts_change(const char *state_dir, enum account_change change,
                              const struct account *account, struct fault *why);
/*
 * { name: { "role", "database", "created_at", "hash", "limit_per_day", "limit_per_month" } }, where
 * the limits may be missing; NULL on failure.
 */
json_t *accounts_list(const char *state_dir, enum account_kind kind, struct fault *why);
/* `{ 0 }` if that list has none of this name. */
struct account account_in(const json_t *list, enum account_kind kind, const char *name);

/* The accounts, for a service's threads. */
struct account_cache;

struct account_cache *account_cache_new(const char *state_dir);
void account_cache_free(struct account_cache *account_cache);

/* True also if the file cannot be read. */
bool account_cache_has_admin(struct account_cache *account_cache);

/* These give `{ 0 }` if there is none. A file that cannot be read is logged, and lets nobody in. */
struct account account_cache_find(struct account_cache *account_cache, enum account_kind kind,
                                  const char *name);
struct account account_cache_find_token(struct account_cache *account_cache, const char *token);

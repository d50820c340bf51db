#include "accounts/accounts.h"

#include "base/file.h"
#include "base/json.h"
#include "base/net.h"
#include "base/path.h"
#include "base/text.h"

#include <pthread.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <unistr.h>

#define ACCOUNTS_FILE "accounts.json"
#define LOCK_FILE "accounts.lock"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._@-"

enum {
	FRESH_MICROS = 2000, /* a change waits longer than this, so that it works at once */
	MOST_ACCOUNTS = 1000 /* of each kind */
};

_Static_assert(ACCOUNT_HASH_SIZE >= crypto_pwhash_STRBYTES, "an Argon2 hash must fit");

static const char *const role_names[] = { "anyone", "watcher", "sender", "admin" };
static const char *const limit_names[PERIOD_COUNT] = { "limit_per_day", "limit_per_month" };

const char *role_name(enum role role)
{
	return role_names[role];
}

enum role role_named(const char *name)
{
	for (enum role role = ROLE_WATCHER; role <= ROLE_ADMIN; role++)
		if (text_equal(name, role_names[role]))
			return role;
	return ROLE_ANYONE;
}

const char *account_kind_name(enum account_kind kind)
{
	return kind == ACCOUNT_USER ? "user" : "token";
}

void account_label(const struct account *account, char *label, size_t size)
{
	snprintf(label, size, "%s:%s", account_kind_name(account->kind), account->name);
}

void secret_new(char secret[static ACCOUNT_SECRET_SIZE])
{
	unsigned char bytes[ACCOUNT_SECRET_SIZE / 2];

	randombytes_buf(bytes, sizeof bytes);
	sodium_bin2hex(secret, ACCOUNT_SECRET_SIZE, bytes, sizeof bytes);
}

bool secret_equal(const char *given, const char *known)
{
	return given && known && *known && strlen(given) == strlen(known) &&
	       sodium_memcmp(given, known, strlen(known)) == 0;
}

static bool hash_password(char hash[static ACCOUNT_HASH_SIZE], const char *password)
{
	return crypto_pwhash_str(hash, password, strlen(password),
	                         crypto_pwhash_OPSLIMIT_INTERACTIVE,
	                         crypto_pwhash_MEMLIMIT_INTERACTIVE) == 0;
}

bool account_set_password(struct account *user, const char *password, struct fault *why)
{
	size_t length = strlen(password);

	if (length > PASSWORD_LONGEST || u8_check((const uint8_t *)password, length))
		return fault_set(why, "a password is UTF-8, of at most %d bytes", PASSWORD_LONGEST);
	if (u8_mbsnlen((const uint8_t *)password, length) < PASSWORD_SHORTEST)
		return fault_set(why, "a password needs at least %d characters", PASSWORD_SHORTEST);
	return hash_password(user->hash, password) ||
	       fault_set(why, "there is not enough memory to hash the password");
}

bool account_set_given_secret(struct account *token, const char *secret, struct fault *why)
{
	size_t length = strlen(secret);

	if (!length || length > PASSWORD_LONGEST)
		return fault_set(why, "a secret has 1 to %d bytes", PASSWORD_LONGEST);
	return hash_password(token->hash, secret) ||
	       fault_set(why, "there is not enough memory to hash the secret");
}

static bool has_slow_hash(const struct account *account)
{
	return account->hash[0] == '$';
}

bool account_check_name(const char *name, struct fault *why)
{
	if (!*name || name[strspn(name, NAME_CHARACTERS)])
		return fault_set(why, "a name is made of letters, digits and . _ @ -");
	/* A browser could not name it in a path. */
	if (!name[strspn(name, ".")])
		return fault_set(why, "a name needs more than dots");
	return strlen(name) < NAME_SIZE ||
	       fault_set(why, "a name has at most %d characters", NAME_SIZE - 1);
}

bool account_has_password(const struct account *user, const char *password)
{
	char unused[ACCOUNT_HASH_SIZE];

	if (has_slow_hash(user))
		return crypto_pwhash_str_verify(user->hash, password, strlen(password)) == 0;
	hash_password(unused, password);
	return false;
}

/* A token is random, so a fast hash is enough. */
void account_set_token(struct account *account, const char *token)
{
	unsigned char hash[crypto_generichash_BYTES];

	crypto_generichash(hash, sizeof hash, (const unsigned char *)token, strlen(token), NULL, 0);
	sodium_bin2hex(account->hash, sizeof account->hash, hash, sizeof hash);
}

static bool read_text(const char *path, struct buffer *text, struct fault *why)
{
	if (!path_is_absent(path))
		return file_read(path, text, why);
	buffer_add_text(text, "{\"user\": {}, \"token\": {}}");
	return true;
}

static json_t *parse(const char *path, const struct buffer *text, struct fault *why)
{
	json_t *all = json_loads(buffer_text(text), 0, NULL);

	if (json_unpack(all, "{s{} s{}}", "user", "token") == 0)
		return all;
	fault_format(why, "%s is damaged; remove it, and add the accounts again", path);
	json_decref(all);
	return NULL;
}

static json_t *read_all(const char *path, struct fault *why)
{
	struct buffer text = { 0 };
	json_t *all = read_text(path, &text, why) ? parse(path, &text, why) : NULL;

	buffer_free(&text);
	return all;
}

json_t *accounts_list(const char *state_dir, enum account_kind kind, struct fault *why)
{
	char *path = path_from(state_dir, ACCOUNTS_FILE);
	json_t *all = read_all(path, why);
	json_t *list = json_incref(json_object_get(all, account_kind_name(kind)));

	json_decref(all);
	free(path);
	return list;
}

struct account account_in(const json_t *list, enum account_kind kind, const char *name)
{
	const json_t *entry = json_object_get(list, name);
	struct account account = { .kind = kind, .role = role_named(json_text_at(entry, "role")) };

	if (!account.role)
		return (struct account){ 0 };
	TEXT_COPY(account.name, name);
	TEXT_COPY(account.database, json_text_at(entry, "database"));
	TEXT_COPY(account.hash, json_text_at(entry, "hash"));
	account.revision = json_integer_value(json_object_get(entry, "revision"));
	for (enum period period = 0; period < PERIOD_COUNT; period++)
		account.limits.per[period] =
			json_integer_value(json_object_get(entry, limit_names[period]));
	return account;
}

static void set_limits(json_t *entry, const struct period_parts *limits)
{
	for (enum period period = 0; period < PERIOD_COUNT; period++)
		if (limits->per[period] > 0)
			json_object_set_new(entry, limit_names[period],
			                    json_integer(limits->per[period]));
		else if (!limits->per[period])
			json_object_del(entry, limit_names[period]);
}

static bool has_admin(const json_t *all)
{
	const char *name = NULL;
	json_t *entry = NULL;

	json_object_foreach (json_object_get(all, "user"), name, entry)
		if (role_named(json_text_at(entry, "role")) == ROLE_ADMIN)
			return true;
	return false;
}

static enum account_outcome add_to(json_t *list, const struct account *account, struct fault *why)
{
	const char *name = account->name;

	if (!account_check_name(name, why))
		return ACCOUNT_FAILED;
	if (json_object_get(list, name)) {
		fault_format(why, "there is a %s named %s already",
		             account_kind_name(account->kind), name);
		return ACCOUNT_NAME_TAKEN;
	}
	if (json_object_size(list) >= MOST_ACCOUNTS) {
		fault_format(why, "there are %d already, which is the most", MOST_ACCOUNTS);
		return ACCOUNT_TOO_MANY;
	}
	json_object_set_new(list, name,
	                    json_pack("{ss so so ss}", "role", role_name(account->role), "database",
	                              json_word(account->database), "created_at",
	                              json_stamp(clock_wall()), "hash", account->hash));
	set_limits(json_object_get(list, name), &account->limits);
	return ACCOUNT_CHANGED;
}

static void set_rights(json_t *entry, const struct account *before, const struct account *after)
{
	set_limits(entry, &after->limits);
	if (before->role != after->role || !text_equal(before->database, after->database))
		json_object_update_new(entry,
		                       json_pack("{ss so sI}", "role", role_name(after->role),
		                                 "database", json_word(after->database), "revision",
		                                 (json_int_t)before->revision + 1));
}

static enum account_outcome change_in(json_t *list, enum account_change change,
                                      const struct account *account, struct fault *why)
{
	json_t *entry = json_object_get(list, account->name);
	struct account before = account_in(list, account->kind, account->name);

	if (change == ACCOUNT_ADD)
		return add_to(list, account, why);
	if (!entry) {
		fault_format(why, "there is no %s named %s", account_kind_name(account->kind),
		             account->name);
		return ACCOUNT_MISSING;
	}
	if (change == ACCOUNT_REMOVE)
		json_object_del(list, account->name);
	else if (change == ACCOUNT_NEW_LIMITS)
		set_limits(entry, &account->limits);
	else if (change == ACCOUNT_NEW_RIGHTS)
		set_rights(entry, &before, account);
	else
		json_object_set_new(entry, "hash", json_string(account->hash));
	return ACCOUNT_CHANGED;
}

static enum account_outcome change_if(json_t *all, enum account_condition condition,
                                      enum account_change change, const struct account *account,
                                      struct fault *why)
{
	bool had_admin = has_admin(all);

	if (condition == ACCOUNTS_HAVE_NO_ADMIN && had_admin) {
		fault_format(why, "there is an administrator already");
		return ACCOUNT_NOT_FIRST;
	}

	enum account_outcome outcome = change_in(
		json_object_get(all, account_kind_name(account->kind)), change, account, why);
	if (condition == ACCOUNTS_KEEP_AN_ADMIN && had_admin && !has_admin(all)) {
		fault_format(why, "%s is the last administrator; first add another", account->name);
		return ACCOUNT_LAST_ADMIN;
	}
	return outcome;
}

static bool write_all(const char *path, const json_t *all, struct fault *why)
{
	char *text = json_dumps(all, JSON_INDENT(2));
	bool written = text ? file_replace(path, text, strlen(text), why)
	                    : fault_set(why, "there is not enough memory to write %s", path);

	free(text);
	clock_sleep(FRESH_MICROS / 1000 + 1);
	return written;
}

static io_handle take_lock(const char *state_dir, struct fault *why)
{
	char *path = path_from(state_dir, LOCK_FILE);
	io_handle lock = folder_create(state_dir, why) ? file_open(path, why) : NO_HANDLE;
	struct deadline by = deadline_after(30 * SECOND);

	while (lock != NO_HANDLE && !file_lock(lock)) {
		clock_sleep(10);
		if (deadline_passed(by)) {
			fault_format(why, "another command keeps %s locked", path);
			io_close(lock);
			lock = NO_HANDLE;
		}
	}
	free(path);
	return lock;
}

enum account_outcome accounts_change_if(const char *state_dir, enum account_condition condition,
                                        enum account_change change, const struct account *account,
                                        struct fault *why)
{
	io_handle lock = take_lock(state_dir, why);

	if (lock == NO_HANDLE)
		return ACCOUNT_FAILED;

	char *path = path_from(state_dir, ACCOUNTS_FILE);
	json_t *all = read_all(path, why);
	enum account_outcome outcome =
		all ? change_if(all, condition, change, account, why) : ACCOUNT_FAILED;

	if (outcome == ACCOUNT_CHANGED && !write_all(path, all, why))
		outcome = ACCOUNT_FAILED;
	json_decref(all);
	free(path);
	io_close(lock);
	return outcome;
}

bool accounts_change(const char *state_dir, enum account_change change,
                     const struct account *account, struct fault *why)
{
	return accounts_change_if(state_dir, ACCOUNTS_ANY, change, account, why) == ACCOUNT_CHANGED;
}

/* The file is read for each request, unless that was just done, and parsed only when its bytes
 * differ. */
struct account_cache {
	char *path;
	pthread_mutex_t lock;
	struct buffer text;
	json_t *all;         /* NULL while it cannot be read */
	json_t *token_names; /* by hash */
	int64_t read_at;     /* by clock_micros */
	msec logged_at;
};

struct account_cache *account_cache_new(const char *state_dir)
{
	struct account_cache *account_cache = memory_new(1, sizeof *account_cache);

	account_cache->path = path_from(state_dir, ACCOUNTS_FILE);
	account_cache->token_names = json_object();
	pthread_mutex_init(&account_cache->lock, NULL);
	return account_cache;
}

void account_cache_free(struct account_cache *account_cache)
{
	pthread_mutex_destroy(&account_cache->lock);
	json_decref(account_cache->token_names);
	json_decref(account_cache->all);
	buffer_free(&account_cache->text);
	free(account_cache->path);
	free(account_cache);
}

/* Takes `all`. */
static void account_cache_replace(struct account_cache *account_cache, json_t *all)
{
	const char *name = NULL;
	json_t *entry = NULL;

	json_decref(account_cache->all);
	account_cache->all = all;
	json_object_clear(account_cache->token_names);
	json_object_foreach (json_object_get(all, "token"), name, entry)
		json_object_set_new(account_cache->token_names, json_text_at(entry, "hash"),
		                    json_string(name));
}

static void account_cache_refresh(struct account_cache *account_cache)
{
	struct buffer text = { 0 };
	struct fault why;
	int64_t now = clock_micros();

	if (account_cache->all && now - account_cache->read_at < FRESH_MICROS)
		return;
	account_cache->read_at = now;

	bool read = read_text(account_cache->path, &text, &why);
	if (!read || !account_cache->all || !text_equal(text.bytes, account_cache->text.bytes))
		account_cache_replace(account_cache,
		                      read ? parse(account_cache->path, &text, &why) : NULL);
	buffer_free(&account_cache->text);
	account_cache->text = text;
	if (!account_cache->all && clock_now() - account_cache->logged_at > MINUTE) {
		account_cache->logged_at = clock_now();
		log_error("http: nobody can sign in: %s", why.text);
	}
}

static struct account account_of(const struct account_cache *account_cache, enum account_kind kind,
                                 const char *name)
{
	return account_in(json_object_get(account_cache->all, account_kind_name(kind)), kind, name);
}

bool account_cache_has_admin(struct account_cache *account_cache)
{
	pthread_mutex_lock(&account_cache->lock);
	account_cache_refresh(account_cache);
	bool found = !account_cache->all || has_admin(account_cache->all);
	pthread_mutex_unlock(&account_cache->lock);
	return found;
}

struct account account_cache_find(struct account_cache *account_cache, enum account_kind kind,
                                  const char *name)
{
	pthread_mutex_lock(&account_cache->lock);
	account_cache_refresh(account_cache);
	struct account account = account_of(account_cache, kind, name);
	pthread_mutex_unlock(&account_cache->lock);
	return account;
}

/* Timing can reveal only a hash here, and a hash does not reveal its token. */
struct account account_cache_find_token(struct account_cache *account_cache, const char *token)
{
	struct account wanted;

	account_set_token(&wanted, token);
	pthread_mutex_lock(&account_cache->lock);
	account_cache_refresh(account_cache);
	struct account found = account_of(account_cache, ACCOUNT_TOKEN,
	                                  json_text_at(account_cache->token_names, wanted.hash));
	pthread_mutex_unlock(&account_cache->lock);
	return found;
}

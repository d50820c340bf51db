/* Users and tokens. */
#include "http/api/accounts.h"

#include "base/text.h"
#include "http/reason.h"
#include "http/routes.h"

#include <ctype.h>
#include <string.h>

#define RIGHTS "role database limit_per_day limit_per_month"

static const char *const limit_fields[PERIOD_COUNT] = { "limit_per_day", "limit_per_month" };

static bool refuse_entry(struct request *request, const char *field, const char *reason,
                         const char *sentence)
{
	refuse_field(body_of(request), field, "%s", sentence);
	return give_reason(request, reason);
}

void copy_trimmed(char *to, size_t size, const char *name)
{
	text_copy(to, size, name + strspn(name, " \t\r\n"));
	for (size_t length = strlen(to); length && isspace((unsigned char)to[length - 1]);)
		to[--length] = '\0';
}

bool take_account_name(struct request *request, struct account *account)
{
	const char *typed = NULL;
	char name[PASSWORD_LONGEST];
	struct fault why;

	if (!take_required_text(body_of(request), "name", sizeof name - 1, &typed))
		return give_reason(request, "account_name");
	copy_trimmed(name, sizeof name, typed);
	TEXT_COPY(account->name, name);
	return account_check_name(name, &why) ||
	       refuse_entry(request, "name", "account_name", why.text);
}

bool take_new_password(struct request *request, const char *field, struct account *user)
{
	const char *password = NULL;
	struct fault why;

	if (!take_required_text(body_of(request), field, PASSWORD_LONGEST, &password))
		return give_reason(request, "password_length");
	return account_set_password(user, password, &why) ||
	       refuse_entry(request, field, "password_length", why.text);
}

bool change_account(struct request *request, enum account_condition condition,
                    enum account_change change, const struct account *account)
{
	static const char *const reasons[] = { [ACCOUNT_MISSING] = "account_missing",
		                               [ACCOUNT_TOO_MANY] = "too_many_accounts",
		                               [ACCOUNT_LAST_ADMIN] = "last_admin",
		                               [ACCOUNT_NOT_FIRST] = "set_up_already" };
	struct fault why;
	enum account_outcome outcome =
		accounts_change_if(request->api->state_dir, condition, change, account, &why);

	if (outcome == ACCOUNT_CHANGED)
		return true;
	if (outcome == ACCOUNT_NAME_TAKEN)
		return refuse_entry(request, "name", "name_taken", why.text);
	if (outcome == ACCOUNT_FAILED)
		return refuse(request, REFUSE_INTERNAL, "%s", why.text);
	refuse(request, REFUSE_CONFLICT, "%s", why.text);
	return give_reason(request, reasons[outcome]);
}

static json_t *describe(const struct account *account)
{
	json_t *shown =
		json_pack("{ss ss so}", "name", account->name, "role", role_name(account->role),
	                  "database", json_word(account->database));

	for (enum period period = 0; period < PERIOD_COUNT; period++)
		json_object_set_new(shown, limit_fields[period],
		                    json_integer(account->limits.per[period]));
	return shown;
}

static void list(struct request *request, enum account_kind kind, const char *key)
{
	struct fault why;
	json_t *stored = accounts_list(request->api->state_dir, kind, &why);
	const char *name = NULL;
	json_t *entry = NULL;

	if (!stored) {
		refuse(request, REFUSE_INTERNAL, "%s", why.text);
		return;
	}

	json_t *accounts = json_array();
	json_object_foreach (stored, name, entry) {
		struct account account = account_in(stored, kind, name);

		if (!account.role)
			continue;

		json_t *shown = describe(&account);
		json_object_set_new(shown, "created_at",
		                    json_word(json_text_at(entry, "created_at")));
		json_array_append_new(accounts, shown);
	}
	json_decref(stored);
	answer(request, 200, json_pack("{so}", key, accounts));
}

static bool take_database(struct request *request, struct account *account)
{
	const char *name = "";

	if (!json_object_get(request->body, "database"))
		return true;
	if (!take_text(body_of(request), "database", NAME_SIZE, &name))
		return false;

	const struct database_config *database = config_database(request->config, name);
	TEXT_COPY(account->database, database ? database->name : "");
	return database || !*name ||
	       refuse_entry(request, "database", "no_such_database", "there is none of that name");
}

/* What the body leaves out stays as `account` has it. */
static bool take_rights(struct request *request, struct account *account)
{
	const char *role = role_name(account->role);

	if (!take_text(body_of(request), "role", NAME_SIZE, &role) ||
	    !take_database(request, account))
		return false;
	account->role = role_named(role);
	if (!account->role)
		return refuse_field(body_of(request), "role",
		                    "it must be watcher, sender or admin");
	if (account->role == ROLE_ADMIN && account->database[0])
		return refuse_entry(request, "database", "admin_with_database",
		                    "an admin runs the whole node, so has no database");
	for (enum period period = 0; period < PERIOD_COUNT; period++)
		if (!take_number(body_of(request), limit_fields[period], 0, HIGHEST_LIMIT,
		                 &account->limits.per[period]))
			return give_reason(request, "account_limit");
	return true;
}

static void answer_with(struct request *request, unsigned status, const struct account *account)
{
	struct buffer note = { 0 };

	buffer_format(&note, "%s as %s%s%s", account->name, role_name(account->role),
	              *account->database ? " of " : "", account->database);
	for (enum period period = 0; period < PERIOD_COUNT; period++)
		if (account->limits.per[period])
			buffer_format(&note, ", %lld a %s", (long long)account->limits.per[period],
			              period_name(period));
	TEXT_COPY(request->reply.note, buffer_text(&note));
	buffer_free(&note);
	answer(request, status, describe(account));
}

/* Only the name is set if there is none, so that a change to it is refused. */
static struct account account_in_path(struct request *request, enum account_kind kind)
{
	struct account account =
		account_cache_find(request->api->account_cache, kind, request->name);

	if (!account.role)
		account = (struct account){ kind, .role = ROLE_WATCHER };
	if (strlen(request->name) < sizeof account.name)
		TEXT_COPY(account.name, request->name);
	return account;
}

static void change_rights(struct request *request, enum account_kind kind)
{
	struct account account = account_in_path(request, kind);

	if (fields_only(body_of(request), RIGHTS) && take_rights(request, &account) &&
	    change_account(request, ACCOUNTS_KEEP_AN_ADMIN, ACCOUNT_NEW_RIGHTS, &account))
		answer_with(request, 200, &account);
}

static void remove_account(struct request *request, enum account_kind kind)
{
	struct account account = account_in_path(request, kind);

	if (change_account(request, ACCOUNTS_KEEP_AN_ADMIN, ACCOUNT_REMOVE, &account))
		answer(request, 200, json_object());
}

static void get_users(struct request *request)
{
	list(request, ACCOUNT_USER, "users");
}

static void post_users(struct request *request)
{
	struct account user = { .kind = ACCOUNT_USER };

	if (fields_only(body_of(request), "name password " RIGHTS) &&
	    take_account_name(request, &user) && take_rights(request, &user) &&
	    take_new_password(request, "password", &user) &&
	    change_account(request, ACCOUNTS_ANY, ACCOUNT_ADD, &user))
		answer_with(request, 201, &user);
}

static void post_user(struct request *request)
{
	change_rights(request, ACCOUNT_USER);
}

static void post_user_password(struct request *request)
{
	struct account user = account_in_path(request, ACCOUNT_USER);

	if (fields_only(body_of(request), "password") &&
	    take_new_password(request, "password", &user) &&
	    change_account(request, ACCOUNTS_ANY, ACCOUNT_NEW_SECRET, &user))
		answer(request, 200, json_object());
}

static void delete_user(struct request *request)
{
	remove_account(request, ACCOUNT_USER);
}

static void get_tokens(struct request *request)
{
	list(request, ACCOUNT_TOKEN, "tokens");
}

static void post_tokens(struct request *request)
{
	struct account token = { .kind = ACCOUNT_TOKEN };
	char secret[ACCOUNT_SECRET_SIZE];

	secret_new(secret);
	account_set_token(&token, secret);
	if (!fields_only(body_of(request), "name " RIGHTS) || !take_account_name(request, &token) ||
	    !take_rights(request, &token) ||
	    !change_account(request, ACCOUNTS_ANY, ACCOUNT_ADD, &token))
		return;
	answer_with(request, 201, &token);
	json_object_set_new(request->reply.json, "token", json_string(secret));
}

static void post_token(struct request *request)
{
	change_rights(request, ACCOUNT_TOKEN);
}

static void delete_token(struct request *request)
{
	remove_account(request, ACCOUNT_TOKEN);
}

const struct route account_routes[] = {
	{ "GET", API "/users", ROLE_ADMIN, .handle = get_users },
	{ "POST", API "/users", ROLE_ADMIN, post_users, AUDITED },
	{ "POST", API "/users/*", ROLE_ADMIN, post_user, AUDITED },
	{ "POST", API "/users/*/password", ROLE_ADMIN, post_user_password, AUDITED },
	{ "DELETE", API "/users/*", ROLE_ADMIN, delete_user, AUDITED },
	{ "GET", API "/tokens", ROLE_ADMIN, .handle = get_tokens },
	{ "POST", API "/tokens", ROLE_ADMIN, post_tokens, AUDITED },
	{ "POST", API "/tokens/*", ROLE_ADMIN, post_token, AUDITED },
	{ "DELETE", API "/tokens/*", ROLE_ADMIN, delete_token, AUDITED },
	{ 0 },
};

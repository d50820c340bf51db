/*
 * Passwords are checked one at a time, which bounds both memory and the rate of guessing. Failures
 * are counted in a table of fixed size, where a collision can only make someone wait.
 */
#include "http/sign_in.h"

#include "base/process.h"
#include "base/text.h"
#include "http/connection_limit.h"

#include <pthread.h>
#include <sodium.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum {
	MOST_SESSIONS = 256,
	MOST_WAITING = 16,
	COUNTERS = 4096,
	PROOFS = 512,
	RUN_DIGITS = 8 /* with which each cookie of this process starts */
};

static const msec LONGEST_WAIT = 15 * MINUTE;
static const msec FAILURE_MEMORY = HOUR;

/* One address guessing at one name is stopped long before it could lock that user out. */
static const struct {
	bool by_name;
	bool by_address;
	int free_failures;
} throttles[] = { { true, true, 5 }, { false, true, 20 }, { true, false, 100 } };

struct browser_session {
	struct ticket ticket;
	char name[NAME_SIZE];
	char hash[ACCOUNT_HASH_SIZE];
	int64_t revision;
	msec ends_at;
};

struct failures {
	int count;
	msec last_at;
};

/* A keyed hash of an address, a token and the secret that was offered for it. */
struct proof {
	unsigned char bytes[crypto_generichash_BYTES];
};

struct proofs {
	struct proof latest[PROOFS];
	size_t count;
};

struct sign_ins {
	struct account_cache *account_cache;
	char cookie_name[32];
	char run[ACCOUNT_SECRET_SIZE];
	unsigned char salt[crypto_shorthash_KEYBYTES];

	pthread_mutex_t lock;
	struct browser_session sessions[MOST_SESSIONS];
	struct failures failures[COUNTERS];
	struct proofs right;
	struct proofs wrong;

	_Atomic int waiting;
	pthread_mutex_t checking;
};

struct sign_ins *sign_ins_new(struct account_cache *account_cache, const char *state_dir)
{
	struct sign_ins *sign_ins = memory_new(1, sizeof *sign_ins);
	char host[256];

	process_host_name(host, sizeof host);
	snprintf(sign_ins->cookie_name, sizeof sign_ins->cookie_name, "smsbridge_session_%08x",
	         (unsigned)(text_hash(host, strlen(host)) ^
	                    text_hash(state_dir, strlen(state_dir))));
	secret_new(sign_ins->run);
	sign_ins->account_cache = account_cache;
	pthread_mutex_init(&sign_ins->lock, NULL);
	pthread_mutex_init(&sign_ins->checking, NULL);
	randombytes_buf(sign_ins->salt, sizeof sign_ins->salt);
	return sign_ins;
}

const char *sign_ins_cookie_name(const struct sign_ins *sign_ins)
{
	return sign_ins->cookie_name;
}

void sign_ins_free(struct sign_ins *sign_ins)
{
	pthread_mutex_destroy(&sign_ins->lock);
	pthread_mutex_destroy(&sign_ins->checking);
	free(sign_ins);
}

static struct failures *failures_of(struct sign_ins *sign_ins, const struct sign_in *attempt,
                                    size_t throttle)
{
	char *key = text_format("%s %s", throttles[throttle].by_address ? attempt->address : "",
	                        throttles[throttle].by_name ? attempt->name : "");
	uint64_t hash = 0;

	crypto_shorthash((unsigned char *)&hash, (unsigned char *)key, strlen(key), sign_ins->salt);
	free(key);

	struct failures *failures = &sign_ins->failures[hash % COUNTERS];
	if (clock_now() - failures->last_at > FAILURE_MEMORY)
		failures->count = 0;
	return failures;
}

static msec wait_after(const struct failures *failures, int free_failures)
{
	if (failures->count < free_failures)
		return 0;

	msec pause = 15 * SECOND << least(failures->count - free_failures, 10);
	return failures->last_at + least(pause, LONGEST_WAIT) - clock_now();
}

static msec wait_for_attempt(struct sign_ins *sign_ins, const struct sign_in *attempt)
{
	msec wait = 0;

	pthread_mutex_lock(&sign_ins->lock);
	for (size_t i = 0; i < COUNT_OF(throttles); i++)
		wait = greatest(wait, wait_after(failures_of(sign_ins, attempt, i),
		                                 throttles[i].free_failures));
	pthread_mutex_unlock(&sign_ins->lock);
	return wait;
}

static void count_attempt(struct sign_ins *sign_ins, const struct sign_in *attempt)
{
	pthread_mutex_lock(&sign_ins->lock);
	if (attempt->user.role)
		failures_of(sign_ins, attempt, 0)->count = 0;
	for (size_t i = 0; !attempt->user.role && i < COUNT_OF(throttles); i++) {
		struct failures *failures = failures_of(sign_ins, attempt, i);

		*failures = (struct failures){ failures->count + 1, clock_now() };
	}
	pthread_mutex_unlock(&sign_ins->lock);
}

static struct proof proof_of(const struct sign_ins *sign_ins, const struct sign_in *attempt,
                             const struct account *token)
{
	char *text = text_format("%s %s %s %s", attempt->address, attempt->name, token->hash,
	                         attempt->password);
	struct proof proof;

	crypto_generichash(proof.bytes, sizeof proof.bytes, (unsigned char *)text, strlen(text),
	                   sign_ins->salt, sizeof sign_ins->salt);
	sodium_memzero(text, strlen(text));
	free(text);
	return proof;
}

static bool is_among(const struct proofs *proofs, const struct proof *proof)
{
	for (size_t i = 0; i < PROOFS; i++)
		if (memcmp(proof, &proofs->latest[i], sizeof *proof) == 0)
			return true;
	return false;
}

/*
 * True if this address has offered this secret before, and so gets the same answer. A program that
 * has proved its secret is then stopped neither by other addresses nor by one stale password.
 */
static bool answer_as_before(struct sign_ins *sign_ins, struct sign_in *attempt,
                             const struct account *token)
{
	struct proof proof = proof_of(sign_ins, attempt, token);

	pthread_mutex_lock(&sign_ins->lock);
	bool wrong = is_among(&sign_ins->wrong, &proof);
	if (is_among(&sign_ins->right, &proof) &&
	    wait_after(failures_of(sign_ins, attempt, 0), throttles[0].free_failures) <= 0)
		attempt->user = *token;
	pthread_mutex_unlock(&sign_ins->lock);
	return wrong || attempt->user.role;
}

static void keep_answer(struct sign_ins *sign_ins, const struct sign_in *attempt,
                        const struct account *token)
{
	struct proof proof = proof_of(sign_ins, attempt, token);
	struct proofs *proofs = attempt->user.role ? &sign_ins->right : &sign_ins->wrong;

	pthread_mutex_lock(&sign_ins->lock);
	proofs->latest[proofs->count++ % PROOFS] = proof;
	pthread_mutex_unlock(&sign_ins->lock);
}

static void check_password(struct sign_ins *sign_ins, struct sign_in *attempt,
                           const struct account *account)
{
	bool is_token = account->kind == ACCOUNT_TOKEN;

	/* The request before this one may have offered the same meanwhile. */
	if (is_token && answer_as_before(sign_ins, attempt, account))
		return;
	attempt->wait = wait_for_attempt(sign_ins, attempt);
	if (attempt->wait)
		return;
	if (account_has_password(account, attempt->password))
		attempt->user = *account;
	if (is_token)
		keep_answer(sign_ins, attempt, account);
	count_attempt(sign_ins, attempt);
}

static void check_in_turn(struct sign_ins *sign_ins, struct sign_in *attempt,
                          const struct account *account, int most_waiting)
{
	if (sign_ins->waiting++ < most_waiting) {
		pthread_mutex_lock(&sign_ins->checking);
		check_password(sign_ins, attempt, account);
		pthread_mutex_unlock(&sign_ins->checking);
	} else {
		attempt->wait = SECOND;
	}
	sign_ins->waiting--;
}

void sign_in_confirm(struct sign_ins *sign_ins, struct sign_in *attempt)
{
	struct account user =
		account_cache_find(sign_ins->account_cache, ACCOUNT_USER, attempt->name);

	check_in_turn(sign_ins, attempt, &user, MOST_WAITING);
}

static struct account token_named(const struct sign_ins *sign_ins, const char *name)
{
	struct account token = account_cache_find(sign_ins->account_cache, ACCOUNT_TOKEN, name);

	token.kind = ACCOUNT_TOKEN; /* also if there is none */
	return token;
}

bool sign_in_token_quickly(struct sign_ins *sign_ins, struct sign_in *attempt)
{
	struct account token = token_named(sign_ins, attempt->name);
	struct account offered;

	account_set_token(&offered, attempt->password);
	if (!secret_equal(offered.hash, token.hash))
		return answer_as_before(sign_ins, attempt, &token);
	attempt->user = token;
	return true;
}

void sign_in_token_slowly(struct sign_ins *sign_ins, struct sign_in *attempt)
{
	struct account token = token_named(sign_ins, attempt->name);

	check_in_turn(sign_ins, attempt, &token, MOST_CONNECTIONS); /* all come at a start */
}

/* When the table is full, the session that would expire first is replaced. */
void sign_in_open(struct sign_ins *sign_ins, struct sign_in *attempt)
{
	struct browser_session *place = sign_ins->sessions;

	secret_new(attempt->ticket.cookie);
	memcpy(attempt->ticket.cookie, sign_ins->run, RUN_DIGITS);
	secret_new(attempt->ticket.csrf);
	pthread_mutex_lock(&sign_ins->lock);
	for (size_t i = 1; i < MOST_SESSIONS; i++)
		if (sign_ins->sessions[i].ends_at < place->ends_at)
			place = &sign_ins->sessions[i];
	place->ticket = attempt->ticket;
	place->ends_at = clock_now() + attempt->lifetime;
	place->revision = attempt->user.revision;
	TEXT_COPY(place->name, attempt->user.name);
	TEXT_COPY(place->hash, attempt->user.hash);
	pthread_mutex_unlock(&sign_ins->lock);
}

static struct browser_session *find_session(struct sign_ins *sign_ins, const char *cookie)
{
	msec now = clock_now();

	for (size_t i = 0; i < MOST_SESSIONS; i++)
		if (sign_ins->sessions[i].ends_at > now &&
		    secret_equal(cookie, sign_ins->sessions[i].ticket.cookie))
			return &sign_ins->sessions[i];
	return NULL;
}

struct account sign_in_resume(struct sign_ins *sign_ins, const char *cookie, struct ticket *ticket)
{
	pthread_mutex_lock(&sign_ins->lock);
	const struct browser_session *found = find_session(sign_ins, cookie);
	struct browser_session session = found ? *found : (struct browser_session){ 0 };
	pthread_mutex_unlock(&sign_ins->lock);
	if (!found && *cookie)
		ticket->ended =
			strncmp(cookie, sign_ins->run, RUN_DIGITS) == 0 ? "timeout" : "restart";
	if (!found)
		return (struct account){ 0 };

	struct account user =
		account_cache_find(sign_ins->account_cache, ACCOUNT_USER, session.name);
	if (!secret_equal(user.hash, session.hash) || user.revision != session.revision) {
		ticket->ended = "changed";
		return (struct account){ 0 };
	}
	*ticket = session.ticket;
	return user;
}

void sign_out(struct sign_ins *sign_ins, const char *cookie)
{
	pthread_mutex_lock(&sign_ins->lock);
	struct browser_session *session = find_session(sign_ins, cookie);
	if (session)
		*session = (struct browser_session){ 0 };
	pthread_mutex_unlock(&sign_ins->lock);
}

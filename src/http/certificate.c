#include "http/certificate.h"

#include "base/file.h"
#include "base/problem.h"
#include "base/stamp.h"
#include "base/text.h"

#include <gnutls/x509.h>
#include <pthread.h>

enum {
	LONGEST_CHAIN = 16
};

static const msec EXPIRY_NOTICE = 7 * DAY;

struct key_pair {
	struct buffer chain; /* both in PEM */
	struct buffer key;
	msec valid_from;
	msec valid_until;
};

/* GnuTLS passes no context to certificate_for_handshake. */
static pthread_mutex_t following = PTHREAD_MUTEX_INITIALIZER;
static struct gateway *gateway; /* NULL while closed */
static struct config *read_for;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct key_pair current;
static struct fault refusal; /* of the latest pair; "" if that is in use */

static void key_pair_free(struct key_pair *pair)
{
	if (pair->key.bytes)
		gnutls_memset(pair->key.bytes, 0, pair->key.length);
	buffer_free(&pair->key);
	buffer_free(&pair->chain);
}

static gnutls_datum_t datum_of(const struct buffer *pem)
{
	return (gnutls_datum_t){ (unsigned char *)buffer_text(pem), (unsigned)pem->length };
}

/* The caller owns all three after a success. */
static int import(const struct key_pair *pair, gnutls_pcert_st **chain, unsigned *length,
                  gnutls_privkey_t *key)
{
	gnutls_datum_t chain_pem = datum_of(&pair->chain);
	gnutls_datum_t key_pem = datum_of(&pair->key);

	*key = NULL;
	*length = LONGEST_CHAIN;
	*chain = gnutls_calloc(LONGEST_CHAIN, sizeof **chain);

	int result = *chain ? gnutls_privkey_init(key) : GNUTLS_E_MEMORY_ERROR;
	if (result >= 0)
		result = gnutls_privkey_import_x509_raw(*key, &key_pem, GNUTLS_X509_FMT_PEM, NULL,
		                                        0);
	if (result >= 0)
		result = gnutls_pcert_list_import_x509_raw(*chain, length, &chain_pem,
		                                           GNUTLS_X509_FMT_PEM, 0);
	if (result < 0) {
		gnutls_privkey_deinit(*key);
		gnutls_free(*chain);
	}
	return result;
}

/* Credentials refuse a key that is not the first certificate's. */
static int check_match(struct key_pair *pair, gnutls_certificate_credentials_t credentials)
{
	gnutls_datum_t chain = datum_of(&pair->chain);
	gnutls_datum_t key = datum_of(&pair->key);
	gnutls_x509_crt_t *list = NULL;
	unsigned length = 0;
	/* First, because the call below leaks when a certificate is damaged. */
	int result = gnutls_x509_crt_list_import2(&list, &length, &chain, GNUTLS_X509_FMT_PEM, 0);

	if (result < 0)
		return result;
	pair->valid_from = (msec)gnutls_x509_crt_get_activation_time(list[0]) * SECOND;
	pair->valid_until = (msec)gnutls_x509_crt_get_expiration_time(list[0]) * SECOND;
	for (unsigned i = 0; i < length; i++)
		gnutls_x509_crt_deinit(list[i]);
	gnutls_free(list);
	return gnutls_certificate_set_x509_key_mem(credentials, &chain, &key, GNUTLS_X509_FMT_PEM);
}

static bool read_pair(const struct http_config *http, struct key_pair *pair, struct fault *why)
{
	gnutls_certificate_credentials_t credentials = NULL;

	if (!file_read(http->certificate, &pair->chain, why) ||
	    !file_read(http->key, &pair->key, why))
		return false;

	int result = gnutls_certificate_allocate_credentials(&credentials);
	if (result >= 0) {
		result = check_match(pair, credentials);
		gnutls_certificate_free_credentials(credentials);
	}
	return result >= 0 ||
	       fault_set(why,
	                 "certificate and key must be a matching pair of PEM files, and the key "
	                 "not encrypted (%s)",
	                 gnutls_strerror(result));
}

static bool is_valid_now(const struct key_pair *pair)
{
	return pair->valid_from <= clock_wall() && clock_wall() <= pair->valid_until;
}

static void renew(const struct http_config *http)
{
	struct key_pair next = { 0 };
	struct fault why = { "" };
	bool good = read_pair(http, &next, &why);

	if (good && !is_valid_now(&next) && is_valid_now(&current))
		good = fault_set(&why, "the new one is valid only from %s to %s",
		                 stamp_format(next.valid_from).text,
		                 stamp_format(next.valid_until).text);
	if (!good) {
		fault_prefix(&why, "the old certificate stays in use");
		log_error("http: %s", why.text);
	} else if (!text_equal(next.chain.bytes, current.chain.bytes)) {
		log_info("http: the new certificate is in use; it is valid until %s",
		         stamp_format(next.valid_until).text);
	}
	pthread_mutex_lock(&lock);
	refusal = why;
	key_pair_free(good ? &current : &next);
	if (good)
		current = next;
	pthread_mutex_unlock(&lock);
}

bool certificate_follow_reload(struct fault *why)
{
	pthread_mutex_lock(&following);
	if (gateway) {
		struct config *before = read_for;

		read_for = gateway_config(gateway);
		if (read_for != before)
			renew(&read_for->http);
		config_release(before);
	}
	*why = refusal;
	pthread_mutex_unlock(&following);
	return !why->text[0];
}

static void describe(void *unused, json_t *problems)
{
	(void)unused;
	pthread_mutex_lock(&lock);
	struct fault why = refusal;
	msec left = current.valid_until - clock_wall();
	/* Some certificates live for only a few days. */
	msec notice = least(EXPIRY_NOTICE, (current.valid_until - current.valid_from) / 6);
	struct stamp end = stamp_format(current.valid_until);
	pthread_mutex_unlock(&lock);

	if (why.text[0])
		problem_add(problems,
		            (struct problem){ "certificate_refused", true, .detail = why.text },
		            "%s", why.text);
	if (left < notice)
		problem_add(problems,
		            (struct problem){ "certificate_expires", left > 0, .detail = end.text },
		            "the certificate for HTTPS is valid only until %s", end.text);
}

bool certificate_open(struct gateway *running, struct fault *why)
{
	read_for = gateway_config(running);
	if (!read_pair(&read_for->http, &current, why)) {
		certificate_close();
		return false;
	}
	gateway = running;
	problem_source_add(describe, NULL);
	return true;
}

void certificate_close(void)
{
	if (gateway)
		problem_source_remove(describe, NULL);
	gateway = NULL;
	config_release(read_for);
	read_for = NULL;
	key_pair_free(&current);
	refusal.text[0] = '\0';
}

int certificate_for_handshake(gnutls_session_t session, const struct gnutls_cert_retr_st *info,
                              gnutls_pcert_st **chain, unsigned *chain_length,
                              gnutls_ocsp_data_st **ocsp, unsigned *ocsp_length,
                              gnutls_privkey_t *key, unsigned *flags)
{
	struct fault why;

	(void)session;
	(void)info;
	certificate_follow_reload(&why);
	*ocsp = NULL;
	*ocsp_length = 0;
	*flags = GNUTLS_CERT_RETR_DEINIT_ALL;
	pthread_mutex_lock(&lock);
	int result = import(&current, chain, chain_length, key);
	pthread_mutex_unlock(&lock);
	return result < 0 ? -1 : 0;
}

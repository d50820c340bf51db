#include "smpp/transport.h"

#include "base/cutoff.h"
#include "base/log.h"
#include "base/text.h"

#include <assert.h>
#include <curl/curl.h>
#include <pthread.h>
#include <string.h>

#define LONGEST_TLS_WRITE (5 * SECOND)

enum {
	MOST_TRANSPORTS = 2,
	CHUNK_SIZE = 16384, /* one TLS record */
	CHUNKS_A_READ = 4
};

struct smpp_waiter {
	CURLM *multi;
	struct smpp_transport *transports[MOST_TRANSPORTS];
};

struct smpp_transport {
	struct smpp_waiter *waiter;
	CURL *curl;
	bool tls;
	enum smpp_progress progress;
	CURLcode failure;
	char error[CURL_ERROR_SIZE];
	curl_socket_t socket;
	struct cutoff *cutoff; /* with TLS, where a write can block on Windows */
	bool listening;
	bool has_more; /* TLS may hold input that the socket no longer shows */

	/* TLS repeats a write that had to wait, and wants the same bytes at the same place. */
	char chunk[CHUNK_SIZE];
	size_t chunk_start, chunk_end;
};

static void start_curl(void)
{
	curl_global_init(CURL_GLOBAL_DEFAULT);
}

static void *needed(void *handle)
{
	if (!handle) {
		log_error("libcurl cannot start");
		abort();
	}
	return handle;
}

struct smpp_waiter *smpp_waiter_new(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct smpp_waiter *waiter = memory_new(1, sizeof *waiter);

	pthread_once(&once, start_curl);
	waiter->multi = needed(curl_multi_init());
	return waiter;
}

void smpp_waiter_free(struct smpp_waiter *waiter)
{
	curl_multi_cleanup(waiter->multi);
	free(waiter);
}

void smpp_waiter_wake(struct smpp_waiter *waiter)
{
	curl_multi_wakeup(waiter->multi);
}

static void end_connecting(struct smpp_transport *transport, CURLcode result)
{
	if (result == CURLE_OK)
		result = curl_easy_getinfo(transport->curl, CURLINFO_ACTIVESOCKET,
		                           &transport->socket);
	if (result == CURLE_OK && transport->socket == CURL_SOCKET_BAD)
		result = CURLE_COULDNT_CONNECT;
	if (result == CURLE_OK && transport->tls)
		transport->cutoff = cutoff_new((io_handle)transport->socket);
	transport->failure = result;
	transport->progress = result == CURLE_OK ? SMPP_CONNECTED : SMPP_NOT_CONNECTED;
}

static void go_on_connecting(struct smpp_waiter *waiter)
{
	int count = 0;

	curl_multi_perform(waiter->multi, &count);
	for (CURLMsg *news; (news = curl_multi_info_read(waiter->multi, &count));)
		for (size_t i = 0; i < MOST_TRANSPORTS; i++)
			if (waiter->transports[i] &&
			    waiter->transports[i]->curl == news->easy_handle)
				end_connecting(waiter->transports[i], news->data.result);
}

void smpp_waiter_wait(struct smpp_waiter *waiter, struct deadline until)
{
	struct curl_waitfd sockets[MOST_TRANSPORTS];
	unsigned count = 0;
	msec longest = least(deadline_left(until), HOUR);

	for (size_t i = 0; i < MOST_TRANSPORTS; i++) {
		const struct smpp_transport *transport = waiter->transports[i];

		if (!transport || transport->progress != SMPP_CONNECTED)
			continue;
		if (transport->listening && transport->has_more)
			longest = 0;

		int events =
			(transport->listening ? CURL_WAIT_POLLIN : 0) |
			(transport->chunk_start < transport->chunk_end ? CURL_WAIT_POLLOUT : 0);
		sockets[count++] = (struct curl_waitfd){ transport->socket, (short)events, 0 };
	}
	if (longest)
		curl_multi_poll(waiter->multi, sockets, count, (int)longest, NULL);
	go_on_connecting(waiter);
}

/* The scheme only chooses TLS or not: no HTTP is spoken. */
static void aim(CURL *curl, const struct smpp_destination *to)
{
	bool ipv6 = strchr(to->address.host, ':') != NULL;
	char *url = text_format("%s://%s%s%s:%d", to->tls ? "https" : "http", ipv6 ? "[" : "",
	                        to->address.host, ipv6 ? "]" : "", to->address.port);

	curl_easy_setopt(curl, CURLOPT_URL, url);
	curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
	curl_easy_setopt(curl, CURLOPT_PROXY, "");
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(curl, CURLOPT_DNS_CACHE_TIMEOUT, 0L);
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)to->timeout);
#if LIBCURL_VERSION_NUM >= 0x075700
	curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L); /* do not wait for a resolver that hangs */
#endif
	curl_easy_setopt(curl, CURLOPT_SSL_ENABLE_ALPN, 0L);
	curl_easy_setopt(curl, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
	/* Windows would refuse every certificate that names no list of revocations. */
	curl_easy_setopt(curl, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
	if (to->ca_file) {
		curl_easy_setopt(curl, CURLOPT_CAINFO, to->ca_file);
		curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
	}
	free(url);
}

struct smpp_transport *smpp_transport_new(struct smpp_waiter *waiter,
                                          const struct smpp_destination *to)
{
	struct smpp_transport *transport = memory_new(1, sizeof *transport);
	size_t place = waiter->transports[0] != NULL;

	assert(!waiter->transports[place]);
	waiter->transports[place] = transport;
	transport->waiter = waiter;
	transport->tls = to->tls;
	transport->listening = true;
	transport->curl = needed(curl_easy_init());
	curl_easy_setopt(transport->curl, CURLOPT_ERRORBUFFER, transport->error);
	aim(transport->curl, to);
	if (curl_multi_add_handle(waiter->multi, transport->curl) != CURLM_OK)
		end_connecting(transport, CURLE_FAILED_INIT);
	return transport;
}

void smpp_transport_free(struct smpp_transport *transport)
{
	struct smpp_waiter *waiter = transport->waiter;

	waiter->transports[waiter->transports[0] != transport] = NULL;
	/* Ending TLS would wait for the centre. */
	if (transport->tls && transport->progress == SMPP_CONNECTED)
		net_hang_up((io_handle)transport->socket);
	cutoff_free(transport->cutoff);
	curl_multi_remove_handle(waiter->multi, transport->curl);
	curl_easy_cleanup(transport->curl);
	free(transport);
}

/* Without libcurl's milliseconds, so that the same trouble keeps the same words. */
static void explain_failure(const struct smpp_transport *transport, struct fault *why)
{
	CURLcode code = transport->failure;
	const char *detail = *transport->error ? transport->error : curl_easy_strerror(code);

	if (code == CURLE_COULDNT_RESOLVE_HOST)
		fault_format(why, "the host's name is not found; check url");
	else if (code == CURLE_COULDNT_CONNECT)
		fault_format(why, "it takes no connection; check url, and the network");
	else if (code == CURLE_OPERATION_TIMEDOUT)
		fault_format(why, "no connection within connect_timeout; check url, the firewall, "
		                  "and that the carrier knows this machine's address");
	else if (code == CURLE_PEER_FAILED_VERIFICATION)
		fault_format(why,
		             "its certificate is not trusted (%s); check the host's name, or set "
		             "ca_file",
		             detail);
	else if (code == CURLE_SSL_CONNECT_ERROR)
		fault_format(why, "TLS failed (%s); check that this port speaks TLS", detail);
	else
		fault_format(why, "%s", detail);
}

bool smpp_transport_is_connecting(const struct smpp_transport *transport)
{
	return transport->progress == SMPP_CONNECTING;
}

enum smpp_progress smpp_transport_progress(struct smpp_transport *transport, struct fault *why)
{
	if (transport->progress == SMPP_CONNECTING)
		go_on_connecting(transport->waiter);
	if (transport->progress == SMPP_NOT_CONNECTED)
		explain_failure(transport, why);
	return transport->progress;
}

void smpp_transport_listen(struct smpp_transport *transport, bool listening)
{
	transport->listening = listening;
}

bool smpp_transport_read(struct smpp_transport *transport, struct buffer *input, struct fault *why)
{
	char bytes[CHUNK_SIZE];

	transport->has_more = true;
	for (int i = 0; i < CHUNKS_A_READ && transport->has_more; i++) {
		size_t length = 0;
		CURLcode result = curl_easy_recv(transport->curl, bytes, sizeof bytes, &length);

		if (result == CURLE_AGAIN)
			transport->has_more = false;
		else if (result != CURLE_OK || !length)
			return fault_set(why, result == CURLE_OK
			                              ? "the centre closed the connection"
			                              : "the connection broke");
		else
			buffer_add(input, bytes, length);
	}
	return true;
}

static CURLcode write_chunk(struct smpp_transport *transport)
{
	size_t written = 0;

	if (transport->cutoff)
		cutoff_arm(transport->cutoff, deadline_after(LONGEST_TLS_WRITE));

	CURLcode result = curl_easy_send(transport->curl, transport->chunk + transport->chunk_start,
	                                 transport->chunk_end - transport->chunk_start, &written);
	if (transport->cutoff)
		cutoff_disarm(transport->cutoff);
	transport->chunk_start += written;
	return result == CURLE_OK && !written ? CURLE_AGAIN : result;
}

bool smpp_transport_write(struct smpp_transport *transport, struct buffer *output,
                          struct fault *why)
{
	CURLcode result = CURLE_OK;
	size_t taken = 0;

	while (result == CURLE_OK &&
	       (transport->chunk_start < transport->chunk_end || taken < output->length)) {
		if (transport->chunk_start == transport->chunk_end) {
			transport->chunk_start = 0;
			transport->chunk_end =
				(size_t)least((int64_t)(output->length - taken), CHUNK_SIZE);
			memcpy(transport->chunk, output->bytes + taken, transport->chunk_end);
			taken += transport->chunk_end;
		}
		result = write_chunk(transport);
	}
	if (taken)
		buffer_drop(output, taken);
	return result == CURLE_OK || result == CURLE_AGAIN ||
	       fault_set(why, "the connection broke");
}

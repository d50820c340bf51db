#include "events/transfer.h"

static const msec TIME_TO_FINISH = SECOND;

void transfers_open(struct transfers *transfers)
{
	transfers->multi = curl_multi_init();
	transfers->end_at = NEVER;
}

void transfers_close(struct transfers *transfers)
{
	curl_multi_cleanup(transfers->multi);
}

void transfers_interrupt(struct transfers *transfers)
{
	transfers->end_at = clock_now() + TIME_TO_FINISH;
	curl_multi_wakeup(transfers->multi);
}

static size_t discard(const char *bytes, size_t size, size_t count, void *context)
{
	(void)bytes;
	(void)context;
	return size * count;
}

CURLcode transfer_run(struct transfers *transfers, CURL *curl, msec timeout, const char *ca_file)
{
	int running = 0;

	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)timeout);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
	if (ca_file)
		curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file);
	if (curl_multi_add_handle(transfers->multi, curl) != CURLM_OK)
		return CURLE_FAILED_INIT;
	while (clock_now() < transfers->end_at &&
	       curl_multi_perform(transfers->multi, &running) == CURLM_OK && running)
		curl_multi_poll(transfers->multi, NULL, 0, (int)SECOND, NULL);

	const CURLMsg *news = curl_multi_info_read(transfers->multi, &running);
	CURLcode code = news ? news->data.result : CURLE_ABORTED_BY_CALLBACK;
	curl_multi_remove_handle(transfers->multi, curl);
	return code;
}

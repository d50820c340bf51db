/* A WAP push "service indication" (WAP-167): a link and a line of text, as a binary message. */
#pragma once

#include "base/buffer.h"
#include "base/clock.h"

enum {
	WAP_PUSH_PORT = 2948,
	WAP_SOURCE_PORT = 9200
};

/* In the order of their tokens. */
enum wap_signal {
	WAP_NONE,
	WAP_LOW,
	WAP_MEDIUM,
	WAP_HIGH,
	WAP_DELETE
};

struct wap_indication {
	const char *url;
	const char *text; /* UTF-8 */
	enum wap_signal signal;
	msec created_at; /* 0 leaves a time out */
	msec expires_at;
};

void wap_encode(const struct wap_indication *push, struct buffer *bytes);

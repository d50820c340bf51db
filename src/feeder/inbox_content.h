/* From the journal's parts to what a received message says. */
#pragma once

#include "journal/incoming.h"
#include "store/inbox.h"

struct inbox_content {
	struct inbox_message message; /* without `received_at` */
	struct sms_tpdu *tpdus;       /* `message` points into them */
	struct sms_user_data *pieces; /* or into these, for a message from a link */
};

void inbox_content_read(const struct inbound *inbound, struct inbox_content *content);
void inbox_content_free(struct inbox_content *content);

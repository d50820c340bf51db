/*
 * sms_quotas: the parts that an account with a limit has queued. Its row is locked and charged by
 * the transaction that queues, so requests take turns on every node, and one that fails or is a
 * repeat costs nothing.
 */
#pragma once

#include "config/period.h"
#include "database/database.h"
#include "store/row.h"

struct new_message;

struct quota {
	char account[CREATED_BY_SIZE];
	struct period_parts limits;
	const struct sending_config *rules;
	struct day today;
	struct period_parts elsewhere; /* used in other databases */

	/* Out: */
	struct period_parts used; /* in this database */
	int64_t wanted;
	bool exceeded;

	/* Private. */
	struct period_parts sent;
	struct day counted_day;
};

/* Only finds `used`. */
MUST_USE bool quota_read(struct session *session, struct quota *quota);

/* With NULL for `quota`, the following do nothing. */

/* Call before the transaction. */
MUST_USE bool quota_prepare(struct session *session, struct quota *quota);
/* Call first in the transaction. */
MUST_USE bool quota_lock(struct session *session, struct quota *quota);
void quota_want_message(struct quota *quota, const struct new_message *message);
void quota_want(struct quota *quota, const char *body);
/* Fails, and sets `exceeded`, unless all that is wanted fits. */
MUST_USE bool quota_charge(struct session *session, struct quota *quota);

/* `used` and `elsewhere` together. */
struct period_parts quota_total(const struct quota *quota);

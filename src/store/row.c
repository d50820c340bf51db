#include "store/row.h"

#include "db/driver.h"

#include <string.h>

static const char *const status_names[] = {
	[ROW_QUEUED] = "queued",       [ROW_SENDING] = "sending",         [ROW_SENT] = "sent",
	[ROW_DELIVERED] = "delivered", [ROW_UNDELIVERED] = "undelivered", [ROW_FAILED] = "failed",
	[ROW_EXPIRED] = "expired",     [ROW_CANCELLED] = "cancelled",     [ROW_UNKNOWN] = "unknown",
	[ROW_FOREIGN] = "other",
};

static const char *const coding_names[] = { [CODING_UCS2] = "ucs2", [CODING_BINARY] = "binary" };

const char *body_coding_name(enum body_coding coding)
{
	return coding_names[coding];
}

bool body_coding_named(const char *name, enum body_coding *coding)
{
	*coding = CODING_CHEAPEST;
	for (enum body_coding each = CODING_UCS2; each <= CODING_BINARY; each++)
		if (text_equal(name, coding_names[each]))
			*coding = each;
	return *coding != CODING_CHEAPEST || !name || !*name;
}

bool sender_check(const char *sender, struct fault *why)
{
	for (const char *at = sender; *at; at++)
		if (*at < ' ' || *at > '~' || at - sender == LONGEST_SENDER)
			return fault_set(why, "a sender is at most %d printable ASCII characters",
			                 LONGEST_SENDER);
	return true;
}

void row_key_read(void *key, const struct db_value *cells)
{
	db_to_text(&cells[0], ((struct row_key *)key)->text, ROW_KEY_SIZE);
}

int row_key_compare_texts(const char *a, const char *b)
{
	size_t a_length = strlen(a);
	size_t b_length = strlen(b);
	bool a_negative = a[0] == '-';
	bool b_negative = b[0] == '-';

	if (a_negative != b_negative)
		return a_negative ? -1 : 1;
	int order = a_length == b_length ? strcmp(a, b) : a_length < b_length ? -1 : 1;
	return a_negative ? -order : order;
}

int row_key_compare(const struct row_key *a, const struct row_key *b)
{
	return row_key_compare_texts(a->text, b->text);
}

const char *row_status_name(enum row_status status)
{
	return status_names[status];
}

enum row_status row_status_named(const char *name)
{
	enum row_status status = ROW_QUEUED;

	while (status != ROW_FOREIGN && !text_equal(name, status_names[status]))
		status++;
	return status;
}

bool row_status_may_follow(enum row_status next, enum row_status present)
{
	bool left = next == ROW_SENT || next == ROW_DELIVERED || next == ROW_UNDELIVERED;

	switch (present) {
	case ROW_SENDING:
		return true;
	case ROW_UNKNOWN:
		return next != ROW_QUEUED;
	/* The application's change may have come too late, and a late report can change our status.
	 */
	case ROW_CANCELLED:
	case ROW_FAILED:
	case ROW_EXPIRED:
		return left || next == ROW_UNKNOWN;
	case ROW_SENT:
		return left && next != ROW_SENT;
	case ROW_QUEUED: /* the application wants it sent again */
	case ROW_DELIVERED:
	case ROW_UNDELIVERED:
	case ROW_FOREIGN:
		break;
	}
	return false;
}

/* What the files of the Gammu layout share. */
#pragma once

#include "store/inbox.h"
#include "store/outbox.h"

/* Takes the columns of $content, once for the outbox row and once for each further part. */
void gammu_read_content(const struct db_value *cells, struct row_content *content);

bool gammu_file_results(const struct outbox *outbox, const struct row_result *const *results,
                        size_t count);
bool gammu_insert_received(struct session *session, const struct inbox_message *message);
struct mapping;
void gammu_describe_view(struct mapping *mapping);
bool gammu_note_modem(struct session *session, const struct modem_presence *modem);

/* How many of a message's parts `sentitems` had under this ID before, as MySQL may reuse one. */
#define GAMMU_PARTS_BEFORE(id)                                                                     \
	"(SELECT COALESCE(max(s.\"SequencePosition\"), 0) FROM \"sentitems\" s WHERE s.\"ID\" "    \
	"= " id ")"

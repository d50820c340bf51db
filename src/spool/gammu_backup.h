/* Gammu's SMS backup format: an INI section for each part. gammu-smsd-inject writes it. */
#pragma once

#include "spool/format.h"

MUST_USE bool gammu_backup_read(const struct buffer *file, struct spool_message *message,
                                struct fault *why);

struct backup_entry {
	const char *kind; /* "Deliver" or "Status_Report" */
	const char *number;
	const char *centre;
	struct tm time;
	const char *coding;
	int class;
	const char *text; /* NULL for `data` */
	const struct buffer *data;
};

void gammu_backup_write(const struct backup_entry *entry, struct buffer *file);

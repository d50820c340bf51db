/* Any bytes as an outgoing file of each kind. */
#include "spool/format.h"

#include <assert.h>
#include <string.h>
#include <unistr.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void read_as(const struct spool_format *format, const char *name, const struct buffer *file)
{
	static const struct spool_config spool;
	struct spool_message message = { .priority = 0 };
	struct buffer outcome = { 0 };
	struct fault why = { "" };

	if (format->read(&spool, name, file, &message, &why)) {
		const char *body = buffer_text(&message.body);

		assert(strlen(body) == message.body.length);
		assert(!u8_check((const uint8_t *)body, message.body.length));
	} else {
		assert(why.text[0]);
	}
	if (format->add_outcome)
		format->add_outcome(&spool, file, NULL, why.text, &outcome);
	buffer_free(&outcome);
	buffer_free(&message.body);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	struct buffer file = { 0 };

	buffer_add(&file, bytes, length);
	read_as(&smstools_format, "name", &file);
	read_as(&gammu_format, "OUT123.txt", &file);
	read_as(&gammu_format, "OUT123.smsbackup", &file);
	/* Its first line as a name. */
	char *name = memory_copy(buffer_text(&file), strcspn(buffer_text(&file), "\n"));
	if (gammu_format.is_message(name))
		read_as(&gammu_format, name, &file);
	free(name);
	buffer_free(&file);
	return 0;
}

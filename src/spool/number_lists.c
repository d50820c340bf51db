#include "spool/number_lists.h"

#include "base/line_syntax.h"
#include "base/text.h"
#include "config/text_file.h"

#include <string.h>

enum {
	LARGEST_LIST = 16 << 20
};

bool number_lists_read(const struct spool_config *spool, struct number_lists *lists,
                       struct fault *why)
{
	*lists = (struct number_lists){ spool,
		                        { .ceiling = LARGEST_LIST },
		                        { .ceiling = LARGEST_LIST } };
	return (!spool->blacklist || text_file_read(spool->blacklist, &lists->blacklist, why)) &&
	       (!spool->whitelist || text_file_read(spool->whitelist, &lists->whitelist, why));
}

void number_lists_free(struct number_lists *lists)
{
	buffer_free(&lists->blacklist);
	buffer_free(&lists->whitelist);
}

/* Digits fit any number that starts so. After an "s", they fit only one without a +. */
static bool entry_fits(const char *entry, const char *number)
{
	bool is_international = *number == '+';
	bool fits = *entry == 's' && !is_international;

	if (is_international && text_starts_with(entry + (*entry == 's'), "00"))
		entry += (*entry == 's') + strlen("00");
	else if (*entry == (is_international ? '+' : 's'))
		entry++;
	number += is_international;
	for (; *entry && !strchr("#\r\n", *entry); entry++) {
		if (strchr(" \t-", *entry))
			continue;
		if (*entry != *number++)
			return false;
		fits = true;
	}
	return fits;
}

/* `*queue` is the heading above the entry, past its bracket. */
static bool list_has(const struct buffer *list, const struct sms_number *number,
                     const char *country, const char **queue)
{
	const char *line = past_byte_order_mark(buffer_text(list));
	struct sms_number international = number_international(number, country);
	bool has_two_forms = !text_equal(international.text, number->text);

	for (*queue = ""; *(line += strspn(line, " \t\r\n")); line += strcspn(line, "\r\n"))
		if (*line == '[')
			*queue = line + 1;
		else if (entry_fits(line, number->text) ||
		         (has_two_forms && entry_fits(line, international.text)))
			return true;
	return false;
}

bool number_lists_admit(const struct number_lists *lists, const char *country,
                        struct spool_message *message, struct fault *why)
{
	struct sms_number number;
	const char *queue = NULL;

	if (!number_parse(message->recipient, strlen(message->recipient), &number, why))
		return fault_within(why, "bad recipient");
	if (list_has(&lists->blacklist, &number, country, &queue))
		return fault_set(why, "the recipient is on the blacklist");
	if (!lists->spool->whitelist)
		return true;
	if (!list_has(&lists->whitelist, &number, country, &queue))
		return fault_set(why, "the recipient is not on the whitelist");
	if (!*message->route) {
		char *name = syntax_trim(queue, strcspn(queue, "]\r\n"));

		TEXT_COPY(message->route, name);
		free(name);
	}
	return true;
}

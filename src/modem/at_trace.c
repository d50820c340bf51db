#include "modem/at_trace.h"

#include "base/log.h"
#include "base/text.h"
#include "modem/at_parser.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define FIRST_OF_START_UP "AT+CGMI"

enum {
	LINES_KEPT = 100,
	LINE_KEPT = 122,
	SHORTEST_PDU = 22, /* hex digits; an ICCID has at most 20 */
	START_SIZE = LINE_KEPT + SHORTEST_PDU
};

/* All that follows one of these is hidden. Most can only come from the `init` setting. */
static const char *const secret_after[] = { "PIN=",  "PIN2=", "CLCK=", "CPWD=",  "AUTH=",
	                                    "CSGP=", "CSTT=", "LOCK=", "CUSD=1", "CUSD:" };

void at_mask(const char *line, char *masked, size_t size)
{
	char upper[AT_LINE_LIMIT + 1];
	size_t length = 0;

	TEXT_COPY(upper, line);
	for (char *letter = upper; *letter; letter++)
		*letter = (char)toupper((unsigned char)*letter);

	const char *hidden = at_find_run(upper, AT_HEX_DIGITS, SHORTEST_PDU, &length);
	for (size_t i = 0; i < COUNT_OF(secret_after); i++) {
		const char *mark = strstr(upper, secret_after[i]);

		if (mark && (!hidden || mark < hidden))
			hidden = mark + strlen(secret_after[i]);
	}
	if (hidden)
		snprintf(masked, size, "%.*s***", (int)(hidden - upper), line);
	else
		text_copy(masked, size, line);
}

/* Lines are masked only when they are shown, which keeps that off the path of every part. */
struct dialogue {
	struct dialogue *next;
	char *modem; /* or the path of a port that is being searched */
	pthread_mutex_t lock;
	size_t count;
	struct traced_line {
		msec at;
		enum trace_kind kind;
		unsigned length;
		char *start;
	} lines[LINES_KEPT];
	/* It says the most about a modem, and polling would soon push it out of `lines`. */
	struct traced_line start_up[LINES_KEPT];
	size_t start_up_from; /* as `count` counts */
};

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct dialogue *dialogues;

/* A trace outlives its modem's thread, because the lines before a restart matter most. */
static struct dialogue *dialogue_of(const char *modem)
{
	static _Thread_local struct dialogue *last;

	if (last && text_equal(last->modem, modem))
		return last;
	pthread_mutex_lock(&list_lock);
	for (last = dialogues; last && !text_equal(last->modem, modem);)
		last = last->next;
	if (!last) {
		last = memory_new(1, sizeof *last);
		last->modem = text_new(modem);
		pthread_mutex_init(&last->lock, NULL);
		last->next = dialogues;
		dialogues = last;
	}
	pthread_mutex_unlock(&list_lock);
	return last;
}

static bool was_sent(const struct traced_line *line)
{
	return line->kind == TRACE_SENT || line->kind == TRACE_SENT_CONTENT;
}

static bool is_content(const struct traced_line *line)
{
	return line->kind == TRACE_SENT_CONTENT || line->kind == TRACE_RECEIVED_CONTENT;
}

/* More is kept than shown, so that a PDU which was cut short is still recognised. */
static void show(const struct traced_line *line, char shown[static LINE_KEPT])
{
	if (is_content(line))
		snprintf(shown, LINE_KEPT, "(%u characters)", line->length);
	else
		at_mask(line->start, shown, LINE_KEPT);
}

static _Thread_local bool concealing;

void at_trace_conceal(bool conceal)
{
	concealing = conceal;
}

/* Keeps the command's name, and how it ended. */
static void conceal_line(struct traced_line *line, const char *text)
{
	int name = (int)strcspn(text, "=\"");

	if (line->kind == TRACE_SENT && text[name])
		snprintf(line->start, START_SIZE, "%.*s=***", name, text);
	else if (line->kind == TRACE_RECEIVED && !text_equal(text, "OK") &&
	         !text_equal(text, "ERROR") && !text_starts_with(text, "+CME ERROR"))
		line->kind = TRACE_RECEIVED_CONTENT;
}

/* Most lines are short, so each has only the memory that it needs. */
static void keep(struct traced_line *place, const struct traced_line *line)
{
	free(place->start);
	*place = *line;
	place->start = is_content(line) ? NULL : text_new(line->start);
}

void at_trace(const char *modem, enum trace_kind kind, const char *text)
{
	char start[START_SIZE] = "";
	struct traced_line line = { clock_wall(), kind, (unsigned)strlen(text), start };
	struct dialogue *dialogue = dialogue_of(modem);
	char shown[LINE_KEPT];

	if (!is_content(&line))
		TEXT_COPY(start, text);
	if (concealing)
		conceal_line(&line, text);
	pthread_mutex_lock(&dialogue->lock);
	if (kind == TRACE_SENT && text_equal(text, FIRST_OF_START_UP))
		dialogue->start_up_from = dialogue->count;
	if (dialogue->count - dialogue->start_up_from < LINES_KEPT)
		keep(&dialogue->start_up[dialogue->count - dialogue->start_up_from], &line);
	keep(&dialogue->lines[dialogue->count++ % LINES_KEPT], &line);
	pthread_mutex_unlock(&dialogue->lock);
	if (!log_wants(LOG_DEBUG))
		return;
	show(&line, shown);
	log_debug("modem %s %s %s", modem, was_sent(&line) ? "->" : "<-", shown);
}

static size_t oldest_kept(const struct dialogue *dialogue)
{
	return dialogue->count > LINES_KEPT ? dialogue->count - LINES_KEPT : 0;
}

static void read_line(const struct traced_line *line, trace_reader *on_line, void *context)
{
	char shown[LINE_KEPT];

	show(line, shown);
	on_line(context, line->at, was_sent(line), shown);
}

void at_trace_recall(const char *modem, trace_reader *on_line, void *context)
{
	struct dialogue *dialogue = dialogue_of(modem);

	pthread_mutex_lock(&dialogue->lock);
	for (size_t i = oldest_kept(dialogue); i < dialogue->count; i++)
		read_line(&dialogue->lines[i % LINES_KEPT], on_line, context);
	pthread_mutex_unlock(&dialogue->lock);
}

void at_trace_recall_start_up(const char *modem, trace_reader *on_line, void *context)
{
	struct dialogue *dialogue = dialogue_of(modem);

	pthread_mutex_lock(&dialogue->lock);
	for (size_t i = 0; i < LINES_KEPT && dialogue->start_up_from + i < oldest_kept(dialogue);
	     i++)
		read_line(&dialogue->start_up[i], on_line, context);
	pthread_mutex_unlock(&dialogue->lock);
}

/* The list grows only at its head. */
void at_trace_list(void (*on_name)(void *context, const char *modem), void *context)
{
	pthread_mutex_lock(&list_lock);
	const struct dialogue *newest = dialogues;
	pthread_mutex_unlock(&list_lock);

	for (const struct dialogue *dialogue = newest; dialogue; dialogue = dialogue->next)
		on_name(context, dialogue->modem);
}

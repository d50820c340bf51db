#include "feeder/stall_scan.h"

#include "scheduler/stalls.h"

#include <string.h>

enum {
	REST_FACTOR = 200, /* it takes half a percent of the time */
	LOCKED_PLACES = 4093
};

static const msec PASS_PAUSE = 3 * SECOND;
/* A row that has been due for less than this is not counted. */
static const msec PATIENCE = 5 * SECOND;
static const msec FLOOD_PATIENCE = 15 * SECOND;
static const msec LOCKED_MEMORY = 30 * SECOND;

struct due_row {
	struct row_key key;
	struct sms_number to;
	char route[NAME_SIZE];
	bool unknown_route;
	msec age;
};

struct stall_scan {
	struct task_env *env;
	const struct heartbeat *heartbeat;

	struct config *config; /* held, as the lists have its lanes */
	struct waiting_list shown;
	struct waiting_list counted; /* so far in this pass */
	int64_t next_micros;

	bool in_pass;
	int64_t priority;
	enum outbox_stream stream;
	struct outbox_position after;

	/* Rows that share a place push each other out, so a great many are counted too low. */
	struct locked_row {
		uint32_t hash;
		uint32_t second;
	} * locked;
};

struct page {
	const struct stall_scan *scan;
	struct outbox_position last;
	size_t read;
	size_t count;
	struct due_row rows[OUTBOX_BATCH];
	struct found_row found_rows[OUTBOX_BATCH];
};

struct stall_scan *stall_scan_new(struct task_env *env, const struct heartbeat *heartbeat)
{
	struct stall_scan *scan = memory_new(1, sizeof *scan);

	scan->env = env;
	scan->heartbeat = heartbeat;
	return scan;
}

void stall_scan_free(struct stall_scan *scan)
{
	config_release(scan->config);
	free(scan->shown.items);
	free(scan->counted.items);
	free(scan->locked);
	free(scan);
}

static uint32_t hash_of(const struct row_key *key)
{
	return (uint32_t)text_hash(key->text, strlen(key->text));
}

void stall_scan_note_locked(struct stall_scan *scan, const struct row_key *key)
{
	uint32_t hash = hash_of(key);

	if (!scan->locked)
		scan->locked = memory_new(LOCKED_PLACES, sizeof *scan->locked);
	scan->locked[hash % LOCKED_PLACES] =
		(struct locked_row){ hash, (uint32_t)(clock_now() / SECOND) };
}

static bool is_locked(const struct stall_scan *scan, const struct row_key *key, msec now)
{
	uint32_t hash = hash_of(key);
	const struct locked_row *row = scan->locked ? &scan->locked[hash % LOCKED_PLACES] : NULL;

	return row && row->hash == hash && now - row->second * SECOND < LOCKED_MEMORY;
}

static void read_row(void *context, const struct outbox_row *row)
{
	struct page *page = context;
	const struct config *config = page->scan->env->config;
	const char *known_routes = page->scan->heartbeat->known_routes;
	struct due_row *due = &page->rows[page->count];
	struct judgement judgement;

	page->read++;
	page->last = row->position;
	due->age = row->timeless ? NEVER : llabs(row->now - row->due_at);
	if (due->age < PATIENCE)
		return;
	job_judge_row(row, config, known_routes, &judgement);
	due->key = row->claim.key;
	due->to = judgement.to;
	TEXT_COPY(due->route, row->route);
	due->unknown_route = row->route && judgement.lane == routes_elsewhere(config) &&
	                     !routes_named(known_routes, row->route);
	/* The search ends the others, whatever the state of the modems. */
	if (judgement.status == ROW_SENDING)
		page->found_rows[page->count++] =
			(struct found_row){ &due->key, &due->to, judgement.lane, .old = true };
}

static struct waiting *find(const struct waiting_list *list, const struct waiting *like)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i].lane == like->lane && list->items[i].urgent == like->urgent &&
		    list->items[i].kind == like->kind)
			return &list->items[i];
	return NULL;
}

static struct waiting *find_or_add(struct waiting_list *list, const struct waiting *like)
{
	struct waiting *found = find(list, like);

	if (found)
		return found;
	list->items = memory_grow(list->items, list->count, &list->capacity, sizeof *like);
	list->items[list->count] = *like;
	return &list->items[list->count++];
}

static enum stall_kind kind_of(const struct stall_scan *scan, const struct due_row *row,
                               const struct found_row *seen, msec now)
{
	if (row->unknown_route)
		return STALL_UNKNOWN_ROUTE;
	if (seen->refused)
		return STALL_REFUSED;
	if (is_locked(scan, &row->key, now))
		return STALL_LOCKED;
	return seen->flood && row->age >= FLOOD_PATIENCE ? STALL_FLOOD : STALL_PLAIN;
}

static void count_row(struct stall_scan *scan, const struct due_row *row,
                      const struct found_row *seen, msec now)
{
	int priority = (int)scan->priority;
	struct waiting like = { seen->lane, priority >= scan->config->sending.urgent_priority,
		                .kind = kind_of(scan, row, seen, now) };
	struct waiting *waiting = find_or_add(&scan->counted, &like);

	if (waiting->rows++ && waiting->front_priority == priority)
		return;

	const struct waiting *before = find(&scan->shown, &like);
	bool stands = before && text_equal(before->front.text, row->key.text);

	TEXT_COPY(waiting->route, row->route);
	waiting->front = row->key;
	waiting->front_priority = priority;
	waiting->front_since = stands ? before->front_since : now;
	waiting->front_seen_at = now;
}

static bool count_page(struct stall_scan *scan, struct task_error *error)
{
	struct page *page = memory_resize(NULL, 1, sizeof *page);
	msec now = clock_now();
	unsigned rewinds = 0;

	page->scan = scan;
	page->read = page->count = 0;
	bool read = task_check(scan->env,
	                       outbox_scan(&scan->env->outbox, (int)scan->priority, scan->stream,
	                                   &scan->after, OUTBOX_BATCH,
	                                   (struct outbox_reader){ read_row, page }),
	                       error);

	if (read && source_assess(scan->env->source, scan->env->config, (int)scan->priority,
	                          page->found_rows, page->count, &rewinds))
		for (size_t i = 0; i < page->count; i++)
			if (!page->found_rows[i].held)
				count_row(scan, &page->rows[i], &page->found_rows[i], now);
	if (read && page->read == OUTBOX_BATCH) {
		scan->after = page->last;
	} else if (read) {
		scan->after = (struct outbox_position){ 0 };
		scan->stream++;
	}
	free(page);
	return read;
}

static bool walk_on(struct stall_scan *scan, struct task_error *error)
{
	if (scan->stream < STREAM_COUNT)
		return count_page(scan, error);

	int64_t priority = scan->priority;
	if (!task_check(scan->env, outbox_next_priority(&scan->env->outbox, &priority), error))
		return false;
	scan->priority = priority;
	scan->stream = 0;
	scan->in_pass = priority != -NEVER;
	return true;
}

static void begin_pass(struct stall_scan *scan)
{
	scan->in_pass = true;
	scan->priority = NEVER;
	scan->stream = STREAM_COUNT;
	scan->after = (struct outbox_position){ 0 };
	scan->counted.count = 0;
}

/* A long pass shows what it has found so far, where that is more than the last one found. */
static void show(struct stall_scan *scan)
{
	if (!scan->in_pass)
		scan->shown.count = 0;
	for (size_t i = 0; i < scan->counted.count; i++) {
		const struct waiting *counted = &scan->counted.items[i];
		struct waiting *shown = find_or_add(&scan->shown, counted);

		shown->rows = greatest(shown->rows, counted->rows);
	}
	stalls_publish(scan->env->source, scan->env->config, &scan->shown);
}

bool stall_scan_step(struct stall_scan *scan, bool backlog, struct task_error *error)
{
	int64_t now = clock_micros();

	if (scan->config != scan->env->config) {
		config_release(scan->config);
		scan->config = config_hold(scan->env->config);
		scan->shown.count = 0;
		scan->in_pass = false;
	}
	if (now < scan->next_micros || !(scan->in_pass || backlog || scan->shown.count))
		return true;
	if (!scan->in_pass)
		begin_pass(scan);
	/* Calls may be rare, so each can make up for a second's rest. */
	scan->next_micros = greatest(scan->next_micros, now - SECOND * 1000);
	while (scan->in_pass && scan->next_micros <= now) {
		int64_t began = clock_micros();

		if (!walk_on(scan, error))
			return false;
		scan->next_micros += REST_FACTOR * (clock_micros() - began);
	}
	if (!scan->in_pass)
		scan->next_micros = greatest(scan->next_micros, now + PASS_PAUSE * 1000);
	show(scan);
	return true;
}

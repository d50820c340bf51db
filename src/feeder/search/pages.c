/* Reading a page of each stream, and merging them by key. */
#include "feeder/search/internal.h"

#include "feeder/campaigns.h"
#include "scheduler/routes.h"

#include <stdlib.h>

/* A row that is older than this is not expected to have uncommitted ones before it. */
static const msec COMMIT_LAG = 2 * SECOND;

static void read_candidate(void *context, const struct outbox_row *row)
{
	struct page *page = context;
	const struct config *config = page->search->env->config;
	msec age = row->timeless ? NEVER : llabs(row->now - row->due_at);
	struct judgement judgement;

	job_judge_row(row, config, page->search->heartbeat->known_routes, &judgement);
	if (row->campaign_state == CAMPAIGN_CANCELLED)
		campaigns_note_uncancelled(page->search->env, row->campaign);
	page->rows[page->count++] =
		(struct candidate){ row->claim,
		                    row->position,
		                    page->stream,
		                    judgement.status == ROW_SENDING ? judgement.lane
		                                                    : routes_lane_count(config),
		                    true,
		                    age > COMMIT_LAG,
		                    .stopped = judgement.status == ROW_QUEUED,
		                    .age = age,
		                    .to = judgement.to };
}

bool page_read(const struct turn *turn, const struct level *level, struct page *page,
               struct task_error *error)
{
	bool found = false;

	for (int lane = 0; lane < turn->lanes; lane++) {
		const struct outbox_position *after = &level->cursors[lane].after[page->stream];

		if (turn->room[lane] && (!found || outbox_position_compare(after, &page->from) < 0))
			page->from = *after;
		found |= turn->room[lane] > 0;
	}
	return task_check(turn->search->env,
	                  outbox_scan(&turn->search->env->outbox, level->priority, page->stream,
	                              &page->from, turn->page_size,
	                              (struct outbox_reader){ read_candidate, page }),
	                  error);
}

size_t pages_merge(struct search *search, size_t page_size, bool *exhausted)
{
	size_t count = 0;

	for (;;) {
		struct page *lowest = NULL;

		for (struct page *page = search->pages; page < search->pages + STREAM_COUNT;
		     page++) {
			if (page->next == page_size) {
				*exhausted = false;
				return count;
			}
			if (page->next < page->count &&
			    (!lowest || row_key_compare(&page->rows[page->next].claim.key,
			                                &lowest->rows[lowest->next].claim.key) < 0))
				lowest = page;
		}
		*exhausted = !lowest;
		if (!lowest)
			return count;
		search->merged[count++] = &lowest->rows[lowest->next++];
	}
}

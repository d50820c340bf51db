/* What the search remembers of each priority between its turns. */
#include "feeder/search/internal.h"

int flood_lane(const struct level *level, int place)
{
	return level->lanes - MOST_FLOODS + place;
}

void level_free(struct level *level)
{
	free(level->cursors);
	free(level->shortcut);
	free(level->floods);
}

void level_rewind_lane(struct level *level, int lane)
{
	level->cursors[lane] = (struct cursor){ .behind = true };
	if (level->shortcut)
		level->shortcut[lane] = level->cursors[lane];
}

void level_forget(struct search *search, size_t index)
{
	level_free(&search->levels[index]);
	search->levels[index] = search->levels[--search->level_count];
}

struct level level_recall(struct search *search, int priority, int lanes)
{
	struct cursor *shortcut = NULL;
	struct floods *floods = NULL;
	int sweep = lanes - MOST_FLOODS - 1;

	for (size_t i = 0; i < search->level_count; i++) {
		struct level level = search->levels[i];

		if (level.priority != priority)
			continue;
		search->levels[i] = search->levels[--search->level_count];
		bool rewinds = clock_micros() >= level.rewind_micros;

		if (rewinds || clock_now() >= level.ahead_until)
			cursors_step_back(&level);
		if (!rewinds)
			return level;
		free(level.shortcut);
		shortcut = level.cursors;
		floods = level.floods;
		break;
	}
	struct level fresh = { priority,
		               lanes,
		               memory_new((size_t)lanes, sizeof(struct cursor)),
		               shortcut,
		               floods ? floods : memory_new(1, sizeof *floods),
		               .began_at = clock_now(),
		               .rewind_micros = clock_micros() + SECOND * 1000 };

	/* The sweep is slow, and finishes its own pass. */
	if (shortcut && shortcut[sweep].behind)
		fresh.cursors[sweep] = shortcut[sweep];
	return fresh;
}

bool level_is_worth_remembering(const struct level *level, bool exhausted)
{
	bool worth = !exhausted || level->unclaimable || level->floods->count;

	for (int lane = 0; lane < level->lanes; lane++)
		worth |= level->cursors[lane].behind;
	return worth;
}

void levels_forget_unvisited(struct search *search, bool finished)
{
	for (size_t i = search->level_count; i-- > 0;) {
		bool visited = search->levels[i].visited;

		search->levels[i].visited = false;
		if (finished && !visited)
			level_forget(search, i);
	}
}

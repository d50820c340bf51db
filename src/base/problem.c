#include "base/problem.h"

#include "base/memory.h"
#include "base/thread.h"

#include <stdarg.h>

struct problem_source {
	struct problem_source *next;
	problem_describer *describe;
	void *context;
};

static pthread_mutex_t sources_lock = PTHREAD_MUTEX_INITIALIZER;
static struct problem_source *sources;

json_t *problem_add(json_t *problems, struct problem problem, const char *format, ...)
{
	char sentence[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(sentence, sizeof sentence, format, arguments);
	va_end(arguments);

	json_t *entry =
		json_pack("{ss ss so}", "code", problem.code, "severity",
	                  problem.mild ? "warning" : "error", "text", json_text("%s", sentence));
	if (problem.kind)
		json_object_set_new(entry, problem.kind, json_text("%s", problem.name));
	if (problem.detail)
		json_object_set_new(entry, "detail", json_text("%s", problem.detail));
	if (problem.count)
		json_object_set_new(entry, "count", json_integer(problem.count));
	json_array_append_new(problems, entry);
	return entry;
}

void problems_spell_out(json_t *status)
{
	json_t *problems = json_object_get(status, "attention");
	json_t *sentences = json_array();

	for (size_t i = 0; i < json_array_size(problems); i++)
		json_array_append(sentences, json_object_get(json_array_get(problems, i), "text"));
	json_object_set_new(status, "problems", sentences);
}

void problem_source_add(problem_describer *describe, void *context)
{
	struct problem_source *source = memory_new(1, sizeof *source);
	struct problem_source **link = &sources;

	*source = (struct problem_source){ NULL, describe, context };
	pthread_mutex_lock(&sources_lock);
	while (*link)
		link = &(*link)->next;
	*link = source;
	pthread_mutex_unlock(&sources_lock);
}

void problem_source_remove(problem_describer *describe, void *context)
{
	struct problem_source **link = &sources;

	pthread_mutex_lock(&sources_lock);
	while (*link && ((*link)->describe != describe || (*link)->context != context))
		link = &(*link)->next;

	struct problem_source *source = *link;
	if (source)
		*link = source->next;
	pthread_mutex_unlock(&sources_lock);
	free(source);
}

void problem_sources_describe(json_t *problems)
{
	pthread_mutex_lock(&sources_lock);
	for (const struct problem_source *source = sources; source; source = source->next)
		source->describe(source->context, problems);
	pthread_mutex_unlock(&sources_lock);
}

#include "config/setting_line.h"

#include "base/text.h"

#include <string.h>

const struct setting *setting_named(const struct section *section, const char *name,
                                    enum value_source *source)
{
	const struct setting *setting = section_setting(section, name);
	const char *suffix = strrchr(name, '_');

	*source = SOURCE_LINE;
	if (setting || !suffix)
		return setting;
	if (text_alike(suffix, "_file"))
		*source = SOURCE_FILE;
	else if (text_alike(suffix, "_env"))
		*source = SOURCE_ENVIRONMENT;

	char *stem = memory_copy(name, (size_t)(suffix - name));
	setting = section_setting(section, stem);
	free(stem);
	return setting && setting->secret && *source != SOURCE_LINE ? setting : NULL;
}

static enum comment_rule comment_rule_of(const struct setting *setting)
{
	if (setting->form)
		return setting->form->comments;
	/* A ; that was meant to separate two periods must not drop the second. */
	return setting->type == &type_window ? COMMENT_AFTER_SPACE : COMMENT_ANYWHERE;
}

char *setting_unquote(const struct setting *setting, enum value_source source, const char *raw)
{
	if (setting->type == &type_list || setting->type == &type_senders)
		return syntax_list(raw);
	return syntax_value(raw,
	                    source == SOURCE_LINE ? comment_rule_of(setting) : COMMENT_AFTER_SPACE);
}

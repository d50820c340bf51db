#include "cli/remote.h"

#include "base/line_syntax.h"
#include "base/text.h"
#include "config/text_file.h"

#include <string.h>

char *remote_token(const struct invocation *call, struct fault *why)
{
	const char *path = option_text(call, "token-file");
	const char *inherited = getenv("SMSBRIDGE_TOKEN");
	char *given = path ? text_file_secret(path, why) : text_new(inherited ? inherited : "");
	char *token = given ? syntax_trim(given, strlen(given)) : NULL;

	free(given);
	return token;
}

bool remote_place(const struct invocation *call, const char *token, struct api_place *api)
{
	const char *url =
		option_given(call, "url") ? option_text(call, "url") : getenv("SMSBRIDGE_URL");

	if (!*token && (option_given(call, "token-file") || option_given(call, "url") ||
	                option_given(call, "ca-file"))) {
		command_misused(call, "the API needs a token, in --token-file or SMSBRIDGE_TOKEN");
		return false;
	}
	*api = (struct api_place){ url ? url : REMOTE_USUAL_URL, *token ? token : NULL,
		                   option_text(call, "ca-file"), option_text(call, "database") };
	return true;
}

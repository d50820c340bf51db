/* The console's files. A request can name only a file that is embedded in the program. */
#include "base/embedded.h"
#include "base/text.h"
#include "http/routes.h"

#include <string.h>

#define HTML "text/html; charset=utf-8"

static void serve(struct request *request, const char *folder, const char *name, const char *type)
{
	const struct embedded_file *file = NULL;

	for (size_t i = 0; (file = embedded_in(folder, i)); i++)
		if (text_equal(file->path + strlen(folder), name))
			break;
	if (!file || !type) {
		refuse(request, REFUSE_NOT_FOUND, "there is nothing of that name");
		return;
	}
	request->reply = (struct reply){ 200, .type = type };
	buffer_add(&request->reply.text, file->bytes, file->length);
}

static void get_console(struct request *request)
{
	if (request->caller.role)
		serve(request, "web/", "index.html", HTML);
	else
		request->reply =
			(struct reply){ 303, .type = HTML, .header = "Location", .value = "login" };
}

static void get_login(struct request *request)
{
	serve(request, "web/", "login.html", HTML);
}

static void serve_asset(struct request *request, const char *folder)
{
	static const char *const types[][2] = { { ".js", "text/javascript; charset=utf-8" },
		                                { ".css", "text/css; charset=utf-8" },
		                                { ".svg", "image/svg+xml" } };
	const char *type = NULL;

	for (size_t i = 0; i < COUNT_OF(types); i++)
		if (text_equal(strrchr(request->name, '.'), types[i][0]))
			type = types[i][1];
	serve(request, folder, request->name, type);
}

static void get_asset(struct request *request)
{
	serve_asset(request, "web/");
}

static void get_page_asset(struct request *request)
{
	serve_asset(request, "web/pages/");
}

static void get_component_asset(struct request *request)
{
	serve_asset(request, "web/components/");
}

static void get_i18n_asset(struct request *request)
{
	serve_asset(request, "web/i18n/");
}

static void get_setting_words(struct request *request)
{
	serve_asset(request, "web/i18n/settings/");
}

static void get_openapi(struct request *request)
{
	serve(request, "docs/", "openapi.json", "application/json");
}

const struct route console_routes[] = {
	{ "GET", "/", ROLE_ANYONE, .handle = get_console },
	{ "GET", "/login", ROLE_ANYONE, .handle = get_login },
	{ "GET", "/*", ROLE_ANYONE, .handle = get_asset },
	{ "GET", "/pages/*", ROLE_ANYONE, .handle = get_page_asset },
	{ "GET", "/components/*", ROLE_ANYONE, .handle = get_component_asset },
	{ "GET", "/i18n/*", ROLE_ANYONE, .handle = get_i18n_asset },
	{ "GET", "/i18n/settings/*", ROLE_ANYONE, .handle = get_setting_words },
	{ "GET", API "/openapi.json", ROLE_WATCHER, .handle = get_openapi },
	{ 0 },
};

#include "http/control.h"

#include "base/file.h"
#include "base/net.h"
#include "base/path.h"
#include "base/text.h"

#include <jansson.h>
#include <string.h>

#define CONTROL_FILE "control.json"
#ifdef _WIN32
#define AS_ADMINISTRATOR "'Run as administrator'"
#else
#define AS_ADMINISTRATOR "sudo"
#endif

io_handle control_publish(const char *state_dir, const struct control *control, struct fault *why)
{
	char *path = path_from(state_dir, CONTROL_FILE);
	char *draft = text_format("%s.new", path);
	char *text = text_format("{\"address\": \"" CONTROL_HOST ":%d\", \"token\": \"%s\"}\n",
	                         control->port, control->token);

	file_remove(draft);
	io_handle file = file_open(draft, why);
	bool written = file != NO_HANDLE &&
	               ((file_lock(file) && file_overwrite(file, text, strlen(text))) ||
	                fault_set(why, "cannot write %s", draft));

	if (!written || !file_rename(draft, path, why)) {
		io_close(file);
		file = NO_HANDLE;
	}
	free(text);
	free(draft);
	free(path);
	return file;
}

void control_withdraw(const char *state_dir, io_handle lock)
{
	if (lock == NO_HANDLE)
		return;

	char *path = path_from(state_dir, CONTROL_FILE);
	file_remove(path);
	io_close(lock);
	free(path);
}

static bool read_control(const char *path, struct control *control, struct fault *why)
{
	struct buffer content = { .ceiling = 4096 };
	struct net_address address;
	const char *place = NULL;
	const char *token = NULL;
	bool read = file_read(path, &content, why);
	json_t *fields = json_loads(buffer_text(&content), 0, NULL);

	if (read && (json_unpack(fields, "{s:s, s:s}", "address", &place, "token", &token) != 0 ||
	             !net_parse_address(place, -1, &address, why)))
		read = fault_set(why, "%s is damaged; restart the service", path);
	if (read) {
		control->port = address.port;
		TEXT_COPY(control->token, token);
	}
	json_decref(fields);
	buffer_free(&content);
	return read;
}

enum service_result control_find(const char *state_dir, struct control *control, struct fault *why)
{
	char *path = path_from(state_dir, CONTROL_FILE);
	bool absent = path_is_absent(path);
	io_handle file = absent ? NO_HANDLE : file_open(path, why);
	enum service_result result = SERVICE_FAILED;

	if (absent || (file != NO_HANDLE && file_lock(file))) {
		fault_format(why, "no service is running on %s; start one with 'smsbridge run'",
		             state_dir);
		result = SERVICE_ABSENT;
	} else if (file == NO_HANDLE) {
		fault_format(why, "%s; run this as the service's user, or with " AS_ADMINISTRATOR,
		             why->text);
	} else if (read_control(path, control, why)) {
		result = SERVICE_OK;
	}
	io_close(file);
	free(path);
	return result;
}

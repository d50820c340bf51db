#include "http/settings/file.h"

#include "base/file.h"
#include "base/file_rewrite.h"
#include "base/path.h"
#include "base/text.h"
#include "config/text_file.h"

#include <pthread.h>
#include <sodium.h>
#include <string.h>

static uint8_t version_key[crypto_generichash_KEYBYTES];

static void make_version_key(void)
{
	randombytes_buf(version_key, sizeof version_key);
}

/* Keyed, because a plain hash would let its reader try out every PIN. */
static void make_version(struct settings_file *file)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	uint8_t hash[FILE_VERSION_SIZE / 2];

	pthread_once(&once, make_version_key);
	crypto_generichash(hash, sizeof hash, (const uint8_t *)buffer_text(&file->text),
	                   file->text.length, version_key, sizeof version_key);
	text_hex(file->version, hash, sizeof hash);
}

static bool read_whole(struct settings_file *file)
{
	if (!file->path)
		return fault_set(&file->why, "this configuration came from no file");
	if (!text_file_read(file->path, &file->text, &file->why))
		return false;
	file->folder = path_folder(file->path);
	file->config = config_parse(buffer_text(&file->text), file->path, &file->why);
	return file->config && outline_read(buffer_text(&file->text), &file->outline, &file->why);
}

void settings_file_open(struct settings_file *file, const struct config *running)
{
	*file = (struct settings_file){ .path = running->path,
		                        .text.ceiling = CONFIG_LARGEST_FILE };

	bool valid = read_whole(file);

	make_version(file);
	if (!running->service.allow_editing || (valid && !file->config->service.allow_editing)) {
		file->locked = "turned_off";
		fault_format(&file->why, "editing is turned off by allow_editing under [service]");
	} else if (!valid) {
		file->locked = "file_mistake";
	} else if (!file_is_rewritable(file->path, &file->why)) {
		file->locked = "not_writable";
	}
}

void settings_file_close(struct settings_file *file)
{
	outline_free(&file->outline);
	config_release(file->config);
	buffer_free(&file->text);
	free(file->folder);
}

bool settings_file_is_current(const struct settings_file *file)
{
	struct buffer now = { .ceiling = CONFIG_LARGEST_FILE };
	struct fault why;
	bool same = file_read(file->path, &now, &why) && now.length == file->text.length &&
	            memcmp(buffer_text(&now), buffer_text(&file->text), now.length) == 0;

	buffer_free(&now);
	return same;
}

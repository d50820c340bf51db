/* The configuration file as it is on the disk now, which need not be what the service runs on. */
#pragma once

#include "config/outline.h"

enum {
	FILE_VERSION_SIZE = 33
};

struct settings_file {
	const char *path;
	char *folder;
	struct buffer text;
	char version[FILE_VERSION_SIZE]; /* changes with the text, and says nothing about it */
	struct config *config;           /* NULL if the text has a mistake */
	struct outline outline;          /* empty then */
	const char *locked;              /* NULL, or a code for why it cannot be edited */
	struct fault why;                /* the same, in words */
};

/* Always call settings_file_close. `running` must outlive `file`. */
void settings_file_open(struct settings_file *file, const struct config *running);
void settings_file_close(struct settings_file *file);

/* Whether the disk still has this text. */
bool settings_file_is_current(const struct settings_file *file);

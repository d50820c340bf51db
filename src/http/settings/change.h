/*
 * A request's change to one section, carried out on a copy of the file's text. Saving and testing
 * both go through here, so that both keep to the same rules.
 */
#pragma once

#include "http/request.h"
#include "http/settings/file.h"

enum change_kind {
	CHANGE_SET,
	CHANGE_ADD,
	CHANGE_REMOVE
};

struct change {
	struct request *request;
	const struct settings_file *file;
	const struct section *section;
	enum change_kind kind;
	const char *name;      /* NULL for a section that takes none */
	struct buffer touched; /* the names of the settings that differ, each after a space */
	struct buffer text;    /* of the whole file afterwards */
	struct config *config; /* parsed from that */
};

/* Set the first four members. False once it has refused the request. Always call change_free. */
MUST_USE bool change_work_out(struct change *change);
void change_free(struct change *change);

/* Refuse the request with a `reason` for the console's words. Both are false. */
bool refuse_locked(struct request *request, const char *reason, const struct fault *why);
bool refuse_as_changed(struct request *request);

/*
 * For `smsbridge check`: the rights beyond those of schema_check_rights, tried without changing
 * anything. Only the server's own denial counts as a lack. On failure, `session->why` says why.
 */
#pragma once

#include "base/buffer.h"
#include "store/database.h"

/* Before our tables exist: on the application's, and to create ours if `migrate` is on. */
MUST_USE bool rights_for_first_start(struct session *session);

/* Those that the database's settings call for. */
MUST_USE bool rights_for_settings(struct session *session);

/* Adds a line for those that only the console and the API lack. The layout must be found. */
void rights_note_for_api(struct session *session, struct buffer *lines);

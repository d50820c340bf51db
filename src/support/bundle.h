/*
 * The support bundle: versions, status, configuration, log and AT dialogues, with no message text,
 * phone number or secret. A copy is kept in state_dir, for when the service is down.
 */
#pragma once

#include "gateway/gateway.h"

json_t *bundle_of_running(struct gateway *gateway);
/* `silence` says why the service cannot be asked. `state_dir` may be NULL. */
json_t *bundle_of_stopped(const char *config_path, const char *state_dir,
                          const struct fault *silence);

/* At a start: what the run before has saved is kept beside what this one will save. */
void bundle_begin_run(const char *state_dir);
void bundle_save(struct gateway *gateway);
void bundle_save_failed_start(const struct config *config, const struct fault *why);

#pragma once

#include "cli/command.h"

/* Prints the link from the service that runs on this configuration. */
enum exit_status setup_link_print(const char *config_path);

/* Every command, in the order of the help. */
#include "cli/command.h"

const struct command *const commands[] = {
	&config_command,
	&scan_command,
	&simulate_command,
	NULL,
};

/* Every command, in the order of the help. */
#include "cli/command.h"

const struct command *const commands[] = {
	&init_command,
	&setup_command,
	&import_command,
	&run_command,
	&demo_command,
	&check_command,
	&migrate_command,
	&config_command,
	&send_command,
	&status_command,
	&reload_command,
	&pause_command,
	&resume_command,
	&reset_command,
	&ussd_command,
	&free_store_command,
	&user_command,
	&token_command,
	&support_command,
	&backup_command,
	&restore_command,
	&scan_command,
	&simulate_command,
#ifdef _WIN32
	&service_command,
#endif
	NULL,
};

/* Preloaded: while the file that HANGING_DISK names exists, no sync returns. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int fdatasync(int fd) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
	const char *flag = getenv("HANGING_DISK");

	while (flag && access(flag, F_OK) == 0)
		usleep(10000);
	return (int)syscall(SYS_fdatasync, fd);
}

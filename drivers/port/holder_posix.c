/* Finding, through /proc, the process that holds a device. */
#include "base/text.h"
#include "port/device.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
	PROCESS_NAME_SIZE = 32
};

static long process_in(const char *proc_path)
{
	return strtol(proc_path + strlen("/proc/"), NULL, 10);
}

static void name_of(long process, char name[static PROCESS_NAME_SIZE])
{
	char path[64];

	snprintf(path, sizeof path, "/proc/%ld/comm", process);
	FILE *file = fopen(path, "re");
	if (!file || !fgets(name, PROCESS_NAME_SIZE, file))
		text_copy(name, PROCESS_NAME_SIZE, "another program");
	name[strcspn(name, "\n")] = '\0';
	if (file)
		fclose(file);
}

/* Anyone may read this list. A line is "1: FLOCK ADVISORY WRITE PID MAJOR:MINOR:INODE 0 EOF". */
static long locker_of(const char *path)
{
	struct stat status;
	char place[64];
	char line[256];
	long process = 0;
	FILE *locks = stat(path, &status) == 0 ? fopen("/proc/locks", "re") : NULL;

	if (!locks)
		return 0;
	snprintf(place, sizeof place, " %02x:%02x:%llu ", major(status.st_dev),
	         minor(status.st_dev), (unsigned long long)status.st_ino);
	while (!process && fgets(line, sizeof line, locks)) {
		const char *mode = strstr(line, "WRITE ");

		if (mode && strstr(line, place))
			process = strtol(mode + strlen("WRITE "), NULL, 10);
	}
	fclose(locks);
	return process;
}

static bool links_to(const char *proc_path, const char *path)
{
	char target[PORT_PATH_SIZE] = "";

	return readlink(proc_path, target, sizeof target - 1) > 0 && text_equal(target, path);
}

static bool is_named(const char *proc_path, const char *wanted)
{
	char name[PROCESS_NAME_SIZE];

	name_of(process_in(proc_path), name);
	return text_equal(name, wanted);
}

static long find_other_process(const char *pattern, bool (*fits)(const char *, const char *),
                               const char *wanted)
{
	glob_t found = { 0 };
	long process = 0;

	glob(pattern, GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && !process; i++)
		if (process_in(found.gl_pathv[i]) != getpid() && fits(found.gl_pathv[i], wanted))
			process = process_in(found.gl_pathv[i]);
	globfree(&found);
	return process;
}

void device_name_holder(const char *path, struct fault *why)
{
	static const char manager[] = "ModemManager";
	static const char mend[] = "set ID_MM_DEVICE_IGNORE=1 for the modem in a udev rule";
	char name[PROCESS_NAME_SIZE];
	long process = locker_of(path);

	if (process <= 0)
		process = find_other_process("/proc/[0-9]*/fd/*", links_to, path);
	name_of(process, name);
	if (process == getpid())
		fault_format(why, "port is held by another [modem] section: %s", path);
	else if (text_equal(name, manager))
		fault_format(why, "port is held by %s: %s; %s", manager, path, mend);
	else if (process)
		fault_format(why, "port is held by %s (process %ld): %s", name, process, path);
	else if (find_other_process("/proc/[0-9]*", is_named, manager))
		fault_format(why, "port is held, probably by %s: %s; %s", manager, path, mend);
	else
		fault_format(why, "port is held by another program: %s", path);
}

#include "base/service_user.h"

#include "base/path.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool may_write_beside(const struct passwd *user, const char *path)
{
	char *folder = path_folder(path);
	struct stat facts;
	bool may = stat(folder, &facts) == 0 &&
	           (facts.st_uid == user->pw_uid ||
	            (facts.st_gid == user->pw_gid && facts.st_mode & S_IWGRP));

	free(folder);
	return may;
}

bool service_user_assume(const char *path, struct fault *why)
{
	const struct passwd *user = geteuid() == 0 ? getpwnam("smsbridge") : NULL;

	if (!user || !may_write_beside(user, path))
		return true;
	/* Database drivers look for their own files under HOME. */
	return (setenv("HOME", user->pw_dir, 1) == 0 &&
	        initgroups(user->pw_name, user->pw_gid) == 0 && setgid(user->pw_gid) == 0 &&
	        setuid(user->pw_uid) == 0) ||
	       fault_set(why, "cannot act as the user smsbridge");
}

#include "base/process.h"

#include "base/log.h"
#include "base/text.h"

#include <grp.h>
#include <malloc.h>
#include <pwd.h>
#include <signal.h>
#include <sodium.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

void process_init(void)
{
	struct rlimit files;

	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN); /* a file that may not grow is a full disk, not a crash */
#ifdef M_ARENA_MAX
	mallopt(M_ARENA_MAX, 2); /* a thread a modem must not mean an arena a modem */
	/* Left to itself, glibc raises both limits, and then keeps the largest result's memory. */
	mallopt(M_MMAP_THRESHOLD, 512 << 10);
	mallopt(M_TRIM_THRESHOLD, 1 << 20);
#endif
	/* 256 modems need more descriptors than the usual soft limit leaves. */
	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	if (sodium_init() < 0) {
		log_error("the system gives no random numbers");
		abort();
	}
}

char **process_arguments(int *count, char **given)
{
	(void)count;
	return given;
}

static sigset_t request_signals(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGHUP);
	return signals;
}

void process_catch_requests(void)
{
	sigset_t signals = request_signals();

	pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

enum process_request process_wait(struct deadline until)
{
	sigset_t signals = request_signals();
	msec left = least(deadline_left(until), DAY);
	struct timespec timeout = { left / SECOND, left % SECOND * 1000000 };
	int caught = sigtimedwait(&signals, NULL, &timeout);

	if (caught < 0)
		return PROCESS_NOTHING;
	return caught == SIGHUP ? PROCESS_RELOAD : PROCESS_STOP;
}

/* One datagram, as sd_notify(3) documents it. */
static void notify_systemd(const char *news)
{
	const char *name = getenv("NOTIFY_SOCKET");
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	size_t length = name ? strlen(name) : 0;

	if (!length || length >= sizeof address.sun_path)
		return;
	memcpy(address.sun_path, name, length);
	if (name[0] == '@')
		address.sun_path[0] = '\0';
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return;
	sendto(fd, news, strlen(news), MSG_DONTWAIT, (const struct sockaddr *)&address,
	       (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length));
	close(fd);
}

void process_report_ready(void)
{
	notify_systemd("READY=1");
}

void process_report_alive(void)
{
	notify_systemd("WATCHDOG=1");
}

void process_host_name(char *name, size_t size)
{
	char host[256] = "";

	gethostname(host, sizeof host - 1);
	text_copy(name, size, host[0] ? host : "host");
}

bool process_act_as_owner(const char *folder, struct fault *why)
{
	struct stat facts;

	if (geteuid() != 0 || stat(folder, &facts) != 0 || facts.st_uid == 0)
		return true;

	const struct passwd *owner = getpwuid(facts.st_uid);
	bool grouped = (owner ? initgroups(owner->pw_name, facts.st_gid) : setgroups(0, NULL)) == 0;
	return (grouped && setgid(facts.st_gid) == 0 && setuid(facts.st_uid) == 0) ||
	       fault_set(why, "cannot act as the owner of %s", folder);
}

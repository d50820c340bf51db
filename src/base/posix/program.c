#include "base/program.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Its exit usually shows at once, as the end of its standard error. */
static const msec LONGEST_POLL = 100;
static const msec TIME_BEFORE_KILL = SECOND;

static const char *const passed_on[] = { "PATH", "HOME", "USER",   "LOGNAME",
	                                 "LANG", "TZ",   "LC_ALL", "TMPDIR" };

static void free_words(char **words)
{
	for (char **word = words; *word; word++)
		free(*word);
	free((void *)words);
}

static char **arguments_of(const struct program *program)
{
	size_t count = json_array_size(program->arguments);
	char **words = (char **)memory_new(count + 1, sizeof *words);

	for (size_t i = 0; i < count; i++)
		words[i] = text_new(json_string_value(json_array_get(program->arguments, i)));
	return words;
}

static char **environment_of(const struct program *program)
{
	char **words = (char **)memory_new(
		json_object_size(program->variables) + COUNT_OF(passed_on) + 1, sizeof *words);
	size_t count = 0;
	const char *name = NULL;
	json_t *value = NULL;

	for (size_t i = 0; i < COUNT_OF(passed_on); i++) {
		const char *ours = getenv(passed_on[i]);

		if (ours)
			words[count++] = text_format("%s=%s", passed_on[i], ours);
	}
	json_object_foreach (program->variables, name, value)
		words[count++] = text_format("%s=%s", name, json_string_value(value));
	return words;
}

/* Libraries open sockets without close-on-exec. */
static void close_the_rest(posix_spawn_file_actions_t *actions)
{
#if defined __GLIBC__ && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34)
	posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1);
#else
	DIR *open_files = opendir("/proc/self/fd");
	int64_t fd = 0;

	for (const struct dirent *each; open_files && (each = readdir(open_files));)
		if (text_to_number(each->d_name, &fd) && fd > STDERR_FILENO)
			posix_spawn_file_actions_addclose(actions, (int)fd);
	if (open_files)
		closedir(open_files);
#endif
}

/* Gives 0 or an errno. */
static int start(const struct program *program, int errors, pid_t *child)
{
	char **arguments = arguments_of(program);
	char **environment = environment_of(program);
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	close_the_rest(&actions);

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK |
	                                              POSIX_SPAWN_SETSIGDEF);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);

	int error = arguments[0] ? posix_spawnp(child, arguments[0], &actions, &attributes,
	                                        arguments, environment)
	                         : ENOENT;
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	free_words(environment);
	free_words(arguments);
	return error;
}

struct child {
	pid_t id;
	int errors;
	bool errors_ended;
	struct program_result *result;
};

static void read_errors(struct child *child)
{
	char bytes[65536];
	ssize_t length = read(child->errors, bytes, sizeof bytes);

	if (length > 0)
		program_keep_errors(child->result, bytes, (size_t)length);
	child->errors_ended |= length == 0;
}

/* It is not reaped yet, so that its number cannot pass to another process group. */
static bool has_ended(const struct child *child)
{
	siginfo_t news = { 0 };

	return waitid(P_PID, (id_t)child->id, &news, WEXITED | WNOHANG | WNOWAIT) != 0 ||
	       news.si_pid;
}

/* False at the deadline, or when `stop` is woken. */
static bool await(struct child *child, struct waker *stop, struct deadline by)
{
	for (msec pause = 1; !has_ended(child);) {
		struct deadline look = deadline_after(child->errors_ended ? pause : LONGEST_POLL);

		if (child->errors_ended)
			pause = least(2 * pause, LONGEST_POLL);
		if (deadline_passed(by))
			return false;

		unsigned happened = wait_for(child->errors_ended ? NO_HANDLE : child->errors,
		                             WAIT_READ, stop, deadline_sooner(by, look));
		if (happened & WAIT_WOKEN)
			return false;
		if (happened & WAIT_READ)
			read_errors(child);
	}
	return true;
}

static enum program_end watch(const struct program *program, struct child *child)
{
	struct deadline by = deadline_after(program->timeout);
	bool ended = await(child, program->stop, by) ||
	             await(child, NULL, deadline_sooner(by, deadline_after(program->stop_timeout)));
	bool late = deadline_passed(by);
	int status = 0;

	if (!ended) {
		kill(-child->id, SIGTERM);
		await(child, NULL, deadline_after(TIME_BEFORE_KILL));
		kill(-child->id, SIGKILL);
	}
	read_errors(child);
	while (waitpid(child->id, &status, 0) < 0 && errno == EINTR)
		continue;
	if (!ended)
		return late ? PROGRAM_TIMED_OUT : PROGRAM_STOPPED;
	child->result->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
	return WIFEXITED(status) ? PROGRAM_EXITED : PROGRAM_CRASHED;
}

static const char *advice_on(int error)
{
	if (error == ENOEXEC)
		return "; a script must begin with a line such as #!/bin/sh";
	if (error == ENOENT)
		return "; check the path, and the program that its #! line names";
	return error == EACCES ? "; the service's user must be able to run it" : "";
}

enum program_end program_run(const struct program *program, struct program_result *result)
{
	struct child child = { .result = result };
	int ends[2] = { -1, -1 };
	int error = pipe2(ends, O_CLOEXEC) ? errno : 0;
	enum program_end end = PROGRAM_NOT_STARTED;

	*result = (struct program_result){ 0 };
	if (!error) {
		child.errors = ends[0];
		fcntl(child.errors, F_SETFL, O_NONBLOCK);
		error = start(program, ends[1], &child.id);
		close(ends[1]);
		if (!error)
			end = watch(program, &child);
		close(ends[0]);
	}
	if (error)
		fault_format(&result->why, "%s%s", strerror(error), advice_on(error));
	return error == E2BIG ? PROGRAM_UNFIT : end;
}

static bool may_run(const char *path)
{
	struct stat facts;

	if (access(path, X_OK) != 0 || stat(path, &facts) != 0)
		return false;
	errno = EACCES;
	return S_ISREG(facts.st_mode);
}

/* A file that cannot be read, or is no text, is taken to be a compiled program. */
static bool check_first_line(const char *path, struct fault *why)
{
	char start[256] = "";
	FILE *file = fopen(path, "rbe");
	size_t length = file ? fread(start, 1, sizeof start - 1, file) : 0;

	if (!file)
		return true;
	fclose(file);
	if (!text_starts_with(start, "#!"))
		return strlen(start) < length ||
		       fault_set(why, "%s%s", strerror(ENOEXEC), advice_on(ENOEXEC));

	char *interpreter = start + 2 + strspn(start + 2, " \t");
	if (interpreter[strcspn(interpreter, "\r\n")] == '\r')
		return fault_set(why,
		                 "it has the line ends of Windows; save it with those of Unix");
	interpreter[strcspn(interpreter, " \t\n")] = '\0';
	return may_run(interpreter) ||
	       fault_set(why, "its #! line names %s: %s", interpreter, strerror(errno));
}

static bool check_in_path(const char *name, struct fault *why)
{
	const char *folders = getenv("PATH");

	for (const char *at = folders ? folders : "/bin:/usr/bin"; *at; at += *at == ':') {
		int length = (int)strcspn(at, ":");
		char *path = text_format("%.*s/%s", length, at, name);
		bool found = may_run(path);
		bool fit = found && check_first_line(path, why);

		free(path);
		if (found)
			return fit;
		at += length;
	}
	return fault_set(why, "there is no such program in PATH");
}

bool program_check(const char *name, struct fault *why)
{
	if (!strchr(name, '/'))
		return check_in_path(name, why);
	if (may_run(name))
		return check_first_line(name, why);

	int error = errno;
	return fault_set(why, "%s%s", strerror(error), error == EACCES ? advice_on(error) : "");
}

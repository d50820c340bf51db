/*
 * cmd.exe reads a batch file's arguments, and each %VARIABLE% in it, as commands. So a batch file
 * gets none of the characters that could begin one.
 */
#include "base/program.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/windows/system.h"

#include <string.h>

#define SPECIAL_IN_QUOTES "\"%&|<>^\r\n\x1A"
#define SPECIAL SPECIAL_IN_QUOTES "()"

static const msec POLL_INTERVAL = 20;

static const wchar_t *const passed_on[] = { L"APPDATA",      L"COMPUTERNAME", L"ComSpec",
	                                    L"LOCALAPPDATA", L"PATH",         L"PATHEXT",
	                                    L"ProgramData",  L"ProgramFiles", L"ProgramFiles(x86)",
	                                    L"PSModulePath", L"SystemDrive",  L"SystemRoot",
	                                    L"TEMP",         L"TMP",          L"USERNAME",
	                                    L"USERPROFILE",  L"windir" };

struct launch {
	char *path;
	bool is_batch;
	bool reaches_cmd;
	struct buffer line;
	struct buffer environment; /* UTF-16 */
};

static bool ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && text_alike(text + strlen(text) - strlen(end), end);
}

/* Only in PATH: Windows would also look in the current folder. */
static bool find_program(const char *name, struct launch *launch, struct fault *why)
{
	wchar_t found[4 * MAX_PATH];
	wchar_t *wide = wide_from(name);
	DWORD length = SearchPathW(_wgetenv(L"PATH"), wide, L".exe", COUNT_OF(found), found, NULL);

	free(wide);
	if (!length || length >= COUNT_OF(found))
		return fault_set(why, "there is no such program");
	launch->path = text_from_wide(found);
	launch->is_batch = ends_with(launch->path, ".bat") || ends_with(launch->path, ".cmd");
	launch->reaches_cmd = launch->is_batch || ends_with(launch->path, "\\cmd.exe");
	return true;
}

/* As the C library takes it apart again. cmd.exe gives a backslash no meaning. */
static void add_word(struct launch *launch, const char *word)
{
	bool quoted = !word[0] || strpbrk(word, launch->reaches_cmd ? " \t(),;=" : " \t\n\v\"");
	size_t backslashes = 0;

	buffer_add_text(&launch->line, quoted ? "\"" : "");
	for (;; word++) {
		if (!launch->reaches_cmd && quoted && (*word == '"' || !*word))
			for (size_t i = 0; i < backslashes + (*word == '"'); i++)
				buffer_add_text(&launch->line, "\\");
		if (!*word)
			break;
		backslashes = *word == '\\' ? backslashes + 1 : 0;
		buffer_add(&launch->line, word, 1);
	}
	buffer_add_text(&launch->line, quoted ? "\"" : "");
}

static bool make_line(const struct program *program, struct launch *launch, struct fault *why)
{
	buffer_add_text(&launch->line, launch->is_batch ? "cmd.exe /d /v:off /s /c \"" : "");
	for (size_t i = 0; i < json_array_size(program->arguments); i++) {
		const char *word =
			i ? json_string_value(json_array_get(program->arguments, i)) : launch->path;

		if (launch->reaches_cmd && strpbrk(word, SPECIAL_IN_QUOTES))
			return fault_set(why, "cmd.exe would read a character of an argument as a "
			                      "command; use a program that is no batch file");
		buffer_add_text(&launch->line, i ? " " : "");
		add_word(launch, word);
	}
	buffer_add_text(&launch->line, launch->is_batch ? "\"" : "");
	return true;
}

static void add_wide(struct buffer *block, const wchar_t *text, wchar_t end)
{
	buffer_add(block, text, wcslen(text) * sizeof *text);
	buffer_add(block, &end, sizeof end);
}

static void add_variable(struct launch *launch, char *assignment)
{
	wchar_t *wide = wide_from(assignment);

	add_wide(&launch->environment, wide, L'\0');
	free(wide);
	free(assignment);
}

/* The true value is then in NAME_HEX. */
static void add_for_cmd(struct launch *launch, const char *name, const char *value)
{
	char *blanked = text_format("%s=%s", name, value);
	struct buffer exact = { 0 };

	for (char *at = strpbrk(blanked, SPECIAL); at; at = strpbrk(at, SPECIAL))
		*at = ' ';
	add_variable(launch, blanked);
	buffer_format(&exact, "%s_HEX=", name);
	buffer_add_hex(&exact, value, strlen(value));
	add_variable(launch, exact.bytes);
}

static void make_environment(const struct program *program, struct launch *launch)
{
	const char *name = NULL;
	json_t *value = NULL;

	for (size_t i = 0; i < COUNT_OF(passed_on); i++) {
		const wchar_t *ours = _wgetenv(passed_on[i]);

		if (!ours)
			continue;
		add_wide(&launch->environment, passed_on[i], L'=');
		add_wide(&launch->environment, ours, L'\0');
	}
	json_object_foreach (program->variables, name, value)
		if (launch->reaches_cmd)
			add_for_cmd(launch, name, json_string_value(value));
		else
			add_variable(launch, text_format("%s=%s", name, json_string_value(value)));
	add_wide(&launch->environment, L"", L'\0');
}

static wchar_t *application_of(const struct launch *launch)
{
	wchar_t folder[MAX_PATH] = L"";

	if (!launch->is_batch)
		return wide_from(launch->path);
	GetSystemDirectoryW(folder, COUNT_OF(folder));

	char *system = text_from_wide(folder);
	char *path = text_format("%s\\cmd.exe", system);
	wchar_t *wide = wide_from(path);
	free(path);
	free(system);
	return wide;
}

/* Suspended, so that it is in the job before it can start another. Gives 0 or an error. */
static DWORD start(const struct launch *launch, HANDLE errors, PROCESS_INFORMATION *child)
{
	SECURITY_ATTRIBUTES inherited = { sizeof inherited, NULL, TRUE };
	HANDLE nothing =
		CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE,
	                    FILE_SHARE_READ | FILE_SHARE_WRITE, &inherited, OPEN_EXISTING, 0, NULL);
	HANDLE handles[] = { nothing, errors };
	STARTUPINFOEXW startup = { .StartupInfo = { .cb = sizeof startup,
		                                    .dwFlags = STARTF_USESTDHANDLES,
		                                    .hStdInput = nothing,
		                                    .hStdOutput = nothing,
		                                    .hStdError = errors } };
	wchar_t *application = application_of(launch);
	wchar_t *line = wide_from(buffer_text(&launch->line));
	SIZE_T size = 0;

	InitializeProcThreadAttributeList(NULL, 1, 0, &size);
	startup.lpAttributeList = memory_new(size, 1);
	InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);

	bool started =
		SetHandleInformation(errors, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) &&
		UpdateProcThreadAttribute(startup.lpAttributeList, 0,
	                                  PROC_THREAD_ATTRIBUTE_HANDLE_LIST, handles,
	                                  sizeof handles, NULL, NULL) &&
		CreateProcessW(application, line, NULL, NULL, TRUE,
	                       CREATE_SUSPENDED | CREATE_NO_WINDOW | CREATE_UNICODE_ENVIRONMENT |
	                               EXTENDED_STARTUPINFO_PRESENT,
	                       launch->environment.bytes, NULL, &startup.StartupInfo, child);
	DWORD error = started ? 0 : GetLastError();
	DeleteProcThreadAttributeList(startup.lpAttributeList);
	free(startup.lpAttributeList);
	free(line);
	free(application);
	CloseHandle(nothing);
	return error;
}

static void read_errors(HANDLE errors, struct program_result *result)
{
	char bytes[65536];
	DWORD length = 0;

	if (PeekNamedPipe(errors, NULL, 0, NULL, &length, NULL) && length &&
	    ReadFile(errors, bytes, (DWORD)least(length, sizeof bytes), &length, NULL))
		program_keep_errors(result, bytes, length);
}

static enum program_end watch(const struct program *program, HANDLE process, HANDLE errors,
                              struct program_result *result)
{
	struct deadline limit = deadline_after(program->timeout);
	struct deadline by = limit;
	unsigned happened = WAIT_NOTHING;
	DWORD code = 0;

	while (!(happened & WAIT_READ)) {
		if (deadline_passed(by))
			return deadline_passed(limit) ? PROGRAM_TIMED_OUT : PROGRAM_STOPPED;
		happened = wait_for_event(process, program->stop, deadline_after(POLL_INTERVAL));
		if (happened & WAIT_WOKEN)
			by = deadline_sooner(by, deadline_after(program->stop_timeout));
		read_errors(errors, result);
	}
	GetExitCodeProcess(process, &code);
	result->code = code;
	return PROGRAM_EXITED;
}

static enum program_end run_in_job(const struct program *program, const struct launch *launch,
                                   struct program_result *result)
{
	HANDLE job = CreateJobObjectW(NULL, NULL);
	HANDLE errors = NULL;
	HANDLE its_end = NULL;
	PROCESS_INFORMATION child = { 0 };
	enum program_end end = PROGRAM_NOT_STARTED;
	DWORD error = job && CreatePipe(&errors, &its_end, NULL, 65536)
	                      ? start(launch, its_end, &child)
	                      : GetLastError();

	if (!error && !AssignProcessToJobObject(job, child.hProcess)) {
		error = GetLastError();
		TerminateProcess(child.hProcess, 1);
	}
	if (error) {
		result->why = windows_reason(error);
	} else {
		ResumeThread(child.hThread);
		end = watch(program, child.hProcess, errors, result);
		if (end != PROGRAM_EXITED)
			TerminateJobObject(job, 1);
	}

	HANDLE handles[] = { child.hThread, child.hProcess, its_end, errors, job };
	for (size_t i = 0; i < COUNT_OF(handles); i++)
		if (handles[i])
			CloseHandle(handles[i]);
	return end;
}

enum program_end program_run(const struct program *program, struct program_result *result)
{
	struct launch launch = { 0 };
	enum program_end end = PROGRAM_UNFIT;

	*result = (struct program_result){ 0 };
	if (!find_program(json_string_value(json_array_get(program->arguments, 0)), &launch,
	                  &result->why))
		return PROGRAM_NOT_STARTED;
	if (make_line(program, &launch, &result->why)) {
		make_environment(program, &launch);
		end = run_in_job(program, &launch, result);
	}
	buffer_free(&launch.environment);
	buffer_free(&launch.line);
	free(launch.path);
	return end;
}

bool program_check(const char *name, struct fault *why)
{
	struct launch launch = { 0 };
	bool found = find_program(name, &launch, why);
	bool fit = found && (launch.is_batch || ends_with(launch.path, ".exe") ||
	                     fault_set(why, "it is no .exe, .bat or .cmd file"));

	free(launch.path);
	return fit;
}

/* The service's own side: its dialogue with the service manager, and where its log goes. */
#include "base/file.h"
#include "base/log.h"
#include "base/log_file.h"
#include "base/path.h"
#include "base/service.h"
#include "base/text.h"
#include "base/thread.h"
#include "base/windows/system.h"

#include <stdatomic.h>

enum {
	LOG_FILE_BYTES = 10 << 20,
	WATCHDOG_SECONDS = 60,
	EVENT_ID = 1 /* see packaging/windows/events.mc */
};

static atomic_int silent_seconds;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
	bool (*work)(const void *context);
	const void *context;
	SERVICE_STATUS_HANDLE handle;
	SERVICE_STATUS status;
	struct log_file *log;
	char last_error[2048];
} host = { .status.dwServiceType = SERVICE_WIN32_OWN_PROCESS };

void service_report_event(const char *text)
{
	HANDLE source = RegisterEventSourceW(NULL, L"" SERVICE_NAME);
	wchar_t *wide = wide_from(text);
	const wchar_t *texts[] = { wide };

	if (source) {
		ReportEventW(source, EVENTLOG_ERROR_TYPE, 0, EVENT_ID, NULL, 1, 0, texts, NULL);
		DeregisterEventSource(source);
	}
	free(wide);
}

static void enter(DWORD state)
{
	bool pending = state == SERVICE_START_PENDING || state == SERVICE_STOP_PENDING;

	pthread_mutex_lock(&lock);
	host.status.dwCurrentState = state;
	host.status.dwCheckPoint = pending ? host.status.dwCheckPoint + 1 : 0;
	host.status.dwWaitHint = pending ? SERVICE_TIMEOUT : 0;
	/* A plain shutdown would leave only seconds for the parts in flight. */
	host.status.dwControlsAccepted =
		state == SERVICE_RUNNING
			? SERVICE_ACCEPT_STOP | SERVICE_ACCEPT_PRESHUTDOWN |
				  SERVICE_ACCEPT_SHUTDOWN | SERVICE_ACCEPT_PARAMCHANGE
			: 0;
	SetServiceStatus(host.handle, &host.status);
	pthread_mutex_unlock(&lock);
}

/*
 * Windows restarts only a service that has ended. Counting, unlike a clock, ignores a hibernation,
 * and the log is left alone because its disk may be what hangs.
 */
static void *run_watchdog(void *unused)
{
	while (++silent_seconds <= WATCHDOG_SECONDS)
		clock_sleep(SECOND);
	if (host.status.dwCurrentState != SERVICE_RUNNING)
		return unused;
	service_report_event("it has made no progress for a minute, and ends to be started again");
	TerminateProcess(GetCurrentProcess(), 1);
	return unused;
}

void process_report_ready(void)
{
	if (!host.handle)
		return;
	enter(SERVICE_RUNNING);
	pthread_detach(thread_start("watchdog", run_watchdog, NULL));
}

void process_report_alive(void)
{
	silent_seconds = 0;
}

static DWORD WINAPI on_control(DWORD control, DWORD kind, void *details, void *context)
{
	(void)kind;
	(void)details;
	(void)context;
	switch (control) {
	case SERVICE_CONTROL_STOP:
	case SERVICE_CONTROL_PRESHUTDOWN:
	case SERVICE_CONTROL_SHUTDOWN:
		enter(SERVICE_STOP_PENDING);
		process_ask(PROCESS_STOP);
		return NO_ERROR;
	case SERVICE_CONTROL_PARAMCHANGE:
		process_ask(PROCESS_RELOAD);
		return NO_ERROR;
	case SERVICE_CONTROL_INTERROGATE:
		return NO_ERROR;
	default:
		return ERROR_CALL_NOT_IMPLEMENTED;
	}
}

static void take_line(enum log_level level, const char *line)
{
	if (host.log)
		log_file_add(host.log, line);
	if (level == LOG_ERROR) {
		pthread_mutex_lock(&lock);
		TEXT_COPY(host.last_error, line);
		pthread_mutex_unlock(&lock);
	}
}

/* Messages matter more than their log, so it goes on without one. */
static void open_log(void)
{
	struct fault why;

	if (folder_create(SERVICE_LOG_FOLDER, &why))
		host.log = log_file_open(SERVICE_LOG, LOG_FILE_BYTES, &why);
	if (!host.log)
		service_report_event(why.text);
	log_divert(take_line);
}

static void WINAPI serve(DWORD count, wchar_t **words)
{
	(void)count;
	(void)words;
	host.handle = RegisterServiceCtrlHandlerExW(L"" SERVICE_NAME, on_control, NULL);
	enter(SERVICE_START_PENDING);
	open_log();
	if (!host.work(host.context)) {
		service_report_event(host.last_error);
		host.status.dwWin32ExitCode = ERROR_SERVICE_SPECIFIC_ERROR;
		host.status.dwServiceSpecificExitCode = 1;
	}
	enter(SERVICE_STOPPED);
}

bool service_host(bool (*work)(const void *context), const void *context, struct fault *why)
{
	static const SERVICE_TABLE_ENTRYW services[] = { { L"" SERVICE_NAME, serve }, { 0 } };

	host.work = work;
	host.context = context;
	return StartServiceCtrlDispatcherW(services) ||
	       windows_failed(why, "reach", "the service manager");
}

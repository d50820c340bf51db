/* Registering, starting and stopping the service from outside. */
#include "base/service.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/windows/system.h"

#define NAME L"" SERVICE_NAME
#define ACCOUNT L"NT SERVICE\\" SERVICE_NAME /* a virtual account: no password, and few rights */
#define EVENT_SOURCE L"SYSTEM\\CurrentControlSet\\Services\\EventLog\\Application\\" SERVICE_NAME

static bool refused(struct fault *why, const char *action)
{
	if (GetLastError() == ERROR_ACCESS_DENIED)
		return fault_set(why,
		                 "only an administrator may %s the service; open the terminal with "
		                 "'Run as administrator'",
		                 action);
	if (GetLastError() == ERROR_SERVICE_DOES_NOT_EXIST)
		return fault_set(why,
		                 "the service is not installed; run 'smsbridge service install'");
	return windows_failed(why, action, "the service");
}

/* Runs `act` on the service, having created it if there is a `command` for it to run. */
static bool with_service(const char *action, DWORD rights, const wchar_t *command,
                         bool (*act)(SC_HANDLE service, struct fault *why), struct fault *why)
{
	SC_HANDLE manager = OpenSCManagerW(
		NULL, NULL, command ? SC_MANAGER_CREATE_SERVICE : SC_MANAGER_CONNECT);

	if (!manager)
		return refused(why, action);

	SC_HANDLE service = OpenServiceW(manager, NAME, rights);
	bool found = service && (!command ||
	                         ChangeServiceConfigW(service, SERVICE_NO_CHANGE, SERVICE_NO_CHANGE,
	                                              SERVICE_NO_CHANGE, command, NULL, NULL, NULL,
	                                              NULL, NULL, NULL));

	if (!service && command && GetLastError() == ERROR_SERVICE_DOES_NOT_EXIST) {
		service = CreateServiceW(manager, NAME, NAME, rights, SERVICE_WIN32_OWN_PROCESS,
		                         SERVICE_AUTO_START, SERVICE_ERROR_NORMAL, command, NULL,
		                         NULL, NULL, ACCOUNT, NULL);
		found = service != NULL;
	}

	bool done = found ? act(service, why) : refused(why, action);
	if (service)
		CloseServiceHandle(service);
	CloseServiceHandle(manager);
	return done;
}

static bool configure(SC_HANDLE service, struct fault *why)
{
	/* The last one repeats for ever. */
	static SC_ACTION restarts[] = { { SC_ACTION_RESTART, 2 * SECOND },
		                        { SC_ACTION_RESTART, 10 * SECOND },
		                        { SC_ACTION_RESTART, MINUTE } };
	const struct {
		DWORD kind;
		void *value;
	} settings[] = {
		{ SERVICE_CONFIG_DESCRIPTION,
		  &(SERVICE_DESCRIPTIONW){ L"Sends the rows of an outbox table as SMS." } },
		{ SERVICE_CONFIG_FAILURE_ACTIONS,
		  &(SERVICE_FAILURE_ACTIONSW){ .dwResetPeriod = HOUR / SECOND,
		                               .cActions = COUNT_OF(restarts),
		                               .lpsaActions = restarts } },
		{ SERVICE_CONFIG_FAILURE_ACTIONS_FLAG, &(SERVICE_FAILURE_ACTIONS_FLAG){ TRUE } },
		{ SERVICE_CONFIG_PRESHUTDOWN_INFO, &(SERVICE_PRESHUTDOWN_INFO){ SERVICE_TIMEOUT } },
		/* Keeps its access to its files if someone gives it another account. */
		{ SERVICE_CONFIG_SERVICE_SID_INFO,
		  &(SERVICE_SID_INFO){ SERVICE_SID_TYPE_UNRESTRICTED } },
		/* Drops the account's other privileges, among them impersonation. */
		{ SERVICE_CONFIG_REQUIRED_PRIVILEGES_INFO,
		  &(SERVICE_REQUIRED_PRIVILEGES_INFOW){ L"SeChangeNotifyPrivilege\0" } },
	};

	for (size_t i = 0; i < COUNT_OF(settings); i++)
		if (!ChangeServiceConfig2W(service, settings[i].kind, settings[i].value) &&
		    GetLastError() != ERROR_INVALID_LEVEL) /* Wine lacks some kinds */
			return refused(why, "configure");
	return true;
}

/* The Event Viewer takes the wording of events from the program. */
static bool register_events(const wchar_t *program, struct fault *why)
{
	SetLastError((DWORD)RegSetKeyValueW(HKEY_LOCAL_MACHINE, EVENT_SOURCE, L"EventMessageFile",
	                                    REG_EXPAND_SZ, program,
	                                    (DWORD)((wcslen(program) + 1) * sizeof *program)));
	return GetLastError() == ERROR_SUCCESS || refused(why, "install");
}

static wchar_t *command_line(const wchar_t *program, const char *config_path)
{
	char *name = text_from_wide(program);
	char *config = path_from(NULL, config_path);
	char *line = text_format("\"%s\" service run --config \"%s\"", name, config);
	wchar_t *wide = wide_from(line);

	free(line);
	free(config);
	free(name);
	return wide;
}

bool service_install(const char *config_path, struct fault *why)
{
	static wchar_t program[LONGEST_PATH];

	GetModuleFileNameW(NULL, program, COUNT_OF(program));
	wchar_t *command = command_line(program, config_path);
	bool installed = register_events(program, why) && folder_create(USUAL_FOLDER, why) &&
	                 folder_make_private(USUAL_FOLDER, why) &&
	                 with_service("install", SERVICE_ALL_ACCESS, command, configure, why);

	free(command);
	return installed;
}

/* Waits while it is starting or stopping. 0 if it cannot be asked. */
static DWORD settled_state(SC_HANDLE service)
{
	struct deadline by = deadline_after(SERVICE_TIMEOUT);
	SERVICE_STATUS status;

	while (QueryServiceStatus(service, &status)) {
		if ((status.dwCurrentState != SERVICE_START_PENDING &&
		     status.dwCurrentState != SERVICE_STOP_PENDING) ||
		    deadline_passed(by))
			return status.dwCurrentState;
		clock_sleep(100);
	}
	return 0;
}

static bool start(SC_HANDLE service, struct fault *why)
{
	if (settled_state(service) == SERVICE_STOPPED && !StartServiceW(service, 0, NULL) &&
	    GetLastError() != ERROR_SERVICE_ALREADY_RUNNING)
		return windows_failed(why, "start", "the service");
	return settled_state(service) == SERVICE_RUNNING ||
	       fault_set(why, "the service did not start; the reason is in %s and in the Event Log",
	                 SERVICE_LOG);
}

static bool stop(SC_HANDLE service, struct fault *why)
{
	SERVICE_STATUS status;

	if (settled_state(service) == SERVICE_RUNNING &&
	    !ControlService(service, SERVICE_CONTROL_STOP, &status) &&
	    GetLastError() != ERROR_SERVICE_NOT_ACTIVE)
		return refused(why, "stop");
	return settled_state(service) == SERVICE_STOPPED ||
	       fault_set(why, "the service has not stopped yet; see %s", SERVICE_LOG);
}

static bool uninstall(SC_HANDLE service, struct fault *why)
{
	if (!stop(service, why))
		return false;
	RegDeleteKeyW(HKEY_LOCAL_MACHINE, EVENT_SOURCE);
	return DeleteService(service) || refused(why, "uninstall");
}

bool service_start(struct fault *why)
{
	return with_service("start", SERVICE_START | SERVICE_QUERY_STATUS, NULL, start, why);
}

bool service_stop(struct fault *why)
{
	return with_service("stop", SERVICE_STOP | SERVICE_QUERY_STATUS, NULL, stop, why);
}

bool service_uninstall(struct fault *why)
{
	return with_service("uninstall", DELETE | SERVICE_STOP | SERVICE_QUERY_STATUS, NULL,
	                    uninstall, why);
}

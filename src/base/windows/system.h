/* What the Windows files share. Text is UTF-8, and UTF-16 only in calls to Windows. */
#pragma once

#include "base/fault.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/wait.h"

#include <winsock2.h>

#include <windows.h>

#define SERVICE_NAME "smsbridge"
#define SERVICE_LOG_FOLDER USUAL_FOLDER "\\logs"
#define SERVICE_LOG SERVICE_LOG_FOLDER "\\smsbridge.log"
#define SERVICE_TIMEOUT (2 * MINUTE) /* for starting and for stopping */

enum {
	LONGEST_PATH = 32768
};

/* New strings; release with free(). wide_path also makes the path absolute. */
NEVER_NULL wchar_t *wide_from(const char *text);
NEVER_NULL wchar_t *wide_path(const char *path);
NEVER_NULL char *text_from_wide(const wchar_t *wide);

struct fault windows_reason(DWORD error);
/* Says "cannot ACTION OBJECT: " and the reason for GetLastError. Always false. */
bool windows_failed(struct fault *why, const char *action, const char *object);

/* CreateFile, leaving the file open to others. NO_HANDLE on failure, with GetLastError set. */
io_handle windows_open(const char *path, DWORD rights, SECURITY_ATTRIBUTES *access,
                       DWORD disposition);

/* Aborts if there is none to be had. */
HANDLE event_new(bool stays_set);
/* Like wait_for: WAIT_READ means that `event`, which may be NULL, is set. */
unsigned wait_for_event(HANDLE event, struct waker *waker, struct deadline until);

/* Hands a request to process_wait, from any thread. */
void process_ask(enum process_request request);

/* Lets in only the system, administrators, this user and the service. Never released. */
SECURITY_ATTRIBUTES *private_access(bool for_folder);
/* Closes an existing folder likewise. Refuses one that belongs to another user. */
MUST_USE bool folder_make_private(const char *path, struct fault *why);

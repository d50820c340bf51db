/* Files and folders. Paths are UTF-8. What is created here is closed to other users. */
#pragma once

#include "base/buffer.h"
#include "base/fault.h"
#include "base/wait.h"

#include <stdio.h>

bool file_exists(const char *path);

/* fopen, errno included. A file that it creates is not closed to others. */
FILE *file_stream(const char *path, const char *mode);
/* A stamp of when the file was created, which a copy does not share. 0 if there is none. */
int64_t file_birth(const char *path);

/* Adds the whole file to `content`; fails if it passes the buffer's ceiling. */
MUST_USE bool file_read(const char *path, struct buffer *content, struct fault *why);

/* Replaces the file in one step, durably. */
MUST_USE bool file_replace(const char *path, const void *bytes, size_t length, struct fault *why);
MUST_USE bool file_rename(const char *from, const char *to, struct fault *why);
void file_remove(const char *path);
/* Lets the group of its folder read it, if that folder hands its group on (the service's does). */
void file_share_with_folder(const char *path);

/* Opens a file for file_overwrite, creating it if need be. Release with io_close. */
io_handle file_open(const char *path, struct fault *why);
/* Writes at the start of the file and does not sync. */
bool file_overwrite(io_handle file, const void *bytes, size_t length);
/* False if another process has the lock. It lasts until the file is closed. */
MUST_USE bool file_lock(io_handle file);

/* Creates the folder and its parents, unless it exists. */
MUST_USE bool folder_create(const char *path, struct fault *why);

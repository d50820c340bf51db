/* The base layer's calls to the operating system: files, waits and sockets. */
#include "base/file.h"
#include "base/file_rewrite.h"
#include "base/net.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "base/thread.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

#ifndef _WIN32
#include <grp.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

static char *folder;

static int make_folder(void **state)
{
	(void)state;
	process_init();
	folder = folder_create_scratch(&(struct fault){ 0 });
	return folder ? 0 : -1;
}

static int remove_folder(void **state)
{
	(void)state;
	folder_remove(folder);
	bool removed = path_is_absent(folder);

	free(folder);
	return removed ? 0 : -1;
}

/* Windows has no modes; test_windows.c reads its access lists. */
static void expect_mode(const char *path, unsigned mode)
{
	struct stat facts;

	assert_int_equal(stat(path, &facts), 0);
#ifdef _WIN32
	(void)mode;
#else
	assert_int_equal(facts.st_mode & 0777, mode);
#endif
}

static void a_file_is_replaced_whole_and_private(void **state)
{
	char *path = text_format("%s/identity", folder);
	struct buffer content = { .ceiling = 4 };
	struct fault why;

	(void)state;
	assert_false(file_read(path, &content, &why));
	assert_non_null(strstr(why.text, path));

	assert_true(file_replace(path, "longer", 6, &why));
	assert_false(file_read(path, &content, &why));
	assert_non_null(strstr(why.text, "too large"));

	buffer_clear(&content);
	assert_true(file_replace(path, "new", 3, &why));
	assert_true(file_read(path, &content, &why));
	assert_string_equal(buffer_text(&content), "new");
	expect_mode(path, 0600);

	file_remove(path);
	assert_false(file_exists(path));
	buffer_free(&content);
	free(path);
}

static void a_rewritten_file_keeps_its_mode(void **state)
{
	char *path = path_from(folder, "settings");
	char *copy = path_from(folder, "settings.old");
	struct buffer content = { 0 };
	struct fault why;

	(void)state;
	assert_false(file_rewrite(path, "new", 3, &why));
	assert_non_null(strstr(why.text, "cannot find"));
	assert_true(file_replace(path, "first", 5, &why));
	assert_int_equal(chmod(path, 0640), 0);
	assert_true(file_write_beside(path, ".old", "old", 3, &why));
	assert_true(file_rewrite(path, "new", 3, &why));
	assert_true(file_read(copy, &content, &why) && file_read(path, &content, &why));
	assert_string_equal(buffer_text(&content), "oldnew");
	expect_mode(path, 0640);
	expect_mode(copy, 0640);
	buffer_free(&content);
	free(copy);
	free(path);
}

static void a_folder_comes_with_its_parents(void **state)
{
	char *parent = text_format("%s/var", folder);
	char *path = text_format("%s/state/", parent);
	struct fault why;

	(void)state;
	assert_true(folder_create(path, &why));
	assert_true(folder_create(path, &why));
	path[strlen(path) - 1] = '\0';
	expect_mode(path, 0700);
	free(path);
	free(parent);
}

static void a_lock_has_one_holder_until_it_is_closed(void **state)
{
	char *path = text_format("%s/lock", folder);
	struct fault why;
	io_handle first = file_open(path, &why);
	io_handle second = file_open(path, &why);

	(void)state;
	assert_true(file_lock(first));
	assert_false(file_lock(second));
	io_close(first);
	assert_true(file_lock(second));
	io_close(second);
	file_remove(path);
	free(path);
}

static void *wake(void *waker)
{
	waker_wake(waker);
	return NULL;
}

static void a_wake_ends_one_wait(void **state)
{
	struct waker *waker = waker_new();

	(void)state;
	waker_wake(waker);
	waker_wake(waker);
	assert_int_equal(wait_for(NO_HANDLE, 0, waker, deadline_after(0)), WAIT_WOKEN);

	struct deadline soon = deadline_after(20);
	assert_int_equal(wait_for(NO_HANDLE, 0, waker, soon), WAIT_NOTHING);
	assert_true(deadline_passed(soon));

	pthread_t thread = thread_start("wake", wake, waker);
	assert_int_equal(wait_for(NO_HANDLE, 0, waker, deadline_after(MINUTE)), WAIT_WOKEN);
	pthread_join(thread, NULL);
	waker_free(waker);
}

static void addresses_are_read_or_refused(void **state)
{
	static const char *const wrong[] = { "",         ":80",   "db",   "db:",    "db:x",
		                             "db:65536", "db:-1", "[::1", "[::1]x", "::1" };
	struct net_address address;
	struct fault why;

	(void)state;
	assert_true(net_parse_address("[::1]:8160", -1, &address, &why));
	assert_string_equal(address.host, "::1");
	assert_int_equal(address.port, 8160);
	assert_true(net_parse_address("db", 5432, &address, &why));
	assert_string_equal(address.host, "db");
	assert_int_equal(address.port, 5432);
	for (size_t i = 0; i < COUNT_OF(wrong); i++)
		assert_false(net_parse_address(wrong[i], -1, &address, &why));
}

static void a_link_carries_bytes_and_every_wait_on_it_ends(void **state)
{
	enum {
		MORE_THAN_SOCKETS_HOLD = 64 << 20
	};
	struct net_address address = { .host = "127.0.0.1" };
	struct deadline by = deadline_after(MINUTE);
	struct fault why;
	char *bytes = memory_new(MORE_THAN_SOCKETS_HOLD, 1);
	size_t length = 1;

	(void)state;
	io_handle listener = net_listen(&address, &why);
	assert_true(net_accept(listener) == NO_HANDLE);
	io_handle client = net_connect(&address, by, &why);
	assert_int_equal(wait_for(listener, WAIT_READ, NULL, by), WAIT_READ);
	io_handle server = net_accept(listener);

	assert_true(io_read(server, bytes, 8, &length, &why));
	assert_int_equal(length, 0);
	assert_true(io_write(client, "AT", 2, by, &why));
	assert_int_equal(wait_for(server, WAIT_READ, NULL, by), WAIT_READ);
	assert_true(io_read(server, bytes, 8, &length, &why));
	assert_string_equal(bytes, "AT");

	assert_false(io_write(client, bytes, MORE_THAN_SOCKETS_HOLD, deadline_after(20), &why));
	io_close(server);
	assert_int_equal(wait_for(client, WAIT_READ, NULL, by), WAIT_READ);
	assert_false(io_read(client, bytes, 8, &length, &why));
	io_close(client);
	io_close(listener);
	free(bytes);
}

#ifndef _WIN32
static void acting_as_a_folders_owner_leaves_none_of_roots_groups(void **state)
{
	enum {
		OWNER = 54321
	};
	char *path = path_from(folder, "owned");
	struct fault why;
	int status = -1;

	(void)state;
	assert_true(folder_create(path, &why));

	bool as_root = geteuid() == 0 && chown(path, OWNER, OWNER) == 0;
	if (as_root && fork() == 0)
		_exit(setgroups(1, &(gid_t){ 0 }) != 0 || !process_act_as_owner(path, &why) ||
		      geteuid() != OWNER || group_member(0));
	free(path);
	if (!as_root)
		skip();
	wait(&status);
	assert_int_equal(status, 0);
}
#endif

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_is_replaced_whole_and_private),
		cmocka_unit_test(a_rewritten_file_keeps_its_mode),
		cmocka_unit_test(a_folder_comes_with_its_parents),
		cmocka_unit_test(a_lock_has_one_holder_until_it_is_closed),
		cmocka_unit_test(a_wake_ends_one_wait),
		cmocka_unit_test(addresses_are_read_or_refused),
		cmocka_unit_test(a_link_carries_bytes_and_every_wait_on_it_ends),
#ifndef _WIN32
		cmocka_unit_test(acting_as_a_folders_owner_leaves_none_of_roots_groups),
#endif
	};

	return cmocka_run_group_tests(tests, make_folder, remove_folder);
}

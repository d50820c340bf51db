/* Which devices a request may name. Nothing here opens one. */
#include "base/file.h"
#include "http/settings/addresses.h"
#include "port/port.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void a_device_that_is_no_serial_port_is_refused(void **state)
{
	static const char *const devices[] = { "/dev/null",  "/dev/tty",      "/dev/ptmx",
		                               "/dev/stdin", "/dev/mem",      "/dev/shm",
		                               "/dev/ttyS*", "/dev/ttyUSB99", "serial:/dev/null" };
	struct fault why;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(devices); i++)
		assert_false(address_allow_device(devices[i], &why));
}

static void each_serial_port_of_the_system_is_allowed(void **state)
{
	struct port_list ports = { 0 };
	struct fault why;

	(void)state;
	port_list_system(&ports, "");
	if (!ports.count)
		skip();
	for (size_t i = 0; i < ports.count; i++)
		assert_int_equal(address_allow_device(ports.entries[i].device, &why),
		                 file_exists(ports.entries[i].device));
	port_list_free(&ports);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_device_that_is_no_serial_port_is_refused),
		cmocka_unit_test(each_serial_port_of_the_system_is_allowed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

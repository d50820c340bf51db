/*
 * Listing ports from sysfs. libserialport's list would open the machine's own UARTs, and lacks the
 * USB interface number, which tells a modem's AT port from its other ones.
 */
#include "base/text.h"
#include "port/device.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* 0 if there is no such file. A device that is plugged in again gets a new node. */
static uint64_t stamp_of(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return 0;

	uint64_t facts[] = { status.st_dev, status.st_ino, (uint64_t)status.st_ctim.tv_sec,
		             (uint64_t)status.st_ctim.tv_nsec };
	return text_hash(facts, sizeof facts);
}

static glob_t expand(const char *root, const char *pattern)
{
	char *whole = text_format("%s%s", root, pattern);
	glob_t found = { 0 };

	glob(whole, 0, NULL, &found);
	free(whole);
	return found;
}

/* -1 if there is no such attribute. */
static long read_hex(const char *folder, const char *attribute)
{
	char *path = text_format("%s/%s", folder, attribute);
	FILE *file = fopen(path, "re");
	char text[16];
	long value = file && fgets(text, sizeof text, file) ? strtol(text, NULL, 16) : -1;

	if (file)
		fclose(file);
	free(path);
	return value;
}

/* A ttyACM's device is the USB interface; a ttyUSB's is one level below it. */
static void read_usb_ids(const char *folder, struct port_entry *entry)
{
	static const char *const interfaces[] = { "device", "device/.." };

	for (size_t i = 0; i < COUNT_OF(interfaces) && !entry->usb_vendor; i++) {
		char *interface = text_format("%s/%s", folder, interfaces[i]);

		entry->usb_interface = (int)read_hex(interface, "bInterfaceNumber");
		entry->usb_vendor = (uint16_t)greatest(read_hex(interface, "../idVendor"), 0);
		entry->usb_product = (uint16_t)greatest(read_hex(interface, "../idProduct"), 0);
		free(interface);
	}
}

static void add_class(struct port_list *list, const char *root, const char *pattern, bool is_modem)
{
	glob_t found = expand(root, pattern);

	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *folder = found.gl_pathv[i];
		struct port_entry entry = { .is_modem = is_modem };

		*strrchr(folder, '/') = '\0';
		if (!is_modem && read_hex(folder, "type") == 0)
			continue; /* a name kept for a UART that is not fitted */
		snprintf(entry.device, sizeof entry.device, "%s/dev/%s", root, basename(folder));
		entry.stamp = stamp_of(entry.device);
		read_usb_ids(folder, &entry);
		port_list_add(list, &entry);
	}
	globfree(&found);
}

void port_list_system(struct port_list *list, const char *root)
{
	add_class(list, root, "/sys/class/tty/*/device", false);
	add_class(list, root, "/sys/class/wwan/wwan*at*/device", true);

	/* Not by-id: many modems share one serial number. */
	glob_t links = expand(root, "/dev/serial/by-path/*");
	for (size_t i = 0; i < links.gl_pathc; i++) {
		struct port_entry *entry = port_list_find(list, stamp_of(links.gl_pathv[i]));

		if (entry)
			TEXT_COPY(entry->device, links.gl_pathv[i]);
	}
	globfree(&links);
}

void device_list_matching(struct port_list *list, const char *pattern, const char *path)
{
	struct port_entry entry = { .usb_interface = -1 };
	glob_t found = expand("", path);

	for (size_t i = 0; i < found.gl_pathc; i++) {
		snprintf(entry.device, sizeof entry.device, "%.*s%s", (int)(path - pattern),
		         pattern, found.gl_pathv[i]);
		entry.stamp = stamp_of(found.gl_pathv[i]);
		port_list_add(list, &entry);
	}
	globfree(&found);
}

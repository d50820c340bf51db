#include "modem/finder.h"

#include "base/text.h"
#include "base/thread.h"
#include "modem/identity.h"

enum {
	MAX_KNOWN = 2048,
	MAX_AT_ONCE = 64
};

#define SEARCH_PATIENCE ((msec)700)
#define ASKING_TIMEOUT (2 * SECOND)

/* What was last seen on a port, at one speed. */
struct known {
	uint64_t stamp;
	int baud;
	char imei[20];
	bool held;
	msec fresh_until; /* NEVER while a search is looking at it */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct known known[MAX_KNOWN];
static size_t known_count;

void finder_list_modem_ports(struct port_list *list, const char *root)
{
	size_t kept = list->count;
	size_t first = kept;

	port_list_system(list, root);
	for (size_t i = first; i < list->count; i++) {
		const struct port_entry *port = &list->entries[i];

		if (port->is_modem || profile_knows_usb_port(port->usb_vendor, port->usb_product,
		                                             port->usb_interface))
			list->entries[kept++] = *port;
	}
	list->count = kept;
}

struct look {
	struct sighting *sighting;
	msec patience;
	pthread_t thread;
};

static void *look_at(void *argument)
{
	const struct look *look = argument;
	struct sighting *sighting = look->sighting;
	struct channel_info *info = &sighting->info;
	struct at *at = memory_new(1, sizeof *at);

	*info = (struct channel_info){ .state = CHANNEL_ABSENT };
	at_init(at, sighting->port.device, ASKING_TIMEOUT, (struct at_listener){ 0 });
	at->limit = deadline_after(look->patience + 2 * ASKING_TIMEOUT);
	if (at_open(at, sighting->port.device, &sighting->settings, &info->reason)) {
		info->state =
			at_synchronise(at, look->patience) ? CHANNEL_STARTING : CHANNEL_SILENT;
		identity_ask_imei(at, info);
		identity_ask_make(at, NULL, info);
	}
	if (info->state == CHANNEL_SILENT)
		fault_format(&info->reason, "no answer to AT");
	at_free(at);
	free(at);
	return NULL;
}

void finder_look(struct sighting *sightings, size_t count, msec patience)
{
	struct look looks[MAX_AT_ONCE];

	for (size_t done = 0; done < count; done += MAX_AT_ONCE) {
		size_t batch = (size_t)least((int64_t)(count - done), MAX_AT_ONCE);

		for (size_t i = 0; i < batch; i++) {
			looks[i] = (struct look){ .sighting = &sightings[done + i],
				                  .patience = patience };
			looks[i].thread = thread_start("look", look_at, &looks[i]);
		}
		for (size_t i = 0; i < batch; i++)
			pthread_join(looks[i].thread, NULL);
	}
}

/* With the lock held. A new port takes the place of the stalest when there is no room. */
static struct known *known_of(const struct port_entry *port, int baud)
{
	struct known *stalest = &known[0];

	for (size_t i = 0; i < known_count; i++) {
		if (known[i].stamp == port->stamp && known[i].baud == baud)
			return &known[i];
		if (known[i].fresh_until < stalest->fresh_until)
			stalest = &known[i];
	}
	if (known_count < MAX_KNOWN)
		stalest = &known[known_count++];
	*stalest = (struct known){ .stamp = port->stamp, .baud = baud };
	return stalest;
}

/* Takes the ports on which nobody has looked lately, or is looking now. */
static size_t claim_stale(const struct port_list *ports, const struct port_settings *settings,
                          struct sighting sightings[static MAX_AT_ONCE])
{
	size_t count = 0;

	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < ports->count && count < MAX_AT_ONCE; i++) {
		struct known *seen = known_of(&ports->entries[i], settings->baud);

		if (seen->fresh_until > clock_now())
			continue;
		seen->fresh_until = NEVER;
		sightings[count++] = (struct sighting){ ports->entries[i], *settings, { 0 } };
	}
	pthread_mutex_unlock(&lock);
	return count;
}

static msec freshness_of(const struct channel_info *info)
{
	if (info->imei[0])
		return NEVER;
	return info->state == CHANNEL_ABSENT ? 2 * SECOND : SECOND / 2;
}

static void record(const struct sighting *sightings, size_t count, msec shelf_life)
{
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < count; i++) {
		const struct channel_info *info = &sightings[i].info;
		struct known *seen = known_of(&sightings[i].port, sightings[i].settings.baud);

		seen->held = info->state == CHANNEL_ABSENT;
		if (!seen->held)
			TEXT_COPY(seen->imei, info->imei);
		seen->fresh_until = clock_now() + least(shelf_life, freshness_of(info));
	}
	pthread_mutex_unlock(&lock);
}

static bool pick(const struct port_list *ports, const struct modem_config *config,
                 char device[static PORT_PATH_SIZE], struct fault *why)
{
	const struct port_entry *found = NULL;
	size_t held = 0;

	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < ports->count && !found; i++) {
		const struct known *seen = known_of(&ports->entries[i], config->baud);

		if (seen->fresh_until != NEVER && identity_same_imei(seen->imei, config->imei))
			found = &ports->entries[i];
		held += seen->held;
	}
	pthread_mutex_unlock(&lock);
	if (found)
		text_copy(device, PORT_PATH_SIZE, found->device);
	else
		fault_format(why, "no port has the modem with IMEI %s; is it plugged in?%s",
		             config->imei,
		             held ? " Some ports cannot be opened: `smsbridge scan` says why" : "");
	return found != NULL;
}

bool finder_find(const struct modem_config *config, const struct port_settings *settings,
                 char device[static PORT_PATH_SIZE], struct fault *why)
{
	struct port_list ports = { 0 };

	for (size_t i = 0; i < config->search.count; i++)
		port_list_matching(&ports, config->search.items[i]);
	finder_list_modem_ports(&ports, "");

	bool found = pick(&ports, config, device, why);
	if (!found) {
		struct sighting *sightings = memory_new(MAX_AT_ONCE, sizeof *sightings);
		size_t count = claim_stale(&ports, settings, sightings);

		finder_look(sightings, count, SEARCH_PATIENCE);
		record(sightings, count, config->check_interval);
		free(sightings);
		found = pick(&ports, config, device, why);
	}
	port_list_free(&ports);
	return found;
}

void finder_forget(const char *imei)
{
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < known_count; i++)
		if (known[i].fresh_until != NEVER && identity_same_imei(known[i].imei, imei))
			known[i] = (struct known){ .stamp = known[i].stamp, .baud = known[i].baud };
	pthread_mutex_unlock(&lock);
}

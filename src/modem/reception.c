/* Whether messages can come in, and if not, why. No I/O. */
#include "modem/storage.h"

enum {
	SWEEPS_TO_CONFIRM = 2 /* sweeps in a row, since counts lag and deletions can be cut short */
};

static int undeleted(const struct store *store)
{
	return store->repeats >= SWEEPS_TO_CONFIRM ? store->contents.saved : 0;
}

static int unreadable(const struct store *store)
{
	return store->rescan.failures >= SWEEPS_TO_CONFIRM ? store->hidden : 0;
}

bool store_is_full(const struct store *store)
{
	int staying = store->contents.outgoing + undeleted(store) + unreadable(store);

	return store->capacity > 0 && staying >= store->capacity &&
	       (store->used == STORE_UNKNOWN || store->used >= store->capacity);
}

int storage_hidden(const struct storage *storage)
{
	int hidden = 0;

	for (int i = 0; i < STORE_COUNT; i++)
		hidden += storage->stores[i].hidden;
	return hidden;
}

static bool has_no_room(const struct store *store)
{
	return store_is_full(store) || store->capacity == 0;
}

static bool nothing_can_arrive(const struct storage *storage)
{
	if (storage->arrival != STORE_UNKNOWN)
		return has_no_room(&storage->stores[storage->arrival]);
	return has_no_room(&storage->stores[STORE_SM]) && has_no_room(&storage->stores[STORE_ME]);
}

/* Gives the cause, or NULL if nothing is wrong with the store. */
static const char *explain(const struct storage *storage, int index, struct fault *why)
{
	const struct store *store = &storage->stores[index];
	const char *name = store_names[index];
	const char *modem = storage->config->name;

	if (unreadable(store)) {
		fault_format(why,
		             "store %s holds %d message(s) that the modem does not hand over; read "
		             "them in a phone, or delete them with `smsbridge free-store %s "
		             "--unreadable`",
		             name, store->hidden, modem);
		return "store_unreadable";
	}
	if (undeleted(store)) {
		fault_format(why,
		             "the modem does not delete what was read from store %s, which %s; "
		             "reset the modem, or try another SIM",
		             name, store_is_full(store) ? "is full" : "will fill up");
		return "store_undeletable";
	}
	if (!store_is_full(store))
		return NULL;
	fault_format(why,
	             "all %d slots of store %s hold sent messages or drafts; delete them "
	             "with `smsbridge free-store %s`",
	             store->capacity, name, modem);
	return "store_full";
}

static const char *explain_missed(const struct storage *storage, struct fault *why)
{
	if (storage->missed == MISSED_CDMA) {
		fault_format(why, "its network delivers messages in the CDMA (3GPP2) format, which "
		                  "is not supported; use a SIM of another network");
		return "cdma";
	}
	fault_format(why, "it announces messages but does not store them; try another SIM, "
	                  "or have them passed on directly with `cnmi = 2,2,0,1,0`");
	return "not_stored";
}

static const char *explain_failure(const struct storage *storage, struct fault *why)
{
	int arrival = storage->arrival == STORE_UNKNOWN ? storage->primary : storage->arrival;

	if (storage->missed != MISSED_NOTHING)
		return explain_missed(storage, why);
	if (!nothing_can_arrive(storage) || storage->routes_messages ||
	    storage_will_switch_primary(storage))
		return unreadable(&storage->stores[arrival]) ? explain(storage, arrival, why)
		                                             : NULL;

	const char *cause = explain(storage, arrival, why);
	if (cause)
		return cause;
	fault_format(why, "neither the SIM nor the modem has a slot for messages; "
	                  "have them passed on directly with `cnmi = 2,2,0,1,0`");
	return "no_store";
}

enum reception_state reception_judge(const struct storage *storage, const char **cause,
                                     struct fault *why)
{
	why->text[0] = '\0';
	*cause = NULL;
	if (!storage->config->receive)
		return RECEPTION_WORKS;
	*cause = explain_failure(storage, why);
	if (*cause)
		return RECEPTION_FAILS;
	for (int i = 0; i < STORE_COUNT && !*cause; i++)
		*cause = explain(storage, i, why);
	return *cause ? RECEPTION_AT_RISK : RECEPTION_WORKS;
}

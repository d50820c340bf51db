#include "store/outbox_keys.h"

void key_list_add(struct key_list *list, const struct row_key *key)
{
	list->values[list->count++] = db_text(key->text);
}

struct key_list key_list_of(const struct row_key *keys, size_t count)
{
	struct key_list list = { .count = 0 };

	for (size_t i = 0; i < count; i++)
		key_list_add(&list, &keys[i]);
	return list;
}

bool keys_run(const struct outbox *outbox, const struct key_list *keys, struct sql_call call)
{
	call.list = keys->values;
	call.list_length = keys->count;
	return !keys->count || sql_run(outbox->session, &call);
}

void row_claim_read(const struct db_value *cells, struct row_claim *claim)
{
	row_key_read(&claim->key, &cells[COLUMN_KEY]);
	db_to_text(&cells[COLUMN_TOKEN], claim->token, sizeof claim->token);
}

void keys_find(void *context, const struct db_value *cells)
{
	struct found_keys *found = context;

	if (found->list.count == OUTBOX_BATCH)
		return;
	row_key_read(&found->keys[found->list.count], &cells[COLUMN_KEY]);
	key_list_add(&found->list, &found->keys[found->list.count]);
}

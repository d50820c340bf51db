#include "store/dlr.h"

#include "base/json.h"
#include "database/sql.h"

static void read_request(void *by_key, const struct db_value *cells)
{
	struct row_key key;

	row_key_read(&key, cells);
	json_object_set_new(by_key, key.text,
	                    json_pack("{sI so}", "mask", (json_int_t)db_to_number(&cells[1]), "url",
	                              json_content(cells[2].bytes, cells[2].length)));
}

bool dlr_read(struct session *session, const struct row_key *keys, size_t count, json_t *by_key)
{
	struct db_value list[SQL_MAX_LIST];

	for (size_t i = 0; i < count; i++)
		list[i] = db_text(keys[i].text);
	return sql_run(session, &(struct sql_call){
					"SELECT id, dlr_mask, dlr_url FROM {own}outbox WHERE id IN "
					"({list}) AND dlr_mask > 0 AND {bytes dlr_url} > 0",
					.list = list, .list_length = count, .on_row = read_request,
					.context = by_key });
}

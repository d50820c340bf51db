/* The reports that a caller of Kannel's URL asked for. Only our own table has those columns. */
#pragma once

#include "database/database.h"
#include "store/row.h"

/*
 * Sets { "url", "mask" } in the object `by_key`, for those of up to SQL_MAX_LIST rows that have a
 * dlr_url.
 */
MUST_USE bool dlr_read(struct session *session, const struct row_key *keys, size_t count,
                       json_t *by_key);

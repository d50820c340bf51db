#include "sim/air.h"

#include "base/log.h"

#include <stdlib.h>

void air_write(FILE *air, json_t *head, json_t *fields)
{
	json_object_update_new(head, fields);

	/* json_dumpf would make a call to stdio for each token. */
	char *line = json_dumps(head, JSON_COMPACT | JSON_ENSURE_ASCII);
	fprintf(air, "%s\n", line);
	free(line);
	json_decref(head);
}

void air_flush(FILE *air)
{
	if (air && fflush(air) != 0) {
		log_error("cannot write the record of the air");
		_Exit(EXIT_FAILURE);
	}
}

/* The file that holds the record of the air: one JSON object a line. */
#pragma once

#include <jansson.h>
#include <stdio.h>

/* Takes both objects, and writes them as one. `fields` may be NULL. */
void air_write(FILE *air, json_t *head, json_t *fields);
/* Takes NULL. Ends the process on failure, since a missing line would make a part look lost. */
void air_flush(FILE *air);

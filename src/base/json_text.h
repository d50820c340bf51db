#pragma once

#include <jansson.h>

/* A JSON string of any bytes, such as a fault's, escaped as in the log: JSON takes only UTF-8. */
json_t *json_text(const char *text);

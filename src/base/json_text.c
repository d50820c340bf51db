#include "base/json_text.h"

#include "base/fault.h"
#include "base/log.h"

json_t *json_text(const char *text)
{
	char valid[2 * sizeof(struct fault)];

	log_escape(valid, sizeof valid, text);
	return json_string(valid);
}

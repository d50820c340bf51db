/* Asks the network for one SIM's credit, through its menus, and reads the amount. */
#pragma once

#include "gateway/gateway.h"

enum credit_outcome {
	CREDIT_READ,
	CREDIT_NO_REPLY,
	CREDIT_UNREADABLE,
	CREDIT_POSTPONED /* an operator is using the modem, or the service is stopping */
};

struct credit_check {
	enum credit_outcome outcome;
	double amount;
	struct fault why;    /* it quotes nothing of the reply, which may hold phone numbers */
	struct buffer reply; /* the last one; the caller frees it */
};

/* Between its steps the modem sends messages. Ends early once `*stopping` is set. */
struct credit_check credit_check_run(struct gateway *gateway, const struct modem_config *modem,
                                     const _Atomic bool *stopping);

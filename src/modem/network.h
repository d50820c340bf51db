/* Registration, signal and operator. Each call sends one command. */
#pragma once

#include "channel/channel.h"
#include "modem/at.h"

/* Four commands tell of registration, by generation. Any one that says yes is enough. */
struct registration {
	unsigned cursor;   /* stays on the command that said yes */
	unsigned asked;    /* since the last verdict */
	int worst;         /* the most informative refusal since then, plus one; 0 for none */
	const char *cause; /* of the verdict NOT_REGISTERED */
};

enum registration_verdict {
	REGISTRATION_UNDECIDED,
	REGISTERED,
	NOT_REGISTERED
};

enum registration_verdict network_ask_registration(struct registration *registration, struct at *at,
                                                   struct channel_info *info, struct fault *why);
void network_ask_signal(struct at *at, struct channel_info *info);
void network_ask_operator(struct at *at, struct channel_info *info);
void network_ask_code(struct at *at, struct channel_info *info);
/* False if it is worth asking again. */
bool network_ask_number(struct at *at, struct channel_info *info);

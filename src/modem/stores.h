/*
 * Emptying the modem's stores, one command at a time so that a part can go between any two.
 *
 * A notice is only a cue to list a store: modems name the wrong store, or a slot that is not ready.
 *
 * On some modems, deleting one part of a long message frees the slots of the others, which new
 * messages may then take. So nothing is deleted until a whole listing is saved, and each further
 * part is read again just before it goes.
 */
#pragma once

#include "modem/at.h"
#include "modem/intake.h"

enum {
	STORE_SM,
	STORE_ME,
	STORE_SR,
	STORE_COUNT,
	STORE_MAX_NOTICES = 8,
	STORE_MAX_DOOMED = 256 /* a longer listing takes several rounds */
};

struct store {
	bool refused;
	msec poll_at;
	msec cued_at;                   /* NEVER unless there is cause to look */
	int notices[STORE_MAX_NOTICES]; /* announced slots that no listing has shown yet */
	size_t notice_count;
};

/* A slot whose content is saved. */
struct doomed {
	int index;
	uint64_t piece; /* the fingerprint of a long message's part that is yet to be seen again */
};

struct stores {
	struct at *at;
	struct intake *intake;
	const struct modem_config *config;

	struct store each[STORE_COUNT];
	int home; /* where messages arrive; selected whenever no other store is being read */
	int selected;
	bool listed;   /* since it was selected, so that another store may have its turn */
	int arguments; /* that AT+CPMS takes; 0 if it takes none and only `home` can be read */

	struct doomed doomed[STORE_MAX_DOOMED]; /* of the selected store */
	size_t doomed_count;

	/* The listing or reading under way. */
	enum {
		NOT_READING,
		READING,
		VERIFYING
	} reading;
	int read_index;
	size_t saved;
	size_t pieces;
	bool failed;

	bool announced;   /* a notice has come that nothing found accounts for */
	bool unannounced; /* messages turn up without notices, so polls are frequent */
	bool warned;
	bool swept;
	bool reports_at_home; /* so a notice that says so can be believed */
	bool heard_any;       /* notice or routed PDU, ever */
};

void stores_init(struct stores *stores, struct at *at, struct intake *intake);
void stores_set_up(struct stores *stores);

/* Takes notices and stored PDUs. */
void stores_hear(struct stores *stores, const struct at_token *token);

/* When stores_step next has work, with or without the polls that are only a safety net. */
msec stores_due(const struct stores *stores, bool polls);
void stores_step(struct stores *stores, bool polls);

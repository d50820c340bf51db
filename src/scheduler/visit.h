/*
 * Others' use of a feeder's database. Visitors take turns, so that the pool always keeps a
 * connection for the feeder and one for listening.
 */
#pragma once

#include "store/database.h"

struct feeder;
struct visitors;

struct visit {
	struct session session;
	struct visitors *visitors;
};

struct visitors *visitors_new(void);
/* Turns away those who wait, and waits for those who are in. */
void visitors_free(struct visitors *visitors);
/* How many have been let in. */
int64_t visitors_total(struct visitors *visitors);

/* Call while the feeder is sure to live. From then on, it waits for the visit. */
void visit_announce(struct visit *visit, struct feeder *feeder);
/* On failure `visit->session` says why, and there is nothing to end. */
MUST_USE bool visit_begin(struct visit *visit, struct feeder *feeder);
void visit_end(struct visit *visit);

/* The last of the journal's changes that its table shows. */
int64_t feeder_written_sequence(struct feeder *feeder);

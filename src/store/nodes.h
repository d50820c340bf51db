/* sms_nodes: one row for each node and outbox, with its heartbeat and how far its journal has
 * reached the tables. */
#pragma once

#include "database/sql.h"
#include "store/row.h"

struct node_row {
	char name[NAME_SIZE];
	char run[TOKEN_SIZE];
	char section[NAME_SIZE]; /* the node's name for this database */
	int64_t journal_sequence;
	int64_t written_sequence;
	int64_t inbox_mark;
	int64_t recovery;     /* the number of the last one that it began; see feeder/recovery.c */
	int64_t recovered;    /* and of the last that it finished */
	int64_t last_row;     /* the key of a row that has left; 0 for none */
	int64_t beats;        /* read only: counts each change of this row */
	int64_t checked_beat; /* `beats` before it last compared its jobs with the table */
	char *routes;         /* its modems' and groups' names, each followed by a newline */
	msec timeout;
	bool stopped;
	msec silence; /* read only: since its last heartbeat */
	msec unheard; /* not stored: for how long the reader has seen that heartbeat stand still */
};

struct node_rows {
	struct node_row *items;
	size_t count;
	size_t capacity;
	msec now;       /* by the server's clock; 0 if there are no rows */
	int64_t outbox; /* the dialect's `table_identity` of that table; 0 if it is not known */
};

/* Release `rows` also after a failure. */
MUST_USE bool nodes_read(struct session *session, struct node_rows *rows);
void node_rows_free(struct node_rows *rows);
const struct node_row *node_rows_find(const struct node_rows *rows, const char *name);

MUST_USE bool nodes_read_clock(struct session *session, msec *server_now);

/* Creates the node's row, or takes it over if it still is `before`. Leaves its inbox mark. */
MUST_USE bool nodes_register(struct session *session, const struct node_row *before,
                             const struct node_row *node);

/*
 * The heartbeat: makes the row `next` if it still is `present`. If it is not, another process has
 * taken the name, a commit's reply was lost, or the database went back in time.
 */
MUST_USE bool nodes_advance(struct session *session, const struct node_row *present,
                            const struct node_row *next, bool *matched);

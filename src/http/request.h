/* What a route's handler takes and gives. */
#pragma once

#include "base/json.h"
#include "gateway/gateway.h"
#include "http/sign_in.h"
#include "store/row.h"

enum {
	CONSOLE_POLL = 2 * SECOND /* as in web/shell.js */
};

/* What both ports share. */
struct api {
	struct gateway *gateway;
	char *state_dir;
	struct thread_pool *threads;
	struct account_cache *account_cache;
	struct sign_ins *sign_ins;
	struct setup_link *setup_link;
	struct page_cache *pages;
	struct campaign_cache *campaigns;
	struct stats *stats;
	struct queue_sizes *queue_sizes;
	struct events *events;
	struct alert_history *alerts;
	_Atomic bool healthy;
	_Atomic msec health_at;
};

/* A body too large to hold at once. */
struct stream {
	/* Adds the next piece, which may be empty, and says if more follows. False: broken off. */
	bool (*read)(struct stream *stream, struct buffer *piece, bool *more);
	void (*close)(struct stream *stream);
};

struct reply {
	unsigned status; /* 0 until there is one */
	json_t *json;    /* one of these three */
	struct buffer text;
	struct stream *stream;
	const char *type;   /* of a text or a stream */
	const char *header; /* optional: one more, with `value` */
	char value[200];
	char note[120]; /* for the audit log */
};

/* For a route that reads its query and body itself. */
struct raw_request {
	struct MHD_Connection *connection;
	const char *method;
	const char *content_type; /* "" if there is none */
	const struct buffer *body;
};

struct request {
	struct api *api;
	struct config *config;
	struct account caller;            /* `{ 0 }` for an anonymous caller */
	struct ticket ticket;             /* empty without a session */
	char created_by[CREATED_BY_SIZE]; /* see created_by_of */
	char address[64];
	bool secure;              /* the browser uses HTTPS */
	char name[CAMPAIGN_SIZE]; /* what stood for the * in the route's path */
	json_t *query;
	json_t *body;      /* an object; NULL if none came */
	bool body_is_form; /* so all of its values are texts */
	struct raw_request raw;
	const struct database_config *database; /* for routes that take the parameter */
	struct reply reply;
	struct deferred_queueing *deferred; /* in place of a reply; see account_limit.h */
	bool has_thread;
	bool wants_thread;
};

/*
 * For a quick route, and for admission. False on the port's thread: the caller then gives up, and
 * is called again on a thread of its own. A reply that it has made by then is dropped.
 */
MUST_USE bool request_may_wait(struct request *request);

/* How long the client may take to send or to read that much. */
msec request_time_limit(const struct request *request, size_t bytes);

/* Takes `json`. */
void answer(struct request *request, unsigned status, json_t *json);
/* Answers {} if `done`, and otherwise 409 with the reason. */
void answer_outcome(struct request *request, bool done, const struct fault *why);

enum refusal {
	REFUSE_BAD_REQUEST,
	REFUSE_BAD_FIELD,
	REFUSE_UNAUTHORIZED,
	REFUSE_BAD_SIGN_IN,
	REFUSE_FORBIDDEN,
	REFUSE_BAD_CSRF,
	REFUSE_BAD_HOST,
	REFUSE_NOT_FOUND,
	REFUSE_WRONG_METHOD,
	REFUSE_CONFLICT,
	REFUSE_TOO_LARGE,
	REFUSE_THROTTLED,
	REFUSE_LIMIT_REACHED,
	REFUSE_BUSY,
	REFUSE_DATABASE_DOWN,
	REFUSE_DATABASE_ERROR,
	REFUSE_INTERNAL
};

/* Always false. The first reply stands. */
PRINTF_LIKE(3, 4) bool refuse(struct request *request, enum refusal kind, const char *format, ...);
/* For a refusal that will pass. */
void advise_retry(struct request *request, msec wait);

/* The query, the body or an object inside it. A wrong field refuses the request, by its name. */
struct fields {
	struct request *request;
	json_t *object;
	const char *prefix; /* optional: such as "messages[3]." */
};

/* Always false. */
PRINTF_LIKE(3, 4)
bool refuse_field(struct fields fields, const char *name, const char *format, ...);

/* A form_taker for `struct fields *`. A name that ends in [] makes a list. */
void fields_add(void *fields, const char *name, const char *value, size_t length);

MUST_USE bool fields_only(struct fields fields, const char *names);

/* These leave the result alone if the field is absent or null. `longest` counts characters. */
MUST_USE bool take_text(struct fields fields, const char *name, size_t longest, const char **text);
MUST_USE bool take_number(struct fields fields, const char *name, int64_t lowest, int64_t highest,
                          int64_t *number);
MUST_USE bool take_switch(struct fields fields, const char *name, bool *value);
MUST_USE bool take_time(struct fields fields, const char *name, msec *wall);
MUST_USE bool take_required_text(struct fields fields, const char *name, size_t longest,
                                 const char **text);

static inline struct fields query_of(struct request *request)
{
	return (struct fields){ request, request->query, NULL };
}

static inline struct fields body_of(struct request *request)
{
	return (struct fields){ request, request->body, NULL };
}

/* Always false. For a call to the request's database that failed. */
bool refuse_for_database(struct request *request, enum db_status status, const struct fault *why);
/* Borrows a session of the request's database, or refuses the request. */
MUST_USE bool request_borrow(struct request *request, struct shared_session *shared);
/* Returns it. Unless `done`, refuses the request with the session's reason. Returns `done`. */
bool request_return(struct request *request, struct shared_session *shared, bool done);

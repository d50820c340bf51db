#include "http/response.h"

#include "base/memory.h"
#include "base/thread_pool.h"

#include <string.h>

enum {
	LARGEST_JSON = 128 << 20,
	USUAL_PIECE = 4 << 20, /* of a stream; a reader gets the time for that much */
	STREAM_BLOCK = 32 << 10
};

/* A client that loses its reply cannot know that its message was queued. */
static const msec TIME_TO_LEAVE = 5 * SECOND;

static const char *const fixed_headers[][2] = {
	{ "Cache-Control", "no-store" },
	{ "Content-Security-Policy",
	  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
	  "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'" },
	{ "Cross-Origin-Resource-Policy", "same-origin" },
	{ "Referrer-Policy", "same-origin" },
	{ "X-Content-Type-Options", "nosniff" },
};

/* A stream on its way out. */
struct streamed_reply {
	struct stream *stream;
	struct http_connection connection;
	struct thread_pool *threads;
	msec timeout;
	struct buffer piece;
	bool more;
	bool broken;
};

static void read_piece(void *context)
{
	struct streamed_reply *flow = context;

	flow->broken = !flow->stream->read(flow->stream, &flow->piece, &flow->more);
	connection_set_timeout(flow->connection.limited, flow->timeout);
	connection_resume(flow->connection);
}

static ssize_t read_streamed_reply(void *context, uint64_t position, char *to, size_t size)
{
	struct streamed_reply *flow = context;

	(void)position;
	if (flow->broken)
		return MHD_CONTENT_READER_END_WITH_ERROR;
	if (!flow->piece.length && !flow->more)
		return MHD_CONTENT_READER_END_OF_STREAM;
	if (!flow->piece.length) {
		if (!connection_suspend(flow->connection))
			return MHD_CONTENT_READER_END_WITH_ERROR;
		thread_pool_run(flow->threads, read_piece, flow);
		return 0;
	}
	connection_set_timeout(flow->connection.limited, flow->timeout);
	size = (size_t)least((int64_t)size, (int64_t)flow->piece.length);
	memcpy(to, flow->piece.bytes, size);
	buffer_drop(&flow->piece, size);
	return (ssize_t)size;
}

static void free_streamed_reply(void *context)
{
	struct streamed_reply *flow = context;

	flow->stream->close(flow->stream);
	buffer_free(&flow->piece);
	free(flow);
}

static int add_json(const char *bytes, size_t length, void *text)
{
	buffer_add(text, bytes, length);
	return ((struct buffer *)text)->overflowed ? -1 : 0;
}

bool response_prepare(struct reply *reply)
{
	if (!reply->type) {
		reply->type = "application/json";
		reply->text.ceiling = LARGEST_JSON;
		reply->text.overflowed =
			json_dump_callback(reply->json, add_json, &reply->text, JSON_COMPACT) != 0;
	}
	return !reply->text.overflowed;
}

static struct MHD_Response *response_of(struct http_connection connection, struct request *request)
{
	struct reply *reply = &request->reply;

	if (reply->stream) {
		struct streamed_reply *flow = memory_new(1, sizeof *flow);

		*flow = (struct streamed_reply){ reply->stream, connection, request->api->threads,
			                         request_time_limit(request, USUAL_PIECE),
			                         .more = true };
		reply->stream = NULL;
		return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK,
		                                         read_streamed_reply, flow,
		                                         free_streamed_reply);
	}
	if (!response_prepare(reply))
		return NULL;
	return MHD_create_response_from_buffer(reply->text.length, reply->text.bytes,
	                                       MHD_RESPMEM_PERSISTENT);
}

enum MHD_Result response_send(struct http_connection connection, struct request *request)
{
	const struct reply *reply = &request->reply;
	struct MHD_Response *response = response_of(connection, request);

	connection_spare(connection.limited, TIME_TO_LEAVE);
	connection_set_timeout(connection.limited, request_time_limit(request, reply->text.length));
	if (!response)
		return MHD_NO;
	for (size_t i = 0; i < COUNT_OF(fixed_headers); i++)
		MHD_add_response_header(response, fixed_headers[i][0], fixed_headers[i][1]);
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, reply->type);
	if (reply->header)
		MHD_add_response_header(response, reply->header, reply->value);
	if (reply->status == MHD_HTTP_UNAUTHORIZED)
		MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");

	enum MHD_Result queued = MHD_queue_response(connection.handle, reply->status, response);
	MHD_destroy_response(response);
	return queued;
}

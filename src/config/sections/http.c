#include "config/declare.h"

#define OWNER struct http_config
const struct setting http_settings[] = {
	{ TEXT(listen, form_listen), .preset = "127.0.0.1:8160", RESTART,
	  .help = "Where the console, the API and the metrics are served. Port 0 takes a free one. "
	          "If the port is taken, the service logs that and goes on sending. An address "
	          "beyond loopback needs `certificate`, or `allow_plain`." },
	{ TEXT(certificate, form_path), RESTART,
	  .help = "A PEM file with the certificate and its chain. With it, the port speaks "
	          "HTTPS. A reload reads both files again." },
	{ TEXT(key, form_path), RESTART, .help = "The PEM file with the certificate's key." },
	{ SWITCH(allow_plain), .preset = "no", RESTART,
	  .help = "Whether to listen beyond loopback without TLS, so that passwords, tokens and "
	          "texts cross the network readably." },
	{ LIST(host_names, form_name),
	  .help = "Names by which browsers reach a port without TLS, or a proxy in front of it. "
	          "Addresses and `localhost` always work. With `certificate`, the setup link "
	          "uses the first name." },
	{ DURATION(session_timeout, SECOND, YEAR), .preset = "12h",
	  .help = "How long a sign-in lasts." },
	{ DURATION(request_timeout, SECOND, HOUR), .preset = "10s",
	  .help = "How long a client may take to send a request, or to read the answer, besides a "
	          "second for each 64 KB." },
	{ 0 },
};

#include "http/setup_link.h"

#include "base/text.h"

#include <pthread.h>

struct setup_link {
	char *console;
	struct fault failure;

	pthread_mutex_t lock;
	char secret[ACCOUNT_SECRET_SIZE];
	msec ends_at; /* by the wall clock, which also runs while the machine sleeps */
};

struct setup_link *setup_link_new(void)
{
	struct setup_link *link = memory_new(1, sizeof *link);

	pthread_mutex_init(&link->lock, NULL);
	return link;
}

void setup_link_free(struct setup_link *link)
{
	pthread_mutex_destroy(&link->lock);
	free(link->console);
	free(link);
}

void setup_link_set_console(struct setup_link *link, const char *url)
{
	pthread_mutex_lock(&link->lock);
	link->console = text_new(url);
	pthread_mutex_unlock(&link->lock);
}

void setup_link_set_failure(struct setup_link *link, const struct fault *why)
{
	link->failure = *why;
}

const char *setup_link_console(struct setup_link *link, struct fault *why)
{
	pthread_mutex_lock(&link->lock);
	const char *console = link->console;
	pthread_mutex_unlock(&link->lock);

	if (!console)
		fault_format(why, "the console is not served: %s",
		             link->failure.text[0] ? link->failure.text
		                                   : "listen is off under [http]");
	return console;
}

/* A browser sends what follows a # to no server, so no log or Referer can hold it. */
char *setup_link_renew(struct setup_link *link)
{
	pthread_mutex_lock(&link->lock);
	secret_new(link->secret);
	link->ends_at = clock_wall() + SETUP_LINK_LIFE;
	char *url = text_format("%slogin#setup-%s", link->console, link->secret);
	pthread_mutex_unlock(&link->lock);
	return url;
}

bool setup_link_accepts(struct setup_link *link, const char *secret)
{
	pthread_mutex_lock(&link->lock);
	bool accepted = clock_wall() < link->ends_at && secret_equal(secret, link->secret);
	pthread_mutex_unlock(&link->lock);
	return accepted;
}

void setup_link_end(struct setup_link *link)
{
	pthread_mutex_lock(&link->lock);
	link->secret[0] = '\0';
	pthread_mutex_unlock(&link->lock);
}

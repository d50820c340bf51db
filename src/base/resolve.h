#pragma once

/* Returns once the resolver has an answer for `host`, or has given up. That can take very long. */
void resolve_and_forget(const char *host);

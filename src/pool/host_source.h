/*
 * Keeps a pool's hosts equal to a list that is kept elsewhere. A list has one host a line, as
 * `ADDRESS` or `NAME = ADDRESS`; the factory's `name_host`, which is required here, checks each
 * address. While a list is missing, empty or bad, that is logged and the pool keeps the hosts that
 * it has. If it has none, borrows fail with the reason.
 */
#pragma once

#include "pool/pool.h"

struct host_source;

/* Reads the file once before it returns. Never NULL. */
struct host_source *host_source_file(struct pool *pool, const char *path);

/*
 * `place` is "zk1:2181,zk2:2181/path". Does not wait for ZooKeeper. NULL if `place` is malformed,
 * or the program was built without ZooKeeper.
 */
struct host_source *host_source_zookeeper(struct pool *pool, const char *place, struct fault *why);

/* Call before pool_close. Takes NULL. */
void host_source_close(struct host_source *source);

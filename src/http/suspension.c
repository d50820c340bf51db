#include "http/suspension.h"

bool connection_begin_work(struct http_connection connection)
{
	connection.suspensions->count++;
	if (connection.suspensions->ended || !connection_keep_open(connection.limited)) {
		connection.suspensions->count--;
		return false;
	}
	return true;
}

void connection_end_work(struct http_connection connection)
{
	connection.suspensions->count--;
}

bool connection_suspend(struct http_connection connection)
{
	if (!connection_begin_work(connection))
		return false;
	MHD_suspend_connection(connection.handle);
	return true;
}

void connection_resume(struct http_connection connection)
{
	MHD_resume_connection(connection.handle);
	connection_end_work(connection);
}

void suspensions_end(struct suspensions *suspensions)
{
	suspensions->ended = true;
	while (suspensions->count)
		clock_sleep(10);
}

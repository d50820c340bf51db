/* ODBC's connection strings. Release each text that these return with free(). */
#pragma once

struct buffer;

/* A value in a connection string, or NULL. */
char *odbc_attribute(const char *string, const char *wanted);
char *odbc_password_in(const char *string);
/* The result ends in a semicolon. `password` may be NULL, and yields to one in `string`. */
char *odbc_with_password(const char *string, const char *driver, const char *password);
/* Its server or data source, with the port; "odbc" if it names none that is safe to show. */
char *odbc_server_in(const char *string);
/* Adds the attributes that say which server, database and user it leads to. */
void odbc_add_identity(const char *string, struct buffer *identity);

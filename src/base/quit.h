#pragma once

/*
 * Ends the process without the libraries' exit handlers. A connection attempt may still be running
 * on a thread that nobody waits for, and would crash once OpenSSL or Kerberos had cleaned up.
 */
_Noreturn void quit(int status);

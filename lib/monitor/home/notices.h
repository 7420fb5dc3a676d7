/* Notices: one-line messages that the daemon leaves for the next wrapped command on a terminal to
 * print.
 *
 * A notice is a file named after its fault, so a newer one replaces the older. It holds three
 * strings, each ended by NUL: the project's root, the line to print inside that project, and the
 * line to print elsewhere. */
#pragma once

#include <stdint.h>

#define NOTICES_FOLDER "notices"

/* Stands for the fault in a notice about AFID_HOME itself. */
#define NOTICES_NO_FAULT 0

/* The lines must be safe to print. */
void notices_post(int home, int64_t fault, const char *root, const char *inside,
                  const char *elsewhere);
void notices_withdraw(int home, int64_t fault);

/* Prints the waiting notices on stderr and deletes them. No notice is printed by two wrappers. */
void notices_print(int home);

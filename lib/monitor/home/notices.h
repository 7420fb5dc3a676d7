/* News that the daemon leaves for the next wrapped command on a terminal.
 *
 * A notice is a file named after its fault, so newer news replaces older. It holds the project's
 * root, a line for readers inside the project and one for readers elsewhere, each ended by NUL. */
#pragma once

#include <stdint.h>

#define NOTICES_FOLDER "notices"

/* In place of a fault, for news about AFID_HOME itself. */
#define NOTICES_NO_FAULT 0

/* The lines must be safe to print. */
void notices_post(int home, int64_t fault, const char *root, const char *inside,
                  const char *elsewhere);
void notices_withdraw(int home, int64_t fault);

/* Prints the waiting notices on stderr, each only once among all wrappers. */
void notices_print(int home);

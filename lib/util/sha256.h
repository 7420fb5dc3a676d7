/* SHA-256 of whole files. Nettle uses the processor's instructions for it, which GLib does not. */
#pragma once

#include <glib.h>

/* Returns the hash in hexadecimal. */
char *bytes_sha256(GBytes *bytes);

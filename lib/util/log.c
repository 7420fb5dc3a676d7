#include "util/log.h"

#include "util/util.h"

static bool is_debug;

/* GLib's own handler would write to stdout, which belongs to the user's command. */
static void print(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                  const char *message, gpointer data G_GNUC_UNUSED) {
    if (is_debug)
        text_complain("debug: %s", message);
}

void log_start(void) {
    is_debug = g_strcmp0(g_getenv("AFID_LOG"), "debug") == 0;
    g_log_set_handler(G_LOG_DOMAIN, G_LOG_LEVEL_DEBUG, print, NULL);
}

bool log_is_debug(void) {
    return is_debug;
}

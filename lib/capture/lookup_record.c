/* Adds to a case the hosts that its programs looked up. */
#include "capture/recording.h"

#include <arpa/inet.h>

static Lookup *lookup_from_log(const LogLookup *noted) {
    Lookup *lookup = lookup_new();
    lookup->reverse = noted->is_reverse;
    lookup->family = noted->family;
    lookup->error = noted->error;
    if (noted->canonical[0])
        lookup->canonical = g_strndup(noted->canonical, sizeof noted->canonical - 1);
    for (uint32_t i = 0; i < MIN(noted->count, LOG_MAX_HOSTS); i++) {
        char text[INET6_ADDRSTRLEN];
        if (inet_ntop(noted->hosts[i].family, noted->hosts[i].bytes, text, sizeof text))
            g_ptr_array_add(lookup->addresses, g_strdup(text));
    }
    lookup->name = lookup->reverse && lookup->addresses->len > 0
                       ? g_ptr_array_steal_index(lookup->addresses, 0)
                       : g_strndup(noted->name, sizeof noted->name - 1);
    return lookup;
}

void capture_lookups(const Capture *capture, const Process *process, Network *network) {
    FOR_EACH (const Event, event, capture->trace->events) {
        if (event->type != EVENT_LOOKUP || event->length != sizeof(LogLookup) ||
            !process_within(event->process, process) || network->lookups->len >= LOG_MAX_LOOKUPS)
            continue;
        LogLookup noted;
        memcpy(&noted, event->data, sizeof noted);
        g_ptr_array_add(network->lookups, lookup_from_log(&noted));
    }
}

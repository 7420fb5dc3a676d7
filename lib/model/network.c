#include "model/network.h"

#include "monitor/eventlog/eventlog_format.h"

enum {
    MAX_ERRNO = 4095
};

DEFINE_RECORD(Listener, listener, FIELD(Listener, address, NAME), FIELD(Listener, error, NUMBER));

DEFINE_RECORD(Connection, connection, FIELD(Connection, peer, NAME), FIELD(Connection, local, TEXT),
              FIELD(Connection, listener, NUMBER), FIELD(Connection, error, NUMBER),
              FIELD(Connection, was_delayed, FLAG), FIELD(Connection, size, NUMBER));

DEFINE_RECORD(Lookup, lookup, FIELD(Lookup, name, NAME), FIELD(Lookup, reverse, FLAG),
              FIELD(Lookup, family, NUMBER), FIELD(Lookup, error, NUMBER),
              FIELD(Lookup, canonical, TEXT), FIELD(Lookup, addresses, TEXTS));

DEFINE_RECORD(Network, network, FIELD_OF(Network, listeners, RECORDS, &listener_schema),
              FIELD_OF(Network, connections, RECORDS, &connection_schema),
              FIELD_OF(Network, lookups, RECORDS, &lookup_schema), FIELD(Network, received, TEXT),
              FIELD(Network, steps, TEXT), FIELD_AS(Network, time_to_end, "aftermath", NUMBER),
              FIELD(Network, has_inner, FLAG));

int64_t network_size(const Network *network) {
    int64_t size = 0;
    for (guint i = 0; network && i < network->connections->len; i++)
        size += ((const Connection *)network->connections->pdata[i])->size;
    return size;
}

bool network_is_valid(const Network *network) {
    FOR_EACH (const Connection, connection, network->connections)
        if (connection->size < 0 || connection->size > G_MAXINT32 || connection->listener < 0 ||
            connection->listener > network->listeners->len || connection->error < 0 ||
            connection->error > MAX_ERRNO)
            return false;
    FOR_EACH (const Listener, listener, network->listeners)
        if (listener->error < 0 || listener->error > MAX_ERRNO)
            return false;
    return network->time_to_end >= 0 && network->connections->len <= LOG_MAX_SOCKETS &&
           network->lookups->len <= LOG_MAX_LOOKUPS;
}

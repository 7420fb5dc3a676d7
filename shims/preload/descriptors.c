#include "descriptors.h"

#include "monitor.h"

enum {
    KNOWN_DESCRIPTORS = 1024
};

static Descriptor descriptors[KNOWN_DESCRIPTORS];

Descriptor descriptor_get(int fd) {
    return fd >= 0 && fd < KNOWN_DESCRIPTORS ? descriptors[fd] : (Descriptor){0};
}

void descriptor_set(int fd, DescriptorKind kind, LogEvent *event) {
    if (fd >= 0 && fd < KNOWN_DESCRIPTORS)
        descriptors[fd] = (Descriptor){kind, event};
}

void descriptor_closing(int fd) {
    Descriptor descriptor = descriptor_get(fd);
    descriptor_set(fd, DESCRIPTOR_UNKNOWN, NULL);
    if (descriptor.kind != DESCRIPTOR_SOURCE || !descriptor.event || !monitor_watches_files())
        return;
    const Stamp *opened = &descriptor.event->stamp;
    Stamp now = stamp_of_fd(fd);
    if (!stamp_same_file(&now, opened) || stamp_same_version(&now, opened))
        return;
    LogEvent *event = eventlog_reserve(&monitor.log, 0, NULL);
    if (event) {
        event->stamp = *opened;
        eventlog_publish(event, EVENT_TORN);
    }
}

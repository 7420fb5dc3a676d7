#include "monitor/observer/descriptors.h"

#include "monitor/observer/access.h"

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

void descriptor_closing(Observer *observer, int fd) {
    Descriptor descriptor = descriptor_get(fd);
    descriptor_set(fd, DESCRIPTOR_UNKNOWN, NULL);
    if (descriptor.kind != DESCRIPTOR_SOURCE || !descriptor.event || !observer)
        return;
    Stamp now = stamp_of_fd(fd);
    access_check_source(observer->log, descriptor.event, &now);
}

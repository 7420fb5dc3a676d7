#include "monitor/observer/descriptors.h"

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

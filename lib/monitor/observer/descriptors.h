/* What this process knows of its descriptors. It is a cache: forgetting is always safe. */
#pragma once

#include "monitor/observer/observer.h"

typedef enum {
    DESCRIPTOR_UNKNOWN,
    DESCRIPTOR_IGNORED, /* of no interest */
    DESCRIPTOR_INPUT,   /* a file whose reads are put in order */
    DESCRIPTOR_SOURCE,  /* a file that a build tool reads, which must not change meanwhile */
    DESCRIPTOR_LISTED,  /* a folder whose entries are noted */
} DescriptorKind;

typedef struct {
    DescriptorKind kind;
    LogEvent *event; /* of its opening */
} Descriptor;

Descriptor descriptor_get(int fd);
void descriptor_set(int fd, DescriptorKind kind, LogEvent *event);

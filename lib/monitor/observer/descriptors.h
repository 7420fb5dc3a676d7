/* Caches what each descriptor of this process refers to. It is always safe to forget an entry. */
#pragma once

#include "monitor/observer/observer.h"

typedef enum {
    DESCRIPTOR_UNKNOWN,
    DESCRIPTOR_IGNORED, /* of no interest */
    DESCRIPTOR_INPUT,   /* an input file: the order of its reads is noted */
    DESCRIPTOR_SOURCE,  /* a file that a build tool reads, which must not change meanwhile */
    DESCRIPTOR_LISTED,  /* a folder whose entries are noted */
} DescriptorKind;

typedef struct {
    DescriptorKind kind;
    LogEvent *event; /* of its opening */
} Descriptor;

Descriptor descriptor_get(int fd);
void descriptor_set(int fd, DescriptorKind kind, LogEvent *event);

/* Sends or withdraws one upload at a time. That takes libcurl, which the daemon does not load, so a
 * child process `afid deliver` does it. The child prints the Upload as it is afterwards. */
#pragma once

#include "worker.h"

typedef struct {
    Worker *worker;
    GPid pid;
    int output; /* the child's stdout */
    int64_t upload;
} Uploader;

/* If no upload is due, both of these have the worker woken for the next one. */
void uploader_start(Uploader *uploader, GError **error);
bool uploader_has_work(const Uploader *uploader, GError **error);

void uploader_stop(const Uploader *uploader);

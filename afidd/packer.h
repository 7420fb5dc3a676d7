/* Packs the histories in Intake.loose_histories, one at a time, in a child process. */
#pragma once

#include "worker.h"

typedef struct {
    Worker *worker;
    GPid pid;
    guint watch;
    char *trouble; /* why a history could not be packed, or NULL */
} Packer;

/* Makes every project's history due to be packed. */
void packer_add_all(Packer *packer, GError **error);
void packer_start(Packer *packer, GError **error);
bool packer_has_work(const Packer *packer);
void packer_stop(Packer *packer);

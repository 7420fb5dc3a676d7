/* Long work: when it has to end, and whom it tells of its progress. */
#pragma once

#include "util.h"

typedef struct {
    int cancel_fd;                    /* becomes readable if the work is to end now */
    int64_t budget;                   /* nanoseconds */
    void (*report)(const char *step); /* may be NULL */
} Effort;

/* An effort whose time is running. */
typedef struct {
    Effort effort;
    int timer;
    int over_fd; /* becomes readable once the work is cancelled or out of time */
} Allowance;

Allowance *allowance_start(Effort effort, GError **error);
/* For a step that may take one in `parts` of the time that is left, and `most` nanoseconds. */
Allowance *allowance_share(const Allowance *whole, int parts, int64_t most, GError **error);
void allowance_free(Allowance *allowance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Allowance, allowance_free)

bool allowance_has_run_out(const Allowance *allowance);
/* If not, the error says why. */
bool allowance_remains(const Allowance *allowance, GError **error);

void allowance_report(const Allowance *allowance, const char *format, ...) G_GNUC_PRINTF(2, 3);

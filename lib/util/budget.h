/* Long work: when it has to end, and whom it tells of its progress. */
#pragma once

#include "util/util.h"

typedef struct {
    int cancel_fd;                    /* becomes readable if the work is to end now */
    int64_t time_limit;               /* nanoseconds */
    void (*report)(const char *step); /* may be NULL */
} Effort;

/* An effort whose time is running. */
typedef struct {
    Effort effort;
    int timer;
    int over_fd; /* becomes readable once the work is cancelled or out of time */
} Budget;

Budget *budget_start(Effort effort, GError **error);
/* For a step that may take one in `parts` of the time that is left, and `most` nanoseconds. */
Budget *budget_share(const Budget *whole, int parts, int64_t most, GError **error);
void budget_free(Budget *budget);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Budget, budget_free)

bool budget_has_run_out(const Budget *budget);
/* If not, the error says why. */
bool budget_remains(const Budget *budget, GError **error);

void budget_report(const Budget *budget, const char *format, ...) G_GNUC_PRINTF(2, 3);

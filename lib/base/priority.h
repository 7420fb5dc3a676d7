/* Background work takes only what the developer's programs leave. */
#pragma once

/* For the calling thread and all that it starts, for good. The caller must have a session of its
 * own: that is a scheduling group, which would compete with the developer's as an equal. Safe
 * between fork and exec. */
void priority_yield_to_others(void);

/* Lowers the priority of background work, so that it never slows the developer's programs. */
#pragma once

/* Gives idle priority, for the processor and the disk, to the calling thread and all that it
 * starts. This cannot be undone. The caller must have a session of its own, because the whole
 * session's scheduling group (its autogroup) is lowered too. Safe between fork and exec. */
void priority_yield_to_others(void);

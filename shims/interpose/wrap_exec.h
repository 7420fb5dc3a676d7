/* What the calls that wait for a child need of those that start one. */
#pragma once

/* Takes back the start that this thread has noted last below the program's own seccomp filter. That
 * the thread is still there shows that the exec failed, or was made by a child of vfork. */
void exec_withdraw_unsure_start(void);

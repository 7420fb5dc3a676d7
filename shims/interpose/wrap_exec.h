/* What the wrappers of wait need from those of exec. */
#pragma once

/* Withdraws the start that this thread last noted under the program's own seccomp filter. If the
 * thread is still running, that exec either failed or was made by a child of vfork. */
void exec_withdraw_unsure_start(void);

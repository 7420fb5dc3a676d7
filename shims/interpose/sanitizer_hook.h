/* Intercepts a sanitizer's hooks by patching code. A sanitizer calls empty functions that a program
 * may override. But where its runtime is linked into the executable, a preloaded library cannot
 * override them. */
#pragma once

/* Turns such an empty function into a jump to `target`, in this process's memory. Does nothing if
 * `function` is NULL, has a body, or cannot be written to. */
void hook_empty_function(void *function, const void *target);

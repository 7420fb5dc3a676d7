/* stdio calls read and write inside libc, where no wrapper can stand. */
#pragma once

/* Has them reported to library.h from now on. */
void stdio_tap_start(void);

/* lib/base: paths, strings, processes and system calls, with libc alone.
 *
 * This is the lowest group. It is linked into the static `afid` wrapper and compiled into the
 * libraries that run inside users' programs, so it cannot use GLib, and its speed is part of what
 * every wrapped command costs. A helper that only afid's other programs need belongs in lib/util.
 *
 * This header is only the manual. Include the parts that you use:
 *
 *   str.h            builds and compares strings in fixed buffers; word lists
 *   hash.h           fast hashes, whose values are stored
 *   buffers.h        copies to and from the buffers of readv and writev
 *   sys.h            makes system calls without libc
 *   stamp.h          identifies one version of a file by its stat; reads clocks
 *   copy.h           copies between files
 *   paths.h          tells by a path's spelling whether it is the system's, secret or a binary
 *   known_names.h    has the names of each language's programs and files, taken from lib/lang
 *   tools.h          recognises compilers, interpreters and build systems by those names
 *   program.h        finds an executable, and tells which monitor can watch it
 *   exec.h           executes a command as a shell does
 *   proc.h           reads /proc
 *   priority.h       lowers the priority of background work
 *   credentials.h    finds passwords and tokens in text
 *   schedule.h       turns a seed into delays for the threads of a replay
 *   sandbox_paths.h  names the paths that exist only in a replay
 *
 * Memory. No function returns memory for the caller to free. Results are values, pointers into an
 * argument, or written to the caller's buffer.
 *
 * Errors. There is no GError and no logging. A function that can fail returns false, NULL or a
 * negative errno, as its comment says.
 *
 * Signal handlers. The headers from str.h to program.h neither allocate nor lock, so the preloaded
 * libraries may use them in a signal handler or after vfork. Keep that true: make system calls
 * with sys.h, and prefer the string functions of shims/interpose/string_functions.c, which no
 * sanitizer intercepts. Of proc.h, only proc_path and proc_fd_path are for those libraries. */
#pragma once

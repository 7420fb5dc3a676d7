/* lib/monitor: sees what the processes of a command do, and writes that to an event log.
 *
 * It runs while the developer waits, and partly inside their programs. So it uses only libc and
 * libseccomp, must not change what a program does, and leaves all that it can for later:
 * lib/capture reads the log, and only after a build or a failure.
 *
 * There are two monitors, which write the same events. The preload library (shims/preload) wraps
 * libc's functions inside each process. The seccomp supervisor watches from outside the programs
 * that the library cannot enter, such as static ones.
 *
 * This header is only the manual. Include the parts that you use:
 *
 *   eventlog/    the log in shared memory (start with eventlog_format.h), the variables that carry
 *                it across exec, the run's folder of saved files, and a replay's recorded values
 *   observer/    turns calls into events, for both monitors (start with observer.h)
 *   calls/       the table of system calls, seccomp filters, and how to answer a stopped call.
 *                Replays use these too
 *   supervisor/  the seccomp monitor (start with supervisor.h)
 *   home/        finds AFID_HOME, and has the small files there that the wrapper reads or writes
 *
 * One command, in order:
 *
 *   1. The wrapper (shims/wrapper) calls eventlog_create and supervisor_new.
 *   2. launch_route chooses a monitor for the program, and launch_prepare gives the arguments of
 *      exec. The preload library does the same at each later exec.
 *   3. For each program, its monitor calls observer_start. The library first has to find the log,
 *      with inject_read_address and eventlog_attach.
 *   4. Around each call of interest, the monitor calls access.h, change.h, streams.h, sockets.h or
 *      values.h. Meanwhile the wrapper waits in supervisor_serve.
 *   5. When the command ends, the wrapper sets LOG_CLOSED. It notes a passing run with passes_add,
 *      and hands the log of a build or a failure to afid-record.
 *
 * Ownership. The process that creates a log holds its descriptor, and the log ends with it. Other
 * processes only map it. Events are never freed or moved, so a pointer to one stays valid. The
 * caller provides the memory of each EventLog and Observer.
 *
 * Errors. There is no GError and no logging, and the monitor's own trouble never fails the
 * program's call. What could not be recorded sets a flag in the log, such as LOG_LOST_EVENTS.
 *
 * Signal handlers. eventlog/ and observer/ are compiled into the preloaded libraries, so they must
 * not allocate, lock, keep a descriptor open or change errno (base/base.h). The other three folders
 * run only in afid's own processes.
 *
 * To record another libc function, add a WRAP in shims/preload that calls the observer. For its
 * system call, add a row to calls/calls.c and handle that kind in supervisor/. */
#pragma once

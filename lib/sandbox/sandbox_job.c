#include "sandbox_job.h"

static const char *const ending_names[] = {"no-start", "exited", "time", "bound", NULL};

DEFINE_RECORD(SandboxJob, sandbox_job, FIELD_OF(SandboxJob, command, RECORD, &case_schema),
              FIELD(SandboxJob, log_nonce, NUMBER), FIELD(SandboxJob, time_bound, NUMBER),
              FIELD(SandboxJob, max_memory, NUMBER), FIELD(SandboxJob, max_processes, NUMBER),
              FIELD(SandboxJob, max_file_size, NUMBER), FIELD(SandboxJob, takes_stack, FLAG));

DEFINE_RECORD(SandboxReport, sandbox_report, FIELD_OF(SandboxReport, ending, CHOICE, ending_names),
              FIELD(SandboxReport, detail, TEXT), FIELD(SandboxReport, status, NUMBER),
              FIELD_OF(SandboxReport, frames, RECORDS, &frame_schema),
              FIELD(SandboxReport, overflow, FLAG), FIELD(SandboxReport, caught_signal, NUMBER));

const PathCall sandbox_path_calls[] = {
    {"open", TOUCH_OPEN, -1, 0, 1},
    {"openat", TOUCH_OPEN, 0, 1, 2},
    {"openat2", TOUCH_OPEN, 0, 1, -1},
    {"truncate", TOUCH_OPEN, -1, 0, -1},
    {"execve", TOUCH_EXECUTE, -1, 0, -1},
    {"execveat", TOUCH_EXECUTE, 0, 1, -1},
    {"stat", TOUCH_PROBE, -1, 0, -1},
    {"newfstatat", TOUCH_PROBE, 0, 1, 3},
    {"statx", TOUCH_PROBE, 0, 1, 2},
    {"access", TOUCH_PROBE, -1, 0, -1},
    {"faccessat", TOUCH_PROBE, 0, 1, -1},
    {"faccessat2", TOUCH_PROBE, 0, 1, 3},
    {"chdir", TOUCH_PROBE, -1, 0, -1},
    {"lstat", TOUCH_PROBE_LINK, -1, 0, -1},
    {"readlink", TOUCH_PROBE_LINK, -1, 0, -1},
    {"readlinkat", TOUCH_PROBE_LINK, 0, 1, -1},
    {"creat", TOUCH_MAKE, -1, 0, -1},
    {"mkdir", TOUCH_MAKE, -1, 0, -1},
    {"mkdirat", TOUCH_MAKE, 0, 1, -1},
    {"unlink", TOUCH_REMOVE, -1, 0, -1},
    {"unlinkat", TOUCH_REMOVE, 0, 1, -1},
    {"rmdir", TOUCH_REMOVE, -1, 0, -1},
    {"rename", TOUCH_RENAME, -1, 0, -1},
    {"renameat", TOUCH_RENAME, 0, 1, -1},
    {"renameat2", TOUCH_RENAME, 0, 1, -1},
    {"getdents64", TOUCH_LIST, 0, -1, -1},
    {0},
};

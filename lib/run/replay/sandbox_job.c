#include "run/replay/sandbox_job.h"

static const char *const ending_names[] = {"no-start", "exited", "time", "bound", NULL};

DEFINE_RECORD(SandboxJob, sandbox_job, FIELD_OF(SandboxJob, command, RECORD, &case_schema),
              FIELD(SandboxJob, root, TEXT), FIELD(SandboxJob, log_nonce, NUMBER),
              FIELD(SandboxJob, time_bound, NUMBER), FIELD(SandboxJob, max_memory, NUMBER),
              FIELD(SandboxJob, max_processes, NUMBER), FIELD(SandboxJob, max_disk, NUMBER),
              FIELD(SandboxJob, filter_scope, NUMBER), FIELD(SandboxJob, takes_stack, FLAG),
              FIELD(SandboxJob, results_file, TEXT), FIELD(SandboxJob, takes_exit_stack, FLAG));

DEFINE_RECORD(SandboxReport, sandbox_report, FIELD_OF(SandboxReport, ending, CHOICE, ending_names),
              FIELD(SandboxReport, detail, TEXT), FIELD(SandboxReport, status, NUMBER),
              FIELD(SandboxReport, duration, NUMBER), FIELD(SandboxReport, starved, NUMBER),
              FIELD(SandboxReport, hangs, FLAG),
              FIELD_OF(SandboxReport, frames, RECORDS, &frame_schema),
              FIELD(SandboxReport, overflow, FLAG),
              FIELD_OF(SandboxReport, exit_stack, RECORDS, &frame_schema),
              FIELD_OF(SandboxReport, cause, RECORD, &caught_failure_schema),
              FIELD(SandboxReport, caught_signal, NUMBER), FIELD(SandboxReport, saw_thread, FLAG),
              FIELD_OF(SandboxReport, caught, RECORDS, &caught_failure_schema));

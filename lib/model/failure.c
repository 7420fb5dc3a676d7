#include "model/failure.h"

const char *const failure_kind_names[] = {"sanitizer", "assertion", "exception", "hang",
                                          "signal",    "exit",      "output",    NULL};

DEFINE_RECORD(Frame, frame, FIELD(Frame, function, TEXT), FIELD(Frame, file, TEXT),
              FIELD(Frame, line, NUMBER), FIELD(Frame, module, TEXT), FIELD(Frame, position, TEXT),
              FIELD(Frame, own, FLAG), FIELD(Frame, in_test, FLAG));

DEFINE_RECORD(Failure, failure, FIELD_OF(Failure, kind, CHOICE, failure_kind_names),
              FIELD(Failure, status, NUMBER), FIELD(Failure, title, TEXT),
              FIELD(Failure, detail, TEXT), FIELD(Failure, cause, TEXT),
              FIELD_OF(Failure, frames, RECORDS, &frame_schema), FIELD(Failure, overflow, FLAG),
              FIELD(Failure, wraps_cause, FLAG), FIELD(Failure, errors, TEXT),
              FIELD(Failure, output, TEXT), FIELD(Failure, expected, TEXT),
              FIELD(Failure, tests, TEXTS), FIELD(Failure, statement, TEXT),
              FIELD(Failure, has_unique_names, FLAG), FIELD(Failure, needs_each_test, FLAG),
              FIELD_OF(Failure, tally, RECORD, &tally_schema));

bool failure_is_failed_check(const Failure *failure) {
    const Frame *site = failure_site(failure);
    return failure->tests->len > 0 && failure->kind == KIND_ASSERTION && (!site || site->in_test);
}

bool failure_is_crash(const Failure *failure) {
    return failure->kind != KIND_EXIT && failure->kind != KIND_OUTPUT &&
           failure->kind != KIND_HANG && !failure_is_failed_check(failure);
}

bool failure_is_cut_report(const Failure *failure) {
    return failure->kind == KIND_SANITIZER && failure->status == SIGPIPE;
}

bool failure_may_be_handled(const Failure *before, const Failure *now) {
    return (failure_is_crash(before) || before->kind == KIND_HANG) && now->kind == KIND_EXIT &&
           before->tests->len == 0;
}

static const char *innermost_function(const Failure *failure) {
    return failure->frames->len > 0 ? ((const Frame *)failure->frames->pdata[0])->function : NULL;
}

int failure_likeness(const Failure *a, const Failure *b) {
    if (a->kind != b->kind || g_strcmp0(a->title, b->title) != 0)
        return a->kind == b->kind;
    return 2 + (g_strcmp0(innermost_function(a), innermost_function(b)) == 0);
}

const Frame *failure_site(const Failure *failure) {
    FOR_EACH (const Frame, frame, failure->frames)
        if (frame->own)
            return frame;
    return NULL;
}

bool failure_has_partial_path(const Failure *failure) {
    FOR_EACH (const Frame, frame, failure->frames)
        if (frame->file && frame->file[0] != '/')
            return true;
    return false;
}

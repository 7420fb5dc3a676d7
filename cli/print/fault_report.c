#include "print/fault_report.h"

#include "lang/lang.h"
#include "print/output.h"

enum {
    SOURCE_CONTEXT = 3,
    MAX_FRAMES = 16,
    MAX_PATCH_LINES = 60,
    MAX_TESTS = 50,
    MAX_LINKED = 10,
};

/* A report is still useful without sources, so a damaged history is no error here. */
GStrv fault_source_lines(const Faults *faults, const char *revision, const char *path) {
    g_autoptr(GError) ignored = NULL;
    g_autoptr(GBytes) bytes = faults_source(faults, revision, path, &ignored);
    return bytes ? output_lines(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
}

static void print_source(const Faults *faults, const FaultDetails *details) {
    const Frame *site = failure_site(details->fault->failure);
    const char *revision = details->failure_revision;
    g_auto(GStrv) lines =
        site && site->file && revision ? fault_source_lines(faults, revision, site->file) : NULL;
    if (!lines)
        return;
    g_autofree char *title = g_strdup_printf("%s at %.10s", site->file, revision);
    output_heading(title);
    for (int64_t line = MAX(site->line - SOURCE_CONTEXT, 1);
         line <= MIN(site->line + SOURCE_CONTEXT, g_strv_length(lines)); line++)
        output_styled(line == site->line ? STYLE_BAD : STYLE_PLAIN, "  %c %4" PRId64 " | %.*s",
                      line == site->line ? '>' : ' ', line, OUTPUT_MAX_WIDTH, lines[line - 1]);
}

/* Frames of which nothing is known may well be of different functions. */
static bool is_same_frame(const Frame *a, const Frame *b) {
    return (a->function || a->file) && g_strcmp0(a->function, b->function) == 0 &&
           g_strcmp0(a->file, b->file) == 0 && a->line == b->line;
}

/* Returns the length of a cycle of frames that starts at `first` and recurs 3 times, or 0. */
static guint cycle_at(const GPtrArray *frames, guint first, guint *repeats) {
    for (guint length = 1; length <= MAX_FRAMES / 2; length++) {
        guint same = 0;
        while (first + length + same < frames->len &&
               is_same_frame(frames->pdata[first + same], frames->pdata[first + length + same]))
            same++;
        *repeats = same / length;
        if (*repeats >= 3)
            return length;
    }
    return 0;
}

static void print_frame(const Frame *frame) {
    const char *function = frame->function ? frame->function : "?";
    if (frame->file)
        output_line("  %c %s  %s:%" PRId64, frame->own ? '*' : ' ', function, frame->file,
                    frame->line);
    else
        output_line("  %c %s  %s", frame->own ? '*' : ' ', function,
                    frame->module ? path_name(frame->module) : "");
}

/* The name of a program or library that is not the system's and has a frame without a name. */
static const char *find_stripped_module(const GPtrArray *frames, guint count) {
    for (guint i = 0; i < count; i++) {
        const Frame *frame = frames->pdata[i];
        if (!frame->function && !frame->file && frame->module && frame->module[0] == '/' &&
            !path_is_system(frame->module))
            return path_name(frame->module);
    }
    return NULL;
}

static void print_stack(const Failure *failure) {
    guint end = failure->frames->len;
    while (failure_site(failure) && !((Frame *)failure->frames->pdata[end - 1])->own)
        end--; /* leaves out the frames of the runtime's start-up */
    if (end > 0)
        output_heading("Stack, innermost first (* the project's own)");
    guint next = 0;
    for (guint shown = 0; next < end && shown < MAX_FRAMES;) {
        guint repeats = 0;
        guint length = cycle_at(failure->frames, next, &repeats);
        for (guint i = 0; i < MAX(length, 1); i++, shown++)
            print_frame(failure->frames->pdata[next + i]);
        next += length ? length * (repeats + 1) : 1;
        if (length)
            output_line("    ... %s %u times%s",
                        length == 1 ? "this frame recurs" : "these frames recur", repeats,
                        failure->overflow ? " and more" : "");
        if (length && failure->overflow)
            return;
    }
    if (next < end)
        output_line("    ... %u more", end - next);
    const char *stripped = find_stripped_module(failure->frames, end);
    if (stripped)
        output_line(
            "    %s is stripped, by -s or by strip. For names, leave that out or build under afid.",
            stripped);
    else if (end > 0 && failure_site(failure) && !failure_site(failure)->file)
        output_line("    Build with -g for files and lines.");
}

/* Prints the start of a sanitizer's report, or else the end of the output. */
static void print_output(const char *title, const char *text, FailureKind kind) {
    const char *report = text && kind == KIND_SANITIZER ? strstr(text, "==ERROR: ") : NULL;
    text = report ? report + strlen("==") : text;
    g_auto(GStrv) lines = output_lines(text, text ? strlen(text) : 0);
    guint count = g_strv_length(lines);
    guint first = report || count <= OUTPUT_MAX_LINES ? 0 : count - OUTPUT_MAX_LINES;
    if (count > 0)
        output_heading(title);
    for (guint i = first;
         i < count && i < first + (report ? 3 * OUTPUT_MAX_LINES : OUTPUT_MAX_LINES); i++) {
        if (report && g_str_has_prefix(lines[i], "SUMMARY: "))
            break;
        output_line("    %.*s", OUTPUT_MAX_WIDTH, lines[i]);
    }
}

/* Prints the first verdict and the last ones. */
static void print_verdicts(const GPtrArray *verdicts) {
    if (verdicts->len > 0)
        output_heading("Verdicts");
    FOR_EACH (const BuildVerdict, judged, verdicts) {
        const BuildRow *build = judged->build;
        const Verdict *verdict = judged->verdict;
        if (judged_index == 1 && verdicts->len > OUTPUT_MAX_LINES)
            output_line("    ...");
        if (!build || (judged_index > 0 && judged_index + OUTPUT_MAX_LINES <= verdicts->len))
            continue;
        g_autofree char *time = text_time(build->time);
        output_line("    %.10s  %s  %-7s %s%s", build->revision, time,
                    verdict->stale ? "none" : result_names[verdict->result],
                    verdict->detail ? verdict->detail : "",
                    build->wrapped ? "" : " (saved, or built without afid)");
    }
}

static void print_linked(const GPtrArray *linked, const char *subject) {
    guint shown = MIN(linked->len, MAX_LINKED);
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (guint i = 0; i < shown; i++) {
        if (i > 0)
            g_string_append(numbers, i + 1 == linked->len ? " and " : ", ");
        g_string_append_printf(numbers, "%" PRId64, ((const Fault *)linked->pdata[i])->number);
    }
    if (shown > 0)
        output_line("    %s fixed fault%s %s%s.", subject, text_plural(shown), numbers->str,
                    shown < linked->len ? " and more" : "");
}

static void print_proof(const FaultDetails *details) {
    const Fault *fault = details->fault;
    const Proof *proof = details->proof;
    const Isolation *isolation = proof ? proof->isolation : NULL;
    if (!resolution_is_fix(fault_triple(fault)->resolution))
        output_line("    This makes no triple: it goes back to older sources.");
    else if (!proof)
        output_line("    Provisional, until `afid verify` or the daemon has rebuilt both sides.");
    else if (proof->status == PROOF_ACCEPTED)
        output_line("    A person confirmed this fix with `afid accept`. afid's check did not.");
    else if (proof->status == PROOF_REVOKED)
        output_line("    It is no longer verified: %s", proof->reason);
    else if (proof->status != PROOF_VERIFIED)
        output_line("    It cannot be verified: %s", proof->reason);
    else
        output_line("    Verified by rebuilding both sides%s%s.", proof->reason ? "; " : "",
                    proof->reason ? proof->reason : "");
    if (proof && proof->status == PROOF_VERIFIED && proof->evidence)
        output_line("    Evidence: %s.", proof->evidence);
    for (guint i = 0; proof && i < proof->skipped->len; i++)
        output_line("    %.10s lies between them, and does not build.",
                    (const char *)proof->skipped->pdata[i]);
    if (isolation && isolation->kept < isolation->hunks)
        output_line("    %s %" PRId64 " of its %" PRId64 " hunks; `afid patch %s --full` has all.",
                    isolation->complete ? "It needs" : "It needs at most", isolation->kept,
                    isolation->hunks, details->name);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    FOR_EACH (Fault, linked, details->linked)
        if (!g_ptr_array_find(details->same_edit, linked, NULL))
            g_ptr_array_add(others, linked);
    print_linked(details->same_edit, "The same edit");
    print_linked(others, "The same build also");
}

static void print_fix(const Faults *faults, const FaultDetails *details) {
    const Fault *fault = details->fault;
    if (fault_is_hidden(fault)) {
        output_heading("No fix");
        output_line("    It stopped failing only because %s, in %.10s..%.10s.",
                    resolution_hiding_cause(fault->resolution), details->buggy_revision,
                    details->fixed_revision);
        return;
    }
    g_autoptr(GError) no_patch = NULL;
    g_autoptr(GString) patch = faults_patch(faults, fault, PATCH_SMALLEST, &no_patch);
    if (!patch)
        return;
    g_autofree char *title =
        g_strdup_printf("%s, %.10s..%.10s", fault->state == STATE_FIXED ? "Fix" : "Earlier fix",
                        details->buggy_revision, details->fixed_revision);
    output_heading(title);
    if (fault->mined) {
        output_line("    Mined from the commit %.10s:", fault->fixed_commit->id);
        g_auto(GStrv) message = output_lines(fault->mined->message, strlen(fault->mined->message));
        for (guint i = 0; message[i] && i < OUTPUT_MAX_LINES; i++)
            output_line("      | %s", message[i]);
    } else if (fault->fixed_commit)
        output_line("    Your commit %.10s has it: %s", fault->fixed_commit->id,
                    fault->fixed_commit->subject);
    print_proof(details);
    output_line(" ");
    g_auto(GStrv) lines = output_lines(patch->str, patch->len);
    for (guint i = 0; lines[i] && i < MAX_PATCH_LINES; i++)
        if (!g_str_has_prefix(lines[i], "diff --git ") && !g_str_has_prefix(lines[i], "index "))
            output_styled(output_style_of_patch_line(lines[i]), "    %.*s", OUTPUT_MAX_WIDTH,
                          lines[i]);
    if (g_strv_length(lines) > MAX_PATCH_LINES)
        output_line("    ... see `afid patch %s`", details->name);
}

static void print_tests(const FaultDetails *details) {
    const GPtrArray *tests = details->fault->failure->tests;
    if (tests->len < 2)
        return;
    output_heading("Tests that fail so");
    for (guint i = 0; i < MIN(tests->len, MAX_TESTS); i++)
        output_line("    %s", (const char *)tests->pdata[i]);
    if (tests->len > MAX_TESTS)
        output_line("    ... %u more; see `afid show %s --json`", tests->len - MAX_TESTS,
                    details->name);
}

static void print_remarks(const FaultDetails *details) {
    const Fault *fault = details->fault;
    const Steadiness *steadiness = fault->steadiness;
    if (fault->reason)
        output_line(details->is_unreproduced ? "    It does not replay: %s" : "    %s",
                    fault->reason);
    if (steadiness_is_flaky(steadiness))
        output_line("    It failed in %" PRId64 " of %" PRId64
                    " replays%s; a fix takes %d passes in a row.",
                    steadiness->failures, steadiness->runs,
                    steadiness->schedule ? " with its threads disturbed" : "",
                    steadiness_streak(steadiness));
    if (fault->introduced)
        output_line("    It began to fail with %.10s.", fault->introduced);
    FOR_EACH (const char, note, fault->notes) {
        g_auto(GStrv) lines = output_lines(note, strlen(note));
        for (guint i = 0; lines[i]; i++)
            output_line("    %-5s %s", i ? "" : "Note:", lines[i]);
    }
}

static void print_upload(const Upload *upload) {
    g_autofree char *due = text_time(upload->due);
    const char *reason = upload->reason ? upload->reason : "";
    const char *gap = upload->reason ? "; " : "";
    switch (upload->state) {
    case UPLOAD_WAITING:
        output_line("    Its upload waits until %s%s%s", due, gap, reason);
        break;
    case UPLOAD_HELD:
        output_line("    Its upload is held for you to review with `afid push`: %s", reason);
        break;
    case UPLOAD_SENT:
        output_line("    Its upload is at %s/faults/%s", upload->server, upload->uid);
        break;
    case UPLOAD_WITHDRAWING:
        output_line("    Its upload is yet to be withdrawn from %s%s%s", upload->server, gap,
                    reason);
        break;
    case UPLOAD_WITHDRAWN:
        output_line("    Its upload was withdrawn from %s", upload->server);
    }
}

void fault_print_report(const Faults *faults, const FaultDetails *details) {
    const Fault *fault = details->fault;
    const Failure *failure = fault->failure;
    g_autofree char *summary = failure_summary(failure, fault->program);
    g_autofree char *state = output_state(fault);
    g_autofree char *last = text_time(fault->last_seen);
    screen_hold();
    output_styled(STYLE_STRONG, "Fault %s: %s", details->name, summary);
    g_auto(GStrv) message =
        output_lines(failure->detail, failure->detail ? strlen(failure->detail) : 0);
    for (guint i = 0; message[i]; i++)
        output_line("    %s", message[i]);
    output_styled(output_style_of_state(fault), "    %s; seen %" PRId64 " time%s, last at %s",
                  state, fault->occurrences, text_plural(fault->occurrences), last);
    print_remarks(details);
    FOR_EACH (const Upload, upload, details->uploads)
        print_upload(upload);
    print_tests(details);
    print_source(faults, details);
    print_stack(failure);
    print_output("Stdout", failure->output, KIND_EXIT);
    print_output(failure->tests->len > 0 ? "Report" : "Stderr", failure->errors, failure->kind);
    FOR_EACH (const CaseRow, row, details->cases) {
        case_print_report(faults, row, row_index + 1, details->cases->len);
        if (g_ptr_array_find(details->unfixed, row, NULL))
            output_line(
                "    It still fails on the fix: either that is incomplete, or minimizing has "
                "made the input invalid.");
    }
    print_verdicts(details->verdicts);
    print_fix(faults, details);
}

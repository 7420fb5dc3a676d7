/* The result of `afid overhead` as text. */
#include "overhead/report.h"

#include "print/output.h"

#define METRIC_ROW "%-17s %10s %10s %7s  %-16s %s"
#define PART_ROW "  %-16s %9s %7s  %s"

enum {
    MAX_FUNCTIONS = 8
};

/* A short text that is returned by value, so that it need not be freed. */
typedef struct {
    char text[64];
} Figure;

static Figure G_GNUC_PRINTF(1, 2) figure(const char *format, ...) {
    Figure made;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

static Figure three_digits(double value, const char *unit) {
    return figure("%.*f %s", value >= 100 ? 0 : value >= 10 ? 1 : 2, value, unit);
}

static Figure duration(double ns) {
    if (ns >= NS_PER_S)
        return three_digits(ns / NS_PER_S, "s");
    return ns > 0 && ns < NS_PER_MS / 10.0 ? figure("%.3f ms", ns / NS_PER_MS)
                                           : three_digits(ns / NS_PER_MS, "ms");
}

static Figure amount(double value, Unit unit) {
    if (unit == UNIT_NANOSECONDS)
        return duration(value);
    if (unit == UNIT_BYTES) {
        g_autofree char *size = text_size((int64_t)value);
        return figure("%s", size);
    }
    return value >= 1e9   ? three_digits(value / 1e9, "G")
           : value >= 1e6 ? three_digits(value / 1e6, "M")
                          : figure("%.*f", value < 100 && value != trunc(value), value);
}

static Figure signed_duration(double ns) {
    return figure("%c%s", ns < 0 ? '-' : '+', duration(fabs(ns)).text);
}

static Figure ratio(double value) {
    return isnan(value) ? figure("-") : figure("%.*f", value >= 10 ? 1 : 3, value);
}

char *metric_counter_obstacle(const MetricMethod *method) {
    if (metric_uses_counter(method) || method->counter.kind == COUNTER_NONE)
        return NULL;
    if (!method->counter.obstacle)
        return g_strdup("its counter never ran");
    return method->counter.kind == COUNTER_CONTEXT_SWITCHES && counter_is_denied(&method->counter)
               ? g_strdup("perf counts them only where it may watch the kernel")
               : counter_explain(&method->counter);
}

static void print_source(const Overhead *overhead) {
    g_autofree char *obstacle = metric_counter_obstacle(&overhead->methods[METRIC_CPU]);
    if (overhead->source == FROM_RUSAGE)
        output_line("source   rusage, for want of perf events (%s); see `afid doctor`", obstacle);
    else
        output_line("source   %s counters of perf_event_open",
                    metric_source_names[overhead->source]);
}

static void print_metric(const Overhead *overhead, Metric metric) {
    const MetricMethod *method = &overhead->methods[metric];
    const Comparison *found = &overhead->comparisons[metric];
    if (method->source == FROM_NOWHERE) {
        g_autofree char *obstacle = metric_counter_obstacle(method);
        output_line("%-17s not counted: %s", method->title, obstacle);
        return;
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (found->change == CHANGE_WITHIN_NOISE)
        g_strv_builder_add(builder, "within noise");
    if (metric_uses_counter(method) && counter_is_partial(&method->counter))
        g_strv_builder_add(builder, "user mode only");
    if (method->source == FROM_RUSAGE && overhead->source != FROM_RUSAGE)
        g_strv_builder_add(builder, "from rusage");
    g_auto(GStrv) remarks = g_strv_builder_end(builder);
    g_autofree char *remark = g_strjoinv("; ", remarks);
    Figure interval = isnan(found->ratio.low) ? figure("-")
                                              : figure("%s to %s", ratio(found->ratio.low).text,
                                                       ratio(found->ratio.high).text);
    output_line(METRIC_ROW, method->title, amount(found->median.before, method->unit).text,
                amount(found->median.after, method->unit).text, ratio(found->ratio.value).text,
                interval.text, remark);
}

static void print_conclusion(const Comparison *wall) {
    Figure difference = signed_duration(wall->difference.value);
    Figure interval = figure("%s to %s", signed_duration(wall->difference.low).text,
                             signed_duration(wall->difference.high).text);
    if (wall->change == CHANGE_UNKNOWN)
        output_line("Wall time under afid: %s. It takes %d runs or more to tell that from noise.",
                    difference.text, STATISTICS_MIN_PAIRS);
    else
        output_line("Wall time under afid: %s (%s)%s.", difference.text, interval.text,
                    wall->change == CHANGE_WITHIN_NOISE ? ", which is within noise" : "");
}

static void print_part(const Overhead *overhead, Part part) {
    static const char *const titles[] = {"program", "preload library", "wrapper"};
    const Sampling *sampling = &overhead->sampling;
    double share = split_share(&sampling->split, part);
    const char *remark = part == PART_PRELOAD && !sampling->plan.counter.sees_kernel
                             ? "user mode only; its system calls count as the program's"
                             : "";
    if (isnan(share))
        output_line("  %-16s no sample fell into it", titles[part]);
    else
        output_line(PART_ROW, titles[part], duration(overhead_part_time(overhead, part)).text,
                    figure("%.1f%%", 100 * share).text, remark);
}

static void print_split(const Overhead *overhead) {
    const Sampling *sampling = &overhead->sampling;
    const uint64_t *samples = sampling->split.samples;
    if (sampling->runs == 0)
        output_line("CPU time of a wrapped run is not split: %s", sampling->obstacle);
    else
        output_line("CPU time of a wrapped run, by %" G_GUINT64_FORMAT
                    " samples of %s in %u more run%s",
                    samples[PART_PROGRAM] + samples[PART_PRELOAD] + samples[PART_WRAPPER],
                    counter_is_hardware(&sampling->plan.counter) ? "cycles" : "the software clock",
                    sampling->runs, text_plural(sampling->runs));
    for (Part part = 0; sampling->runs > 0 && part < PART_COUNT; part++)
        print_part(overhead, part);
    if (isnan(overhead->daemon_time))
        output_line("  %-16s not counted: it did not last", "daemon");
    else
        output_line(PART_ROW, "daemon", duration(overhead->daemon_time).text, "",
                    figure("in the background; %s for the first run",
                           duration(overhead->daemon_first_time).text)
                        .text);
}

static void print_functions(const Sampling *sampling) {
    const TimeSplit *split = &sampling->split;
    if (sampling->runs == 0 || split->spots->len == 0)
        return;
    output_heading(sampling->plan.counter.sees_kernel
                       ? "afid's hottest functions, with the kernel's work for them"
                       : "afid's hottest functions, in user mode");
    double all = (double)(split->samples[PART_PRELOAD] + split->samples[PART_WRAPPER]);
    for (guint i = 0; i < MIN(split->spots->len, MAX_FUNCTIONS); i++) {
        const HotSpot *spot = &g_array_index(split->spots, HotSpot, i);
        output_line("  %5.1f%%  %-32s %s", 100 * (double)spot->samples / all,
                    spot->function ? spot->function
                    : spot->file   ? "(no symbol)"
                                   : "(being loaded)",
                    spot->file ? path_name(spot->file) : "");
    }
}

void overhead_print_report(const Overhead *overhead, const GPtrArray *command) {
    g_autofree char *typed = text_command(command);
    output_line("command  %s", typed);
    output_line("runs     %u bare and %u wrapped, in turn, after a warm-up", overhead->runs,
                overhead->runs);
    print_source(overhead);
    output_line("%s", "");
    output_line(METRIC_ROW, "median", "bare", "wrapped", "ratio",
                figure("%d%% interval", STATISTICS_CONFIDENCE).text, "");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        print_metric(overhead, metric);
    output_line("%s", "");
    print_conclusion(&overhead->comparisons[METRIC_WALL]);
    output_line("%s", "");
    print_split(overhead);
    print_functions(&overhead->sampling);
    if (overhead->warnings->len > 0)
        output_line("%s", "");
    FOR_EACH (const char, warning, overhead->warnings)
        output_line("warning: %s", warning);
}

/* The result of `afid overhead` as JSON. */
#include "overhead/report.h"

#include "util/shown.h"

#include <sys/wait.h>

enum {
    MAX_FUNCTIONS = 25
};

static const char *const unit_names[] = {"seconds", "events", "bytes"};
static const char *const part_names[] = {"program", "preload", "wrapper"};

static json_t *number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *amount(double value, Unit unit) {
    if (unit == UNIT_NANOSECONDS)
        return number(value / (double)NS_PER_S);
    return value == trunc(value) ? json_integer((json_int_t)value) : number(value);
}

static json_t *interval(json_t *low, json_t *high) {
    json_t *both = json_pack("[oo]", low, high);
    if (!json_is_null(low))
        return both;
    json_decref(both);
    return json_null();
}

static json_t *within_noise(const Comparison *found) {
    return found->change == CHANGE_UNKNOWN ? json_null()
                                           : json_boolean(found->change == CHANGE_WITHIN_NOISE);
}

static json_t *metric_to_json(const MetricMethod *method, const Comparison *found) {
    Unit unit = method->unit;
    g_autofree char *obstacle = metric_counter_obstacle(method);
    return json_pack(
        "{so so so so so so so ss so sb so}", "bare", amount(found->median.before, unit), "wrapped",
        amount(found->median.after, unit), "ratio", number(found->ratio.value), "ratio_interval",
        interval(number(found->ratio.low), number(found->ratio.high)), "difference",
        amount(found->difference.value, unit), "difference_interval",
        interval(amount(found->difference.low, unit), amount(found->difference.high, unit)),
        "within_noise", within_noise(found), "unit", unit_names[unit], "source",
        shown_text(metric_source_names[method->source]), "user_mode_only",
        metric_uses_counter(method) && counter_is_partial(&method->counter), "reason",
        shown_text(obstacle));
}

static json_t *endings_to_json(const GArray *endings) {
    json_t *all = json_array();
    for (guint i = 0; i < endings->len; i++) {
        const EndingCount *ending = &g_array_index(endings, EndingCount, i);
        int status = ending->status;
        json_array_append_new(
            all,
            json_pack("{so so si}", "status",
                      WIFEXITED(status) ? json_integer(WEXITSTATUS(status)) : json_null(), "signal",
                      WIFSIGNALED(status) ? json_integer(WTERMSIG(status)) : json_null(), "runs",
                      ending->runs));
    }
    return all;
}

static json_t *functions_to_json(const GArray *spots) {
    json_t *all = json_array();
    for (guint i = 0; i < MIN(spots->len, MAX_FUNCTIONS); i++) {
        const HotSpot *spot = &g_array_index(spots, HotSpot, i);
        json_array_append_new(all, json_pack("{so so ss sI}", "function",
                                             shown_text(spot->function), "file",
                                             shown_text(spot->file), "part", part_names[spot->part],
                                             "samples", (json_int_t)spot->samples));
    }
    return all;
}

static json_t *profile_to_json(const Overhead *overhead) {
    const Sampling *sampling = &overhead->sampling;
    if (sampling->runs == 0)
        return json_null();
    const TimeSplit *split = &sampling->split;
    json_t *parts = json_object();
    for (Part part = 0; part < PART_COUNT; part++)
        json_object_set_new(parts, part_names[part],
                            json_pack("{so so sI}", "cpu",
                                      amount(overhead_part_time(overhead, part), UNIT_NANOSECONDS),
                                      "share", number(split_share(split, part)), "samples",
                                      (json_int_t)split->samples[part]));
    const Counter *counter = &sampling->plan.counter;
    return json_pack(
        "{ss sb si so sI so so}", "event", counter_is_hardware(counter) ? "cycles" : "task-clock",
        "user_mode_only", !counter->sees_kernel, "runs", sampling->runs, "interval",
        amount((double)sampling->plan.interval, UNIT_NANOSECONDS), "lost", (json_int_t)split->lost,
        "parts", parts, "functions", functions_to_json(split->spots));
}

json_t *overhead_to_json(const Overhead *overhead, const GPtrArray *command) {
    json_t *metrics = json_object();
    for (Metric i = 0; i < METRIC_COUNT; i++)
        json_object_set_new(metrics, overhead->methods[i].name,
                            metric_to_json(&overhead->methods[i], &overhead->comparisons[i]));
    json_t *endings = json_object();
    for (Side side = 0; side < SIDE_COUNT; side++)
        json_object_set_new(endings, overhead_side_names[side],
                            endings_to_json(overhead->endings[side]));
    return json_pack("{so ss si sf so so so so s{so so} so}", "command", shown_words(command),
                     "source", metric_source_names[overhead->source], "runs", overhead->runs,
                     "confidence", STATISTICS_CONFIDENCE / 100.0, "metrics", metrics, "endings",
                     endings, "profile", profile_to_json(overhead), "profile_reason",
                     shown_text(overhead->sampling.obstacle), "daemon", "cpu",
                     amount(overhead->daemon_time, UNIT_NANOSECONDS), "first_cpu",
                     amount(overhead->daemon_first_time, UNIT_NANOSECONDS), "warnings",
                     shown_words(overhead->warnings));
}

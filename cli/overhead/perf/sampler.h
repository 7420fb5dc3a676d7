/* Samples a process and all that it starts, from its next exec on.
 *
 * An inherited event can only be mapped for one CPU, so there is a ring for each. Their records are
 * merged, and visited in the order of their times. */
#pragma once

#include "overhead/perf/counters.h"
#include "overhead/perf/ring.h"

/* What to sample, and how often. */
typedef struct {
    Counter counter;
    uint64_t period;  /* events from one sample to the next */
    int64_t interval; /* the nanoseconds of computing that this comes to */
} SamplingPlan;

/* Cycles if a PMU can sample them, else the software clock. The interval is longer than was asked
 * for if the kernel would throttle that. */
bool sampler_plan(int64_t interval, SamplingPlan *plan, GError **error);

typedef struct Sampler Sampler;
typedef void SamplerVisit(const RingRecord *record, void *context);

Sampler *sampler_new(const SamplingPlan *plan, int pid, SamplerVisit *visit, void *context,
                     GError **error);

/* Readable when it is time to call sampler_collect. */
int sampler_descriptor(const Sampler *sampler);
void sampler_collect(Sampler *sampler);

/* Visits the remaining records before it frees the sampler. */
void sampler_free(Sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sampler, sampler_free)

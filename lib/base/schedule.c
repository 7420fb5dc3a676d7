#include "base/schedule.h"

#include "base/stamp.h"

#define AT(point) (1U << POINT_##point)
#define COUNT(array) (sizeof(array) / sizeof *(array))

Schedule schedule_of(int64_t seed) {
    static const Schedule kinds[] = {
        {.points = AT(CREATED)},
        {.points = AT(STARTED)},
        {.points = AT(RELEASED)},
        {.points = AT(ACQUIRED)},
        {.points = AT(ACQUIRING) | AT(RELEASING), .is_sparse = true},
        {.points = (1U << SCHEDULE_POINTS) - 1, .is_sparse = true},
    };
    static const int64_t sizes[] = {8 * NS_PER_MS, 40 * NS_PER_MS, NS_PER_MS / 2, 200 * NS_PER_MS};
    if (seed == 0)
        return (Schedule){0};
    uint64_t index = (uint64_t)seed - 1;
    uint64_t round = index / COUNT(kinds);
    Schedule schedule = kinds[index % COUNT(kinds)];
    schedule.seed = (uint64_t)seed;
    schedule.longest = sizes[round % COUNT(sizes)];
    schedule.has_one_processor = (index + round + round / COUNT(sizes)) % 3 == 2;
    return schedule;
}

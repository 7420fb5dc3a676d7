#include "overhead/profile.h"

#include "overhead/perf/functions.h"

#include <math.h>

typedef struct {
    uint64_t start;
    uint64_t size;
    uint64_t offset;
    const char *path;
} Mapping;

/* A process between one exec and the next. Its program is known only with its first mapping, so its
 * costs are credited when it ends. */
typedef struct {
    Profile *profile;
    GArray *mappings;
    guint threads;
    uint64_t samples;  /* outside the preload library */
    uint64_t unmapped; /* those of them that fell into no mapping */
    int64_t time;
} Image;

struct Profile {
    const char *preload; /* paths are interned */
    GPtrArray *wrappers;
    GHashTable *images;    /* by process */
    GHashTable *running;   /* by thread: since when it has had a processor */
    GHashTable *functions; /* by path */
    TimeSplit split;
};

static Part part_of(const Image *image) {
    bool is_wrapper = image->mappings->len > 0 &&
                      g_ptr_array_find(image->profile->wrappers,
                                       g_array_index(image->mappings, Mapping, 0).path, NULL);
    return is_wrapper ? PART_WRAPPER : PART_PROGRAM;
}

static void add_spot(Profile *profile, HotSpot spot) {
    GArray *spots = profile->split.spots;
    for (guint i = 0; i < spots->len; i++) {
        HotSpot *known = &g_array_index(spots, HotSpot, i);
        if (known->part == spot.part && known->file == spot.file &&
            known->function == spot.function) {
            known->samples += spot.samples;
            return;
        }
    }
    g_array_append_val(spots, spot);
}

static void end_image(gpointer data) {
    Image *image = data;
    Part part = part_of(image);
    image->profile->split.samples[part] += image->samples;
    image->profile->split.time[part] += image->time;
    if (part == PART_WRAPPER && image->unmapped > 0)
        add_spot(image->profile, (HotSpot){.part = part, .samples = image->unmapped});
    g_array_unref(image->mappings);
    g_free(image);
}

static Image *find_image(const Profile *profile, uint32_t pid) {
    return g_hash_table_lookup(profile->images, GUINT_TO_POINTER(pid));
}

/* Ends any Image that had the same process id. `parent` may be NULL. */
static Image *begin_image(Profile *profile, uint32_t pid, const Image *parent) {
    Image *image = g_new(Image, 1);
    *image = (Image){.profile = profile,
                     .mappings = parent ? g_array_copy(parent->mappings)
                                        : g_array_new(FALSE, FALSE, sizeof(Mapping)),
                     .threads = 1};
    g_hash_table_insert(profile->images, GUINT_TO_POINTER(pid), image);
    return image;
}

/* Makes an Image if there is none, since the record of its start may have been lost. */
static Image *image_of(Profile *profile, uint32_t pid) {
    Image *image = find_image(profile, pid);
    return image ? image : begin_image(profile, pid, NULL);
}

Profile *profile_new(const char *preload, const char *const *wrappers) {
    Profile *profile = g_new(Profile, 1);
    *profile = (Profile){
        .preload = g_intern_string(preload),
        .wrappers = g_ptr_array_new(),
        .images = g_hash_table_new_full(NULL, NULL, NULL, end_image),
        .running = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)functions_free),
        .split.spots = g_array_new(FALSE, FALSE, sizeof(HotSpot))};
    for (; *wrappers; wrappers++)
        g_ptr_array_add(profile->wrappers, (gpointer)g_intern_string(*wrappers));
    return profile;
}

void profile_free(Profile *profile) {
    g_hash_table_unref(profile->images);
    g_hash_table_unref(profile->running);
    g_hash_table_unref(profile->functions);
    g_ptr_array_unref(profile->wrappers);
    g_array_unref(profile->split.spots);
    g_free(profile);
}

/* There is no record of unmapping, so the newest mapping of an address is the one that holds. */
static const Mapping *find_mapping(const Image *image, uint64_t address) {
    for (guint i = image->mappings->len; i-- > 0;) {
        const Mapping *mapping = &g_array_index(image->mappings, Mapping, i);
        if (address - mapping->start < mapping->size)
            return mapping;
    }
    return NULL;
}

static const char *function_at(Profile *profile, const Mapping *mapping, uint64_t address) {
    Functions *functions = g_hash_table_lookup(profile->functions, mapping->path);
    if (!functions) {
        functions = functions_read(mapping->path);
        g_hash_table_insert(profile->functions, (gpointer)mapping->path, functions);
    }
    return g_intern_string(functions_find(functions, address - mapping->start + mapping->offset));
}

static void add_sample(Profile *profile, const RingRecord *sample) {
    Image *image = image_of(profile, sample->pid);
    const Mapping *mapping = find_mapping(image, sample->address);
    Part part = part_of(image);
    if (part == PART_PROGRAM && mapping && mapping->path == profile->preload) {
        part = PART_PRELOAD;
        profile->split.samples[part]++;
    } else {
        image->samples++;
        image->unmapped += !mapping;
    }
    if (mapping && part != PART_PROGRAM)
        add_spot(profile,
                 (HotSpot){part, mapping->path, function_at(profile, mapping, sample->address), 1});
}

static void start_clock(Profile *profile, const RingRecord *record) {
    g_hash_table_insert(profile->running, GUINT_TO_POINTER(record->tid),
                        g_memdup2(&record->time, sizeof record->time));
}

static void stop_clock(Profile *profile, const RingRecord *record) {
    const int64_t *since = g_hash_table_lookup(profile->running, GUINT_TO_POINTER(record->tid));
    if (since)
        image_of(profile, record->pid)->time += record->time - *since;
    g_hash_table_remove(profile->running, GUINT_TO_POINTER(record->tid));
}

void profile_add(Profile *profile, const RingRecord *record) {
    switch (record->kind) {
    case RING_SAMPLE:
        add_sample(profile, record);
        break;
    case RING_MAPPING:
        g_array_append_vals(image_of(profile, record->pid)->mappings,
                            &(Mapping){record->address, record->size, record->offset, record->path},
                            1);
        break;
    case RING_EXEC:
        stop_clock(profile, record);
        begin_image(profile, record->pid, NULL);
        start_clock(profile, record);
        break;
    case RING_FORK:
        if (record->pid == record->parent)
            image_of(profile, record->pid)->threads++;
        else
            begin_image(profile, record->pid, find_image(profile, record->parent));
        break;
    case RING_EXIT:
        stop_clock(profile, record);
        if (--image_of(profile, record->pid)->threads == 0)
            g_hash_table_remove(profile->images, GUINT_TO_POINTER(record->pid));
        break;
    case RING_SWITCH_IN:
        start_clock(profile, record);
        break;
    case RING_SWITCH_OUT:
        stop_clock(profile, record);
        break;
    case RING_LOST:
        profile->split.lost += record->size;
        /* A thread whose switch was lost would seem to have run all the while. */
        g_hash_table_remove_all(profile->running);
        break;
    }
}

static int compare_samples(gconstpointer a, gconstpointer b) {
    uint64_t left = ((const HotSpot *)a)->samples;
    uint64_t right = ((const HotSpot *)b)->samples;
    return (left < right) - (left > right);
}

TimeSplit profile_split(Profile *profile, int64_t interval) {
    g_hash_table_remove_all(profile->images);
    TimeSplit split = profile->split;
    int64_t sampled = (int64_t)split.samples[PART_PRELOAD] * interval;
    split.time[PART_PRELOAD] = MIN(sampled, split.time[PART_PROGRAM]);
    split.time[PART_PROGRAM] -= split.time[PART_PRELOAD];
    g_array_sort(g_array_ref(split.spots), compare_samples);
    return split;
}

double split_share(const TimeSplit *split, Part part) {
    int64_t all = split->time[PART_PROGRAM] + split->time[PART_PRELOAD] + split->time[PART_WRAPPER];
    return split->time[part] > 0 ? (double)split->time[part] / (double)all : NAN;
}

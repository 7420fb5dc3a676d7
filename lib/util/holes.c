#include "util/holes.h"

#include "base/copy.h"

#define MAX_HOLE_BYTES (INT64_C(1) << 50)

static bool copy_part(int from, int64_t start, int64_t end, int to) {
    int64_t copied = copy_range(from, start, end - start, to);
    if (copied != end - start)
        errno = copied < 0 ? (int)-copied : EIO;
    return copied == end - start;
}

bool holes_remove(int from, int to, GArray *holes) {
    int64_t size = stamp_of_fd(from).size;
    int64_t held = 0;
    for (int64_t at = 0; at < size;) {
        Extent data = file_next_extent(from, at, size);
        if (data.start > at)
            g_array_append_vals(holes, (int64_t[]){held, data.start - at}, 2);
        if (!copy_part(from, data.start, data.end, to))
            return false;
        held += data.end - data.start;
        at = data.end;
    }
    return true;
}

bool holes_insert(int from, int to, const GArray *holes) {
    int64_t size = stamp_of_fd(from).size;
    int64_t done = 0;
    for (guint i = 0; holes && i + 1 < holes->len; i += 2) {
        int64_t end = MIN(g_array_index(holes, int64_t, i), size);
        if (!copy_part(from, done, end, to) ||
            lseek(to, g_array_index(holes, int64_t, i + 1), SEEK_CUR) < 0)
            return false;
        done = end;
    }
    return done < size ? copy_part(from, done, size, to)
                       : ftruncate(to, lseek(to, 0, SEEK_CUR)) == 0;
}

bool holes_are_valid(const GArray *holes) {
    int64_t held = 0;
    int64_t total = 0;
    for (guint i = 0; i + 1 < holes->len; i += 2) {
        int64_t length = g_array_index(holes, int64_t, i + 1);
        if (g_array_index(holes, int64_t, i) < held || length <= 0 ||
            length > MAX_HOLE_BYTES - total)
            return false;
        held = g_array_index(holes, int64_t, i);
        total += length;
    }
    return holes->len % 2 == 0;
}

#include "base/copy.h"

#include "base/sys.h"

#include <errno.h>
#include <unistd.h>

int64_t copy_range(int from, int64_t offset, int64_t length, int to) {
    /* copy_file_range shares extents where it can, but does not cross file systems. */
    long method = SYS_copy_file_range;
    int64_t done = 0;
    while (done < length) {
        int64_t position = offset + done;
        long count = method == SYS_sendfile
                         ? sys_call(SYS_sendfile, to, from, &position, length - done)
                         : sys_call(SYS_copy_file_range, from, &position, to, 0, length - done);
        if (count == -EINTR)
            continue;
        if (count < 0 && method != SYS_sendfile)
            method = SYS_sendfile;
        else if (count < 0)
            return count;
        else if (count == 0)
            break;
        else
            done += count;
    }
    return done;
}

Extent file_next_extent(int fd, int64_t offset, int64_t size) {
    long position = sys_call(SYS_lseek, fd, 0, SEEK_CUR);
    long start = sys_call(SYS_lseek, fd, offset, SEEK_DATA);
    long end = start < 0 ? start : sys_call(SYS_lseek, fd, start, SEEK_HOLE);
    sys_call(SYS_lseek, fd, position, SEEK_SET);
    if (start == -ENXIO || start >= size)
        return (Extent){size, size};
    return (Extent){start < 0 ? offset : start, end <= start || end > size ? size : end};
}

int64_t copy_sparse(int from, int64_t length, int to) {
    for (int64_t at = 0; at < length;) {
        Extent data = file_next_extent(from, at, length);
        sys_call(SYS_lseek, to, data.start, SEEK_SET);
        int64_t copied = copy_range(from, data.start, data.end - data.start, to);
        if (copied != data.end - data.start)
            return copied < 0 ? copied : data.start + copied;
        at = data.end;
    }
    long result = sys_call(SYS_ftruncate, to, length);
    return result < 0 ? result : length;
}

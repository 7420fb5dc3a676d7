#include "base/copy.h"

#include "base/sys.h"

#include <errno.h>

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

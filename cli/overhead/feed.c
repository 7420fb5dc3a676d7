#include "overhead/feed.h"

#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define KEPT_FILE "stdin"

enum {
    CHUNK = 1 << 16,
    MAX_KEPT_GB = 4,
    GB_SHIFT = 30,
};

struct Feed {
    int direct;  /* what each run gets, if it needs no pipe */
    off_t start; /* in that */
    int kept;
    off_t size; /* of what is kept */
    bool has_ended;
    off_t sent;
    int pipe[2]; /* we hold on to the run's end too, and so never meet SIGPIPE */
};

Feed *feed_new(int folder, GError **error) {
    g_autoptr(Feed) feed = g_new(Feed, 1);
    *feed = (Feed){.direct = -1, .kept = -1, .pipe = {-1, -1}};
    unsigned mode = stamp_of_fd(STDIN_FILENO).mode;
    if (S_ISFIFO(mode) || S_ISSOCK(mode))
        feed->kept = openat(folder, KEPT_FILE, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    else if (isatty(STDIN_FILENO))
        feed->direct = open("/dev/null", O_RDONLY | O_CLOEXEC);
    else
        feed->direct = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (feed->kept < 0 && feed->direct < 0) {
        error_set(error, AFID_ERROR_FAILED, errno, "cannot keep stdin");
        return NULL;
    }
    feed->start = lseek(feed->direct, 0, SEEK_CUR);
    return g_steal_pointer(&feed);
}

void feed_free(Feed *feed) {
    fd_clear(&feed->direct);
    fd_clear(&feed->kept);
    fd_clear(&feed->pipe[0]);
    fd_clear(&feed->pipe[1]);
    g_free(feed);
}

static bool send_more(Feed *feed, GError **error) {
    if (feed->sent < feed->size &&
        splice(feed->kept, &feed->sent, feed->pipe[1], NULL, (size_t)(feed->size - feed->sent),
               SPLICE_F_NONBLOCK) < 0 &&
        errno != EAGAIN && errno != EINTR)
        return FAIL_ERRNO(error, "cannot pass stdin on");
    if (feed->sent == feed->size && feed->has_ended)
        fd_clear(&feed->pipe[1]);
    return true;
}

static bool take_more(Feed *feed, GError **error) {
    char bytes[CHUNK];
    ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
    if (count < 0)
        return errno == EAGAIN || errno == EINTR || FAIL_ERRNO(error, "cannot read stdin");
    feed->has_ended = count == 0;
    feed->size += count;
    if (feed->size > (off_t)MAX_KEPT_GB << GB_SHIFT)
        return FAIL(error, "a pipe on stdin may bring up to %d GB; give a file instead",
                    MAX_KEPT_GB);
    return file_write_all(feed->kept, bytes, (size_t)count) ||
           FAIL_ERRNO(error, "cannot keep stdin");
}

int feed_rewind(Feed *feed, GError **error) {
    if (feed->direct >= 0) {
        lseek(feed->direct, feed->start, SEEK_SET);
        return feed->direct;
    }
    fd_clear(&feed->pipe[0]);
    fd_clear(&feed->pipe[1]);
    feed->sent = 0;
    bool is_open = pipe2(feed->pipe, O_CLOEXEC) == 0 || FAIL_ERRNO(error, "cannot make a pipe");
    return is_open && send_more(feed, error) ? feed->pipe[0] : -1;
}

struct pollfd feed_awaits(const Feed *feed) {
    if (feed->pipe[1] >= 0 && feed->sent == feed->size)
        return (struct pollfd){STDIN_FILENO, POLLIN, 0};
    return (struct pollfd){feed->pipe[1], POLLOUT, 0};
}

bool feed_advance(Feed *feed, GError **error) {
    return (feed->sent < feed->size || take_more(feed, error)) && send_more(feed, error);
}

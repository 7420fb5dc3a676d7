#include "overhead/repeated_stdin.h"

#define KEPT_FILE "stdin"

enum {
    CHUNK = 1 << 16,
    MAX_KEPT_GB = 4,
    GB_SHIFT = 30,
};

struct RepeatedStdin {
    int direct;  /* what each run gets, if it needs no pipe; else -1 */
    off_t start; /* the offset in `direct` at which each run starts */
    int kept;    /* a file with all that has come through the pipe so far */
    off_t size;  /* of `kept` */
    bool has_ended;
    off_t sent;
    int pipe[2]; /* the read end stays open here too, so that writing never raises SIGPIPE */
};

RepeatedStdin *repeated_stdin_new(int folder, GError **error) {
    g_autoptr(RepeatedStdin) input = g_new(RepeatedStdin, 1);
    *input = (RepeatedStdin){.direct = -1, .kept = -1, .pipe = {-1, -1}};
    unsigned mode = stamp_of_fd(STDIN_FILENO).mode;
    if (S_ISFIFO(mode) || S_ISSOCK(mode))
        input->kept = openat(folder, KEPT_FILE, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    else if (isatty(STDIN_FILENO))
        input->direct = open("/dev/null", O_RDONLY | O_CLOEXEC);
    else
        input->direct = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (input->kept < 0 && input->direct < 0)
        return FAIL_ERRNO_WITH(NULL, error, "cannot keep stdin");
    input->start = lseek(input->direct, 0, SEEK_CUR);
    return g_steal_pointer(&input);
}

void repeated_stdin_free(RepeatedStdin *input) {
    fd_clear(&input->direct);
    fd_clear(&input->kept);
    fd_clear(&input->pipe[0]);
    fd_clear(&input->pipe[1]);
    g_free(input);
}

static bool send_more(RepeatedStdin *input, GError **error) {
    if (input->sent < input->size &&
        splice(input->kept, &input->sent, input->pipe[1], NULL, (size_t)(input->size - input->sent),
               SPLICE_F_NONBLOCK) < 0 &&
        errno != EAGAIN && errno != EINTR)
        return FAIL_ERRNO(error, "cannot pass stdin on");
    if (input->sent == input->size && input->has_ended)
        fd_clear(&input->pipe[1]);
    return true;
}

static bool take_more(RepeatedStdin *input, GError **error) {
    char bytes[CHUNK];
    ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
    if (count < 0)
        return errno == EAGAIN || errno == EINTR || FAIL_ERRNO(error, "cannot read stdin");
    input->has_ended = count == 0;
    input->size += count;
    if (input->size > (off_t)MAX_KEPT_GB << GB_SHIFT)
        return FAIL(error, "a pipe on stdin may bring up to %d GB; give a file instead",
                    MAX_KEPT_GB);
    return file_write_all(input->kept, bytes, (size_t)count) ||
           FAIL_ERRNO(error, "cannot keep stdin");
}

int repeated_stdin_rewind(RepeatedStdin *input, GError **error) {
    if (input->direct >= 0) {
        lseek(input->direct, input->start, SEEK_SET);
        return input->direct;
    }
    fd_clear(&input->pipe[0]);
    fd_clear(&input->pipe[1]);
    input->sent = 0;
    bool is_open = pipe2(input->pipe, O_CLOEXEC) == 0 || FAIL_ERRNO(error, "cannot make a pipe");
    return is_open && send_more(input, error) ? input->pipe[0] : -1;
}

struct pollfd repeated_stdin_pollfd(const RepeatedStdin *input) {
    if (input->pipe[1] >= 0 && input->sent == input->size)
        return (struct pollfd){STDIN_FILENO, POLLIN, 0};
    return (struct pollfd){input->pipe[1], POLLOUT, 0};
}

bool repeated_stdin_advance(RepeatedStdin *input, GError **error) {
    return (input->sent < input->size || take_more(input, error)) && send_more(input, error);
}

#include "print/screen.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum {
    EXIT_NOT_FOUND = 127
};

static int terminal = -1; /* the real stdout, while the output is held back */

static bool is_dumb(void) {
    return !g_getenv("TERM") || strcmp(g_getenv("TERM"), "dumb") == 0;
}

const Screen *screen_get(void) {
    static Screen screen;
    static bool is_known;
    struct winsize size = {0};
    const char *refusal = g_getenv("NO_COLOR");
    if (!is_known && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
        screen = (Screen){true, !is_dumb() && !(refusal && *refusal), size.ws_col, size.ws_row};
    is_known = true;
    return &screen;
}

guint screen_width_of(const char *text) {
    guint width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        if (g_ascii_isprint(*text)) {
            width++;
            continue;
        }
        gunichar character = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}

/* Returns NULL if the user wants no pager. */
static const char *pager_command(void) {
    const char *pager = g_getenv("AFID_PAGER") ? g_getenv("AFID_PAGER") : g_getenv("PAGER");
    if (!pager || strcmp(pager, "less") == 0)
        return is_dumb() ? NULL : "less -R";
    return *pager && strcmp(pager, "cat") != 0 ? pager : NULL;
}

/* A command in the background gets no pager, which would be stopped when it asked for a key. */
void screen_hold(void) {
    pid_t foreground = tcgetpgrp(STDOUT_FILENO);
    if (!screen_get()->rows || !pager_command() || (foreground > 0 && foreground != getpgrp()))
        return;
    g_auto(Fd) held = memfd_create("afid-output", MFD_CLOEXEC);
    terminal = held < 0 || fflush(stdout) != 0 ? -1 : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (terminal >= 0)
        dup2(held, STDOUT_FILENO);
}

static bool fits(GBytes *output) {
    const Screen *screen = screen_get();
    g_autofree char *text =
        text_from_output(g_bytes_get_data(output, NULL), g_bytes_get_size(output));
    g_auto(GStrv) lines = g_strsplit(text, "\n", (int)screen->rows + 1);
    guint rows = 0;
    for (char **line = lines; *line; line++)
        rows += 1 + (MAX(screen_width_of(*line), 1) - 1) / MAX(screen->columns, 1);
    return rows <= screen->rows;
}

/* Returns false if the pager is not installed. */
static bool page(int held) {
    g_auto(GStrv) variables = g_environ_setenv(g_get_environ(), "LESS", "FX", FALSE);
    char *command[] = {"/bin/sh", "-c", (char *)pager_command(), NULL};
    GPid pid = 0;
    int status = 0;
    if (lseek(held, 0, SEEK_SET) < 0 ||
        !g_spawn_async_with_fds(NULL, command, variables,
                                G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                                &pid, held, -1, -1, NULL))
        return false;
    (void)signal(SIGINT, SIG_IGN);
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    return !WIFEXITED(status) || WEXITSTATUS(status) != EXIT_NOT_FOUND;
}

void screen_release(void) {
    if (terminal < 0)
        return;
    (void)fflush(stdout);
    g_auto(Fd) held = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    dup2(terminal, STDOUT_FILENO);
    fd_clear(&terminal);
    g_autoptr(GBytes) output = file_map(held);
    if (output && g_bytes_get_size(output) > 0 && (fits(output) || !page(held)))
        (void)fwrite(g_bytes_get_data(output, NULL), 1, g_bytes_get_size(output), stdout);
}

/* `serve`: starts the HTTP server, and does its periodic work until a signal ends it. */
#include "commands.h"

#include "share/bundle/bundle.h"
#include "site/site.h"

#include <malloc.h>

enum {
    MEGABYTE = 1 << 20,
    MAX_OPTION = 1000000,
    TICK_NANOSECONDS = 250000000,
    SWEEP_SECONDS = 60,
    ARENAS = 4,
    QUOTA_NOT_GIVEN = G_MININT,
};

typedef struct {
    char *listen;
    char *certificate;
    char *key;
    gboolean is_public;
    gboolean is_behind_proxy;
    gboolean logs_requests;
    int quota;
    int max_upload;
    int max_unpacked;
    int rate;
    int timeout;
    int lease;
} Options;

static void options_clear(Options *options) {
    g_free(options->listen);
    g_free(options->certificate);
    g_free(options->key);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static bool check_numbers(const GOptionEntry *entries, const Options *options, GError **error) {
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        int least = entry->arg_data != &options->rate && entry->arg_data != &options->quota;
        const int *number = entry->arg == G_OPTION_ARG_INT ? entry->arg_data : NULL;
        if (number && (number != &options->quota || *number != QUOTA_NOT_GIVEN) &&
            (*number < least || *number > MAX_OPTION))
            return FAIL(error, "--%s takes a number from %d to %d", entry->long_name, least,
                        MAX_OPTION);
    }
    return true;
}

static bool read_options(Invocation *invocation, Options *options) {
    const GOptionEntry entries[] = {
        {"listen", 0, 0, G_OPTION_ARG_FILENAME, &options->listen,
         "The address (127.0.0.1:8340); port 0 takes a free one", "HOST:PORT"},
        {"public", 0, 0, G_OPTION_ARG_NONE, &options->is_public, "Reading needs no token", NULL},
        {"tls-cert", 0, 0, G_OPTION_ARG_FILENAME, &options->certificate,
         "Serve HTTPS with this chain of certificates, in PEM", "FILE"},
        {"tls-key", 0, 0, G_OPTION_ARG_FILENAME, &options->key, "Its key, in PEM", "FILE"},
        {"behind-proxy", 0, 0, G_OPTION_ARG_NONE, &options->is_behind_proxy,
         "Believe X-Forwarded-For and X-Forwarded-Proto", NULL},
        {"no-request-log", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &options->logs_requests,
         "Do not write a line to stderr for each request", NULL},
        {"quota", 0, 0, G_OPTION_ARG_INT, &options->quota,
         "For all faults of one token's name (1024, or less on a small disk); 0 for no limit",
         "MB"},
        {"max-upload", 0, 0, G_OPTION_ARG_INT, &options->max_upload, "Of one bundle (512)", "MB"},
        {"max-unpacked", 0, 0, G_OPTION_ARG_INT, &options->max_unpacked,
         "Of one bundle when it is unpacked (2048)", "MB"},
        {"rate", 0, 0, G_OPTION_ARG_INT, &options->rate,
         "Requests a second of one participant or address (1000); 0 for no limit", "N"},
        {"timeout", 0, 0, G_OPTION_ARG_INT, &options->timeout, "For a slow client (30)", "SECONDS"},
        {"lease", 0, 0, G_OPTION_ARG_INT, &options->lease,
         "For which a verifier holds a fault (1800)", "SECONDS"},
        {0},
    };
    return invocation_parse(invocation, entries) &&
           check_numbers(entries, options, &invocation->error) &&
           (!options->certificate == !options->key ||
            FAIL(&invocation->error, "--tls-cert and --tls-key go together"));
}

static void prepare_process(sigset_t *stop_signals) {
    /* Large buffers go back to the system, and a thousand threads do not each keep a heap. */
    mallopt(M_MMAP_THRESHOLD, MEGABYTE);
    mallopt(M_TRIM_THRESHOLD, 4 * MEGABYTE);
    mallopt(M_ARENA_MAX, ARENAS);
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    sigemptyset(stop_signals);
    sigaddset(stop_signals, SIGINT);
    sigaddset(stop_signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, stop_signals, NULL);
}

static void sweep(void *repository, void *unused G_GNUC_UNUSED) {
    g_autoptr(GError) error = NULL;
    if (!repository_has_its_files(repository, &error) || !repository_sweep(repository, &error))
        log_failure(error->message);
    repository_keep_reserve(repository);
}

/* Sweeping has a thread of its own, since it may have to wait long for the file store. */
static void run_until(const sigset_t *stop_signals, Httpd *httpd, Repository *repository) {
    GThreadPool *sweeper = g_thread_pool_new(sweep, NULL, 1, TRUE, NULL);
    g_autoptr(GTimer) since_sweep = g_timer_new();
    while (sigtimedwait(stop_signals, NULL, &(struct timespec){.tv_nsec = TICK_NANOSECONDS}) < 0) {
        httpd_close_slow_clients(httpd);
        if (g_timer_elapsed(since_sweep, NULL) < SWEEP_SECONDS ||
            g_thread_pool_unprocessed(sweeper))
            continue;
        g_thread_pool_push(sweeper, repository, NULL);
        g_timer_start(since_sweep);
    }
    g_thread_pool_free(sweeper, TRUE, TRUE);
}

static Site *make_site(Repository *repository, const Options *options) {
    int64_t quota = options->quota == QUOTA_NOT_GIVEN ? repository_default_quota(repository)
                    : options->quota == 0             ? NO_QUOTA
                                                      : (int64_t)options->quota * MEGABYTE;
    return site_new(repository,
                    &(SiteOptions){options->is_public, (int64_t)options->max_upload * MEGABYTE,
                                   (int64_t)options->max_unpacked * MEGABYTE, quota, options->rate,
                                   options->lease, options->logs_requests});
}

static Exit run(Invocation *invocation) {
    g_auto(Options) options = {.logs_requests = TRUE,
                               .quota = QUOTA_NOT_GIVEN,
                               .max_upload = 512,
                               .max_unpacked = BUNDLE_MAX_UNPACKED / MEGABYTE,
                               .rate = 1000,
                               .timeout = 30,
                               .lease = 1800};
    if (!read_options(invocation, &options))
        return EXIT_TROUBLE;
    sigset_t stop_signals;
    prepare_process(&stop_signals);
    g_autoptr(Repository) repository = repository_open(&invocation->location, &invocation->error);
    if (!repository)
        return EXIT_TROUBLE;
    sweep(repository, NULL);
    g_autoptr(Site) site = make_site(repository, &options);
    if (!server_log_start(&invocation->error))
        return EXIT_TROUBLE;
    Httpd *httpd = httpd_start(&(HttpdOptions){options.listen ? options.listen : "127.0.0.1:8340",
                                               options.certificate, options.key, options.timeout,
                                               options.is_behind_proxy, site_begin, site_end, site},
                               &invocation->error);
    if (httpd) {
        printf("listening on %s\n", httpd_url(httpd));
        (void)fflush(stdout);
        run_until(&stop_signals, httpd, repository);
        httpd_stop(httpd);
    }
    server_log_stop();
    return httpd ? EXIT_DONE : EXIT_TROUBLE;
}

const Command serve_command = {"serve", NULL, "Serves the API and the pages", run};

#include "run/replay/time_zone.h"

#include "run/replay/path_calls.h"

static bool is_live(const char *path, GBytes *recorded) {
    g_autoptr(GBytes) live = ambient_read_zone_file(path);
    return live && recorded ? g_bytes_equal(live, recorded) : live == recorded;
}

static GBytes *recorded_name(const Ambient *ambient) {
    return ambient->zone_name ? g_bytes_new(ambient->zone_name, strlen(ambient->zone_name)) : NULL;
}

bool time_zone_init(TimeZone *zone, const ReplayRequest *request, GError **error) {
    const Ambient *ambient = request->test_case->ambient;
    if (!ambient)
        return true;
    if (ambient->zone && !(zone->rules = replay_read_content(request, ambient->zone, error)))
        return false;
    g_autofree char *link = g_file_read_link(AMBIENT_ZONE_FILE, NULL);
    g_autoptr(GBytes) name = recorded_name(ambient);
    if (!is_live(AMBIENT_ZONE_FILE, zone->rules) || !is_live(AMBIENT_ZONE_NAME_FILE, name) ||
        g_strcmp0(link, ambient->zone_link) != 0)
        zone->ambient = ambient;
    return true;
}

void time_zone_clear(TimeZone *zone) {
    g_bytes_unref(zone->rules);
}

static void answer_open(const Request *request, GBytes *bytes) {
    g_auto(Fd) fd =
        bytes ? file_in_memory(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : -1;
    int number = fd < 0 ? -ENOENT : request_answer_with(request, fd, -1, request_flags(request));
    if (number < 0)
        request_answer(request, number);
}

bool time_zone_answer(const TimeZone *zone, const Request *request) {
    const SystemCall *call = request->call;
    bool reads = call->kind == SYSCALL_OPEN &&
                 (request_flags(request) & (O_ACCMODE | O_PATH | O_DIRECTORY)) == O_RDONLY;
    char path[sizeof AMBIENT_ZONE_FILE];
    if (!zone->ambient || !(reads || call->action == ACTION_READ_LINK) ||
        !request_string(request, request_argument(request, call->path), path, sizeof path))
        return false;
    g_autoptr(GBytes) name = recorded_name(zone->ambient);
    if (reads && strcmp(path, AMBIENT_ZONE_NAME_FILE) == 0)
        answer_open(request, name);
    else if (strcmp(path, AMBIENT_ZONE_FILE) != 0)
        return false;
    else if (reads)
        answer_open(request, zone->rules);
    else if (zone->ambient->zone_link)
        path_calls_answer_readlink(request, zone->ambient->zone_link);
    else
        request_answer(request, zone->rules ? -EINVAL : -ENOENT);
    return true;
}

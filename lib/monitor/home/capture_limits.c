#include "monitor/home/capture_limits.h"

#include "base/stamp.h"
#include "monitor/home/home.h"

#include <fcntl.h>
#include <string.h>

#define LIMITS_FILE "limits"

typedef struct {
    Stamp settings;
    CaptureLimits limits;
} SavedLimits;

static Stamp stamp_of_settings(void) {
    char path[PATH_MAX];
    return home_settings_file(path) ? stamp_of_path(AT_FDCWD, path, 0) : (Stamp){0};
}

bool capture_limits_load(int home, CaptureLimits *limits) {
    *limits = (CaptureLimits){CAPTURE_DEFAULT_MAX_SIZE, CAPTURE_DEFAULT_MAX_INPUT};
    Stamp settings = stamp_of_settings();
    if (settings.mode == 0)
        return true;
    char bytes[sizeof(SavedLimits) + 1];
    if (home_read_file(home, LIMITS_FILE, bytes, sizeof bytes) != sizeof(SavedLimits))
        return false;
    SavedLimits saved;
    memcpy(&saved, bytes, sizeof saved);
    if (!stamp_same_version(&saved.settings, &settings))
        return false;
    *limits = saved.limits;
    return true;
}

void capture_limits_save(int home, const CaptureLimits *limits) {
    SavedLimits saved = {stamp_of_settings(), *limits};
    home_write_file(home, LIMITS_FILE, &saved, sizeof saved);
}

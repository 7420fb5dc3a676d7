/* Finds afid's installed files, and collects what a hook has to tell the user. */
#include "project/hooks/hooks_parts.h"

#include "monitor/home/home.h"

char *installation_path(const char *name) {
    char prefix[PATH_MAX] = "/";
    home_helper("../..", prefix);
    g_autofree char *tidy = g_canonicalize_filename(prefix, "/");
    return g_canonicalize_filename(name, tidy);
}

void hook_remark(const HookRequest *request, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(request->remarks, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

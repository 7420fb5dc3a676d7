/* Finds the make, ninja or ctest that started a wrapped command without being wrapped itself. */
#include "capture/recording.h"

#include "base/proc.h"

BuildSystem *capture_build_system(void) {
    int pid = proc_find_build_system(getppid());
    g_autofree char *arguments_path = g_strdup_printf("/proc/%d/cmdline", pid);
    g_autofree char *cwd_path = g_strdup_printf("/proc/%d/cwd", pid);
    g_autofree char *words = NULL;
    gsize size = 0;
    g_autoptr(BuildSystem) system = build_system_new();
    system->cwd = pid ? g_file_read_link(cwd_path, NULL) : NULL;
    if (!record_is_canonical_path(system->cwd) ||
        !g_file_get_contents(arguments_path, &words, &size, NULL))
        return NULL;
    /* -C is left out, because the working directory is already that folder. */
    for (const char *word = words; word < words + size; word += strlen(word) + 1)
        if (strcmp(word, "-C") == 0 && word + sizeof "-C" < words + size)
            word += sizeof "-C";
        else if (!str_after(word, "-C") && !str_after(word, "--directory="))
            g_ptr_array_add(system->argv, g_strdup(word));
    system->pid = pid;
    system->started = (int64_t)proc_stat(pid).started;
    return system->argv->len > 0 ? g_steal_pointer(&system) : NULL;
}

bool capture_is_below_test_runner(void) {
    g_autoptr(BuildSystem) system = capture_build_system();
    if (!system)
        return false;
    Process process = {.executable = system->argv->pdata[0], .arguments = system->argv};
    return framework_is_test_run(&process);
}

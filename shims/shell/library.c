/* The entry points by which bash and zsh load this library, and its replacement for execve. */
#include "shell.h"

#include "base/paths.h"
#include "base/str.h"
#include "base/tools.h"
#include "monitor/home/opt_in.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char wrapper[PATH_MAX];

/* Executes the command under afid. Returns only if that fails. */
static void exec_wrapper(const char *path, char *const *arguments, char *const *variables) {
    char *const head[] = {"afid", "--program", (char *)path, "--"};
    size_t size = (str_count(arguments) + 1) * sizeof *arguments;
    char *words = malloc(sizeof head + size);
    if (!words)
        return;
    memcpy(words, head, sizeof head);
    memcpy(words + sizeof head, arguments, size);
    execve(wrapper, (char *const *)words, variables);
    free(words);
}

static int execute(const char *path, char *const *arguments, char *const *variables) {
    if (!arguments[0] || !variables)
        return execve(path, arguments, variables);
    if (should_wrap(path, arguments))
        exec_wrapper(path, arguments, variables);
    /* A build folder would remember the shims, and miss them once the hook is removed. */
    char *search = (char *)environ_value(variables, "PATH");
    if (search && (tool_is_build_system(path) || strcmp(path_name(path), "configure") == 0))
        opt_in_drop_shims(search);
    return execve(path, arguments, variables);
}

__attribute__((constructor)) static void start(void) {
    Dl_info self;
    char named[PATH_MAX];
    if (!dladdr(wrapper, &self))
        return;
    (void)snprintf(named, sizeof named, "%.*s../../bin/afid",
                   (int)(path_name(self.dli_fname) - self.dli_fname), self.dli_fname);
    if (realpath(named, wrapper))
        imports_redirect("execve", (void *)execute);
}

static int do_nothing(void *ignored) {
    (void)ignored;
    return 0;
}

/* bash loads a library only for a builtin in it. */
EXPORTED struct {
    const char *name;
    int (*run)(void *words);
    int flags;
    const char *const *help;
    const char *usage;
    void *handle;
} afid_hook_struct = {"afid_hook", do_nothing, 0, (const char *const[]){"", NULL},
                      "afid_hook", NULL};

/* zsh requires these functions of a module. */
EXPORTED int setup_(void *module) __attribute__((alias("do_nothing")));
EXPORTED int boot_(void *module) __attribute__((alias("do_nothing")));
EXPORTED int cleanup_(void *module) __attribute__((alias("do_nothing")));
EXPORTED int finish_(void *module) __attribute__((alias("do_nothing")));

/* Returning 1 tells zsh that the module has no features. */
EXPORTED int features_(void *module, void *features);
int features_(void *module, void *features) {
    (void)module, (void)features;
    return 1;
}

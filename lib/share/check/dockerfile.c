/* Writes the Dockerfile that `afid checkout` puts beside a fault's sources. */
#include "share/check/checker.h"

/* Names and versions are plain words, which bundle_unpack has checked. */
char *environment_dockerfile(const Environment *environment, int64_t time) {
    GString *text = g_string_new(NULL);
    g_autofree char *date = text_time(time);
    g_string_append_printf(text,
                           "# The environment of this fault, on %s at %s.\n"
                           "# A mirror keeps only the newest version of a package. Where it lacks "
                           "the one below, it gives\n"
                           "# its own; for the exact ones, point apt at a snapshot of that day.\n"
                           "FROM %s:%s\nRUN apt-get update && for package in \\\n",
                           environment->architecture, date, environment->system,
                           environment->release ? environment->release : "latest");
    FOR_EACH (const Package, package, environment->packages)
        if (package->name)
            g_string_append_printf(text, "        %s%s%s \\\n", package->name,
                                   package->version ? "=" : "",
                                   package->version ? package->version : "");
    g_string_append(
        text,
        "    ; do \\\n"
        "        install='apt-get install -y --no-install-recommends --allow-downgrades'; \\\n"
        "        export DEBIAN_FRONTEND=noninteractive; \\\n"
        "        $install \"$package\" || $install \"${package%%=*}\" || exit 1; \\\n"
        "    done\n");
    FOR_EACH (const Package, package, environment->packages)
        for (guint i = 0; !package->name && i < package->files->len; i++) {
            g_autofree char *path = text_printable(package->files->pdata[i]);
            g_string_append_printf(text, "# It also used %s, which is of no package.\n", path);
        }
    g_string_append(text, "WORKDIR /src\nCOPY . .\n");
    return g_string_free(text, FALSE);
}

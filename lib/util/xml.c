/* Passes xml_read on to the function of that name in libafid-xml.so. */
#include "util/xml.h"

#include "monitor/home/home.h"

#include <dlfcn.h>

char *xml_read(GBytes *document, const XmlHandler *handler, void *context) {
    char path[PATH_MAX] = "";
    home_helper("libafid-xml.so", path);
    void *library = dlopen(path, RTLD_LAZY | RTLD_NODELETE);
    __typeof__(xml_read) *function = library ? dlsym(library, "xml_read") : NULL;
    char *problem = function ? function(document, handler, context)
                             : g_strdup_printf("afid cannot load its XML reader: %s", dlerror());
    if (library)
        dlclose(library);
    return problem;
}

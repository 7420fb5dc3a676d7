#include "faults/listing.h"

#include "util/shown.h"

typedef struct {
    Store *store;
    FILE *to;
    bool has_any;
} Printer;

/* Indented as an element of the array. */
static char *text_of(Store *store, int64_t id) {
    g_autoptr(Fault) fault = store_fault(store, id, store_pending(store));
    g_autoptr(json_t) value = fault ? listing_of(store, fault) : json_null();
    g_autofree char *plain = json_dumps(value, SHOWN_FORMAT(SHOWN_DIGITS) | JSON_ENCODE_ANY);
    GString *text = g_string_new(plain);
    g_string_replace(text, "\n", "\n  ", 0);
    return g_string_free(text, FALSE);
}

static void print_one(void *context, int64_t fault, const char *stored) {
    Printer *printer = context;
    g_autofree char *made = stored ? NULL : text_of(printer->store, fault);
    (void)fputs(printer->has_any ? ",\n  " : "\n  ", printer->to);
    (void)fputs(stored ? stored : made, printer->to);
    printer->has_any = true;
}

void listing_print_all(Store *store, int64_t project, bool with_dismissed, FILE *to) {
    Printer printer = {store, to, false};
    (void)fputs("[", to);
    store_each_listing(store, project, with_dismissed, LISTING_VERSION, print_one, &printer,
                       store_pending(store));
    (void)fputs(printer.has_any ? "\n]\n" : "]\n", to);
}

bool listing_refresh(Store *store, guint most) {
    for (guint done = 0; done < most; done++) {
        int64_t fault = store_unlisted_fault(store, LISTING_VERSION, store_pending(store));
        if (!fault)
            return false;
        g_autofree char *text = text_of(store, fault);
        store_save_listing(store, fault, LISTING_VERSION, text, store_pending(store));
    }
    return true;
}

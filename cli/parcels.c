#include "sharing.h"

#include "text.h"

#include <inttypes.h>

static bool isolate_if_need_be(Labour *labour, GError **error) {
    g_autoptr(Proof) proof = listing_proof(labour->context.store, labour->fault);
    if (!proof || proof->isolation)
        return true;
    g_autoptr(Inquiry) inquiry = labour_inquire(labour, error);
    g_autoptr(Amendment) amendment =
        inquiry ? prove_isolate(inquiry, fault_triple(labour->fault)) : NULL;
    if (inquiry && inquiry_interruption(inquiry))
        return FAIL(error, "%s", inquiry_interruption(inquiry));
    return amendment && labour_submit(labour, amendment, error);
}

Exit parcel_make(Labour *labour, const Order *order, Parcel **parcel, GError **error) {
    int64_t number = labour->fault->number;
    g_autoptr(Proof) proof = listing_proof(labour->context.store, labour->fault);
    g_autofree char *doubt =
        proof && proof->status == PROOF_VERIFIED ? NULL : verify_fault(labour, error);
    if (doubt) {
        error_set(error, AFID_ERROR_FAILED, 0, "fault %" PRId64 " is not verified: %s", number,
                  doubt);
        return EXIT_NO;
    }
    g_autoptr(Inquiry) inquiry =
        !*error && isolate_if_need_be(labour, error) ? labour_inquire(labour, error) : NULL;
    *parcel = inquiry ? export_fault(inquiry, order, error) : NULL;
    labour_pause();
    g_prefix_error(error, "no bundle can be made of fault %" PRId64 ": ", number);
    return *parcel ? EXIT_DONE : EXIT_TROUBLE;
}

char *flaw_describe(const Flaw *flaw) {
    return g_strdup_printf("%s:%" PRId64 " has %s", flaw->name, flaw->line, flaw->what);
}

static void print_list(const char *title, const GPtrArray *lines) {
    output_line("  %s:%s", title, lines->len ? "" : " none");
    FOR_EACH (const char, line, lines)
        output_line("    %s", line);
}

void parcel_print(const Parcel *parcel) {
    const Inventory *inventory = parcel->inventory;
    output_line("  Files:");
    FOR_EACH (const Item, item, inventory->items) {
        g_autofree char *size = text_size(item->size);
        output_line("    %-9s %9s  %s", item->role, size, item->name);
    }
    print_list("Commands", inventory->commands);
    print_list("Variables", inventory->variables);
    g_autoptr(GPtrArray) warnings = strings_new();
    strings_add_all(warnings, inventory->concerns);
    FOR_EACH (const Flaw, mention, inventory->mentions)
        g_ptr_array_add(warnings, flaw_describe(mention));
    if (warnings->len > 0)
        print_list("Take care", warnings);
}

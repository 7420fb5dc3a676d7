#include "store/fsck/checker.h"

void checker_report(const Checker *checker, DamageOutcome outcome, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Damage *damage = damage_new();
    *damage =
        (Damage){g_strdup_vprintf(format, arguments), checker->repairs ? outcome : DAMAGE_REMAINS};
    va_end(arguments);
    g_ptr_array_add(checker->damages, damage);
}

/* Writes and reads fingerprints. Each is "LENGTH-TAG-HASH-FLAGS", in hexadecimal. */
#include "model/mask/secret_table.h"

enum {
    REACH_BITS = 3,
    IS_WORD = 4,
    IS_NUMBER = 8,
};

void mask_add_fingerprints(const Mask *mask, GPtrArray *fingerprints) {
    FOR_EACH (const Secret, secret, mask->secrets) {
        unsigned flags =
            secret->reach | (secret->is_word ? IS_WORD : 0) | (secret->is_number ? IS_NUMBER : 0);
        g_autofree char *text =
            g_strdup_printf("%zx-%x-%x-%x", secret->length, secret->tag, secret->hash, flags);
        /* A value that is masked only in output needs none: a replay learns it again from its file
         * or variable. */
        if (secret->has_fingerprint && !secret->is_spared && secret->reach < MASK_OUTPUT)
            strings_add_once(fingerprints, text);
    }
    if (fingerprints->len > MASK_MAX_FINGERPRINTS)
        g_ptr_array_remove_range(fingerprints, 0, fingerprints->len - MASK_MAX_FINGERPRINTS);
}

void mask_learn_fingerprints(Mask *mask, const GPtrArray *fingerprints) {
    FOR_EACH (const char, text, fingerprints) {
        const char *cursor = text;
        Secret secret = {.length = str_take_number(&cursor, 16), .has_fingerprint = true};
        secret.tag = (uint16_t)str_take_number(&cursor, 16);
        secret.hash = (uint32_t)str_take_number(&cursor, 16);
        uint64_t flags = str_take_number(&cursor, 16);
        secret.reach = MIN(flags & REACH_BITS, MASK_OUTPUT);
        secret.is_word = flags & IS_WORD;
        secret.is_number = flags & IS_NUMBER;
        if (secret.length >= TAG_BYTES && text_index < MASK_MAX_FINGERPRINTS)
            mask_add(mask, secret);
    }
}

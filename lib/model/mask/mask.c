/* The table of secret values, and the search for all of them in one pass. */
#include "model/mask/secret_table.h"

#include "base/hash.h"

static void secret_free(Secret *secret) {
    g_free(secret->text);
    g_free(secret);
}

Mask *mask_new(void) {
    Mask *mask = g_new0(Mask, 1);
    mask->secrets = g_ptr_array_new_with_free_func((GDestroyNotify)secret_free);
    mask->short_secrets = g_ptr_array_new();
    mask->by_tag = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    mask->fragments = table_new(NULL);
    mask->seen = table_new(NULL);
    return mask;
}

void mask_free(Mask *mask) {
    g_hash_table_unref(mask->by_tag);
    g_hash_table_unref(mask->fragments);
    g_hash_table_unref(mask->seen);
    g_ptr_array_unref(mask->short_secrets);
    g_ptr_array_unref(mask->secrets);
    g_free(mask);
}

bool mask_is_empty(const Mask *mask) {
    return mask->secrets->len == 0;
}

static uint16_t tag_of(const char *bytes) {
    uint32_t start;
    memcpy(&start, bytes, sizeof start);
    return (uint16_t)((GUINT32_FROM_LE(start) * UINT32_C(2654435761)) >> 16);
}

static uint32_t hash_of(const char *bytes, size_t length) {
    return (uint32_t)hash_mix(hash_bytes(0, bytes, length), length);
}

static GPtrArray *list_for(Mask *mask, const Secret *secret) {
    if (secret->length < TAG_BYTES)
        return mask->short_secrets;
    GPtrArray *list = g_hash_table_lookup(mask->by_tag, GUINT_TO_POINTER(secret->tag));
    if (!list)
        g_hash_table_insert(mask->by_tag, GUINT_TO_POINTER(secret->tag), list = g_ptr_array_new());
    mask->tags[secret->tag / 8] |= 1 << secret->tag % 8;
    return list;
}

void mask_add(Mask *mask, Secret secret) {
    if (secret.text) {
        secret.tag = secret.length < TAG_BYTES ? 0 : tag_of(secret.text);
        secret.hash = hash_of(secret.text, secret.length);
    }
    GPtrArray *list = list_for(mask, &secret);
    FOR_EACH (Secret, known, list)
        if (known->length == secret.length && known->hash == secret.hash) {
            known->reach = MIN(known->reach, secret.reach);
            known->is_word &= secret.is_word;
            known->is_doubtful &= secret.is_doubtful || secret.reach == MASK_OUTPUT;
            known->is_number |= secret.is_number;
            known->has_fingerprint |= secret.has_fingerprint;
            g_free(secret.text);
            return;
        }
    Secret *added = g_memdup2(&secret, sizeof secret);
    g_ptr_array_add(mask->secrets, added);
    g_ptr_array_add(list, added);
}

static bool stands_at(const Secret *secret, const char *at, size_t room) {
    return secret->length <= room && (secret->text ? memcmp(at, secret->text, secret->length) == 0
                                                   : hash_of(at, secret->length) == secret->hash);
}

/* Whether the byte at `at` continues a word, in the direction of `step`. In input, a path counts as
 * one word, but a full stop that ends a sentence is not part of one. */
static bool word_goes_on(MaskReach reach, const char *bytes, ptrdiff_t size, ptrdiff_t at,
                         ptrdiff_t step) {
    if (at < 0 || at >= size || !bytes[at])
        return false;
    if (step < 0 && at > 0 && bytes[at - 1] == '\\')
        return false;
    if (reach == MASK_OUTPUT || !strchr("-./", bytes[at]))
        return g_ascii_isalnum(bytes[at]) || bytes[at] == '_';
    return bytes[at] == '/' ||
           (at + step >= 0 && at + step < size && g_ascii_isalnum(bytes[at + step]));
}

static const GPtrArray *candidates_at(const Mask *mask, const char *at, size_t room) {
    uint16_t tag = room >= TAG_BYTES ? tag_of(at) : 0;
    return room >= TAG_BYTES && (mask->tags[tag / 8] & 1 << tag % 8)
               ? g_hash_table_lookup(mask->by_tag, GUINT_TO_POINTER(tag))
               : NULL;
}

static void search_at(const GPtrArray *secrets, MaskReach reach, const char *bytes, size_t size,
                      size_t at, GArray *spans) {
    FOR_EACH (Secret, secret, secrets) {
        if (secret->reach > reach || secret->is_spared || !stands_at(secret, bytes + at, size - at))
            continue;
        /* A very short value would garble paths, so the stricter word rule of input applies to it
         * in output too. */
        MaskReach place = secret->length < MIN_PLAIN_WORD ? MASK_INPUT : reach;
        if (secret->is_word &&
            (word_goes_on(place, bytes, (ptrdiff_t)size, (ptrdiff_t)at - 1, -1) ||
             word_goes_on(place, bytes, (ptrdiff_t)size, (ptrdiff_t)(at + secret->length), 1)))
            continue;
        Span span = {at, secret->length, secret, secret->is_number};
        g_array_append_val(spans, span);
    }
}

typedef struct {
    char text[FRAGMENT_BYTES + 1];
} Fragment;

static Fragment fragment_at(const char *at) {
    Fragment fragment = {{0}};
    memcpy(fragment.text, at, FRAGMENT_BYTES);
    return fragment;
}

void mask_search(const Mask *mask, MaskReach reach, const char *bytes, size_t size, GArray *spans) {
    for (size_t at = 0; mask->secrets->len > 0 && at < size; at++) {
        const GPtrArray *candidates = candidates_at(mask, bytes + at, size - at);
        if (candidates)
            search_at(candidates, reach, bytes, size, at, spans);
        if (mask->short_secrets->len > 0)
            search_at(mask->short_secrets, reach, bytes, size, at, spans);
    }
    bool has_fragments = reach == MASK_OUTPUT && g_hash_table_size(mask->fragments) > 0;
    for (size_t at = 0; has_fragments && at + FRAGMENT_BYTES <= size; at++) {
        Fragment fragment = fragment_at(bytes + at);
        Span span = {at, FRAGMENT_BYTES, NULL, false};
        if (g_hash_table_contains(mask->fragments, fragment.text))
            g_array_append_val(spans, span);
    }
}

void mask_spare_path(Mask *mask, const char *path) {
    size_t size = mask_is_empty(mask) ? 0 : strlen(path);
    for (size_t at = 0; at < size; at++) {
        const GPtrArray *candidates = candidates_at(mask, path + at, size - at);
        for (guint i = 0; candidates && i < candidates->len; i++) {
            Secret *secret = candidates->pdata[i];
            secret->is_spared |= stands_at(secret, path + at, size - at);
        }
        if (at + FRAGMENT_BYTES <= size && g_hash_table_size(mask->fragments) > 0) {
            Fragment fragment = fragment_at(path + at);
            g_hash_table_remove(mask->fragments, fragment.text);
        }
    }
}

bool mask_has_doubts(const Mask *mask) {
    FOR_EACH (const Secret, secret, mask->secrets)
        if (secret->is_doubtful && !secret->is_harmless)
            return true;
    return false;
}

void mask_settle_by_code(Mask *mask, GBytes *code) {
    FOR_EACH (Secret, secret, mask->secrets)
        if (secret->is_doubtful && !secret->is_harmless && bytes_contain(code, secret->text))
            secret->is_harmless = secret->is_spared = true;
}

void mask_settle_by_path(Mask *mask, const char *path, const char *folder) {
    const char *relative = path_below(path, folder);
    FOR_EACH (Secret, secret, mask->secrets)
        if (relative && secret->is_doubtful && path_below(relative, secret->text))
            secret->is_harmless = secret->is_spared = true;
}

bool mask_calls_harmless(const Mask *mask, const char *value, size_t length) {
    const GPtrArray *candidates = candidates_at(mask, value, length);
    for (guint i = 0; candidates && i < candidates->len; i++) {
        const Secret *secret = candidates->pdata[i];
        if (secret->is_harmless && secret->length == length && stands_at(secret, value, length))
            return true;
    }
    return false;
}

void mask_find(const Mask *mask, const char *bytes, size_t size, CredentialVisit visit,
               void *context) {
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Span));
    mask_search(mask, MASK_INPUT, bytes, size, spans);
    for (guint i = 0; i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        if (!span->secret->is_word)
            visit(&(Credential){.start = bytes + span->start, .length = span->length}, context);
    }
}

#include "base/known_names.h"

#include "base/str.h"

#include <string.h>

static const char *list_of(const KnownNames *row, size_t member) {
    return *(const char *const *)((const char *)row + member);
}

const KnownNames *known_names_with_word(size_t member, const char *word, size_t length) {
    for (const KnownNames *row = known_names; row < known_names + known_names_count; row++)
        if (list_of(row, member) && word_list_has(list_of(row, member), word, length))
            return row;
    return NULL;
}

const char *known_names_find_in(size_t member, const char *text) {
    size_t length = strlen(text);
    for (const KnownNames *row = known_names; row < known_names + known_names_count; row++)
        for (const char *word = list_of(row, member), *end; word && (end = strchr(word, ' '));
             word = end + 1) {
            const char *found = memmem(text, length, word, (size_t)(end - word));
            if (found)
                return found;
        }
    return NULL;
}

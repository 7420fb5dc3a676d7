#include "settings.h"

#include <ctype.h>
#include <string.h>

static char *trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

/* Ends the text at the mark, and returns what followed it. */
static char *cut(char *text, char mark) {
    char *place = strchr(text, mark);
    if (!place)
        return NULL;
    *place = '\0';
    return trim(place + 1);
}

static struct section *read_header(struct section *newest, char *text) {
    if (!cut(text, ']'))
        die("no ] after", text);
    char *parent = cut(text, ':');
    struct section *section = add_section(newest, trim(text));
    if (parent) {
        section->parent = find_section(section, parent);
        if (!section->parent || strcmp(section->name, parent) == 0)
            die("cannot inherit from", parent);
    }
    return section;
}

struct section *read_sections(FILE *file) {
    struct section *newest = NULL;
    char line[256];
    while (fgets(line, sizeof line, file)) {
        cut(line, ';');
        char *text = trim(line);
        if (*text == '[') {
            newest = read_header(newest, text + 1);
        } else if (*text) {
            char *value = cut(text, '=');
            if (!value || !newest)
                die("stray line", text);
            set_value(newest, trim(text), value);
        }
    }
    return newest;
}

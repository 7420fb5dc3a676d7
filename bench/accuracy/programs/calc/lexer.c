#include "calc.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

void die(const char *message) {
    fprintf(stderr, "calc: %s\n", message);
    exit(1);
}

static void skip_blanks(struct lexer *lexer) {
    while (isspace((unsigned char)*lexer->next) || *lexer->next == '#') {
        if (*lexer->next == '#') {
            while (*lexer->next && *lexer->next != '\n')
                lexer->next++;
        } else {
            lexer->next++;
        }
    }
}

void advance(struct lexer *lexer) {
    skip_blanks(lexer);
    if (isdigit((unsigned char)*lexer->next)) {
        char *end;
        lexer->value = strtol(lexer->next, &end, 10);
        lexer->next = end;
        lexer->token = NUMBER;
    } else {
        lexer->token = *lexer->next ? *lexer->next++ : END;
    }
}

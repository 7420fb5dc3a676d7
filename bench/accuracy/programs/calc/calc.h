/* Integer expressions. */
#pragma once

enum {
    END,
    NUMBER = 256
};

struct lexer {
    const char *next;
    int token;
    long value;
};

void advance(struct lexer *lexer);
long evaluate(const char *text);
_Noreturn void die(const char *message);

#include "calc.h"

#include <stddef.h>

static long binary(struct lexer *lexer, int lowest);

static long add(long a, long b) {
    return a + b;
}
static long subtract(long a, long b) {
    return a - b;
}
static long multiply(long a, long b) {
    return a * b;
}

static long divide(long a, long b) {
    if (b == 0)
        die("division by zero");
    return a / b;
}

static long modulo(long a, long b) {
    return a - divide(a, b) * b;
}

static const struct operator{
    int precedence;
    long (*apply)(long, long);
}
operators[NUMBER + 1] = {
#include "operators.inc"
};

static long operand(struct lexer *lexer) {
    long value = lexer->value;
    if (lexer->token == '-') {
        advance(lexer);
        return -operand(lexer);
    }
    if (lexer->token == '(') {
        advance(lexer);
        value = binary(lexer, 1);
        if (lexer->token != ')')
            die("missing )");
    } else if (lexer->token != NUMBER) {
        die("expected a number");
    }
    advance(lexer);
    return value;
}

static long binary(struct lexer *lexer, int lowest) {
    long left = operand(lexer);
    while (operators[lexer->token].precedence >= lowest) {
        const struct operator* operator= & operators[lexer->token];
        advance(lexer);
        left = operator->apply(left, binary(lexer, operator->precedence + 1));
    }
    return left;
}

long evaluate(const char *text) {
    struct lexer lexer = {text, END, 0};
    advance(&lexer);
    long value = binary(&lexer, 1);
    if (lexer.token != END)
        die("trailing text");
    return value;
}

/* A stack machine. Numbers take seven bits a byte, and addresses two bytes. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#define MAX_CODE 65536
#define MAX_TEXTS 4096

enum opcode {
    HALT,
    PUSH,
    DUP,
    DROP,
    ADD,
    SUB,
    PRINT,
    SAY,
    JUMP,
    JUMP_IF,
    OPCODES
};

struct image {
    uint8_t code[MAX_CODE];
    int size;
    char *texts[MAX_TEXTS];
    int text_count;
};

void assemble(FILE *file, struct image *image);
void execute(const struct image *image);
_Noreturn void die(const char *message);

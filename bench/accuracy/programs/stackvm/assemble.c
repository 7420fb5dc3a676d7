#include "vm.h"

#include <stdlib.h>
#include <string.h>

#define MAX_MARKS 1024

static const char *const names[OPCODES] = {"halt", "push",  "dup", "drop", "add",
                                           "sub",  "print", "say", "jump", "jumpif"};

static struct marks {
    char *name[MAX_MARKS];
    int address[MAX_MARKS];
    int count;
} labels, jumps;

static void add_mark(struct marks *marks, const char *name, int address) {
    if (marks->count == MAX_MARKS)
        die("too many labels");
    marks->name[marks->count] = strdup(name);
    marks->address[marks->count++] = address;
}

static void emit(struct image *image, uint8_t byte) {
    if (image->size == MAX_CODE)
        die("the program is too long");
    image->code[image->size++] = byte;
}

static void emit_number(struct image *image, unsigned number) {
    for (; number >= 128; number >>= 7)
        emit(image, number | 128);
    emit(image, number);
}

static void emit_instruction(struct image *image, const char *name, const char *operand) {
    int opcode = 0;
    while (strcmp(names[opcode], name) != 0)
        if (++opcode == OPCODES)
            die("unknown instruction");
    emit(image, opcode);
    if (opcode == PUSH) {
        emit_number(image, atoi(operand));
    } else if (opcode == SAY) {
        if (image->text_count == MAX_TEXTS)
            die("too many texts");
        image->texts[image->text_count] = strdup(operand);
        emit_number(image, image->text_count++);
    } else if (opcode == JUMP || opcode == JUMP_IF) {
        add_mark(&jumps, operand, image->size);
        emit(image, 0);
        emit(image, 0);
    }
}

static void link_jumps(struct image *image) {
    for (int i = 0; i < jumps.count; i++) {
        int label = 0;
        while (label < labels.count && strcmp(labels.name[label], jumps.name[i]) != 0)
            label++;
        if (label == labels.count)
            die("unknown label");
        uint16_t target = labels.address[label];
        image->code[jumps.address[i]] = target & 255;
        image->code[jumps.address[i] + 1] = target >> 8;
    }
}

void assemble(FILE *file, struct image *image) {
    char line[200];
    while (fgets(line, sizeof line, file)) {
        char *name = strtok(line, " \n");
        if (!name || *name == '#')
            continue;
        char *operand = strtok(NULL, "\n");
        if (*name == ':')
            add_mark(&labels, name + 1, image->size);
        else
            emit_instruction(image, name, operand ? operand : "");
    }
    emit(image, HALT);
    link_jumps(image);
}

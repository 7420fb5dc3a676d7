#include "vm.h"

#include <assert.h>

#define MAX_DEPTH 64

static unsigned stack[MAX_DEPTH];
static int depth;

static void push(unsigned value) {
    if (depth == MAX_DEPTH)
        die("the stack is full");
    stack[depth++] = value;
}

static unsigned pop(void) {
    if (depth == 0)
        die("the stack is empty");
    return stack[--depth];
}

static unsigned read_number(const uint8_t **next) {
    unsigned number = 0;
    for (int shift = 0;; shift += 7) {
        uint8_t byte = *(*next)++;
        number |= (byte & 127u) << shift;
        if (byte < 128)
            return number;
    }
}

void execute(const struct image *image) {
    for (const uint8_t *next = image->code; *next != HALT;) {
        enum opcode opcode = *next++;
        assert(opcode < OPCODES);
        if (opcode == PUSH) {
            push(read_number(&next));
        } else if (opcode == SAY) {
            puts(image->texts[read_number(&next)]);
        } else if (opcode == JUMP || opcode == JUMP_IF) {
            int target = next[0] | next[1] << 8;
            next = opcode == JUMP || pop() ? image->code + target : next + 2;
        } else if (opcode == ADD || opcode == SUB) {
            unsigned right = pop(), left = pop();
            push(opcode == ADD ? left + right : left - right);
        } else {
            unsigned top = pop();
            if (opcode == PRINT)
                printf("%u\n", top);
            for (int i = 0; opcode == DUP && i < 2; i++)
                push(top);
        }
    }
}

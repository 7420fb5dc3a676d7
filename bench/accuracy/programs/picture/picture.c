/* Draws a grey picture as text. Its file is a series of records: a tag, a length and a body. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WHITE 255

struct record {
    int tag, length;
    uint8_t body[255];
};

struct picture {
    int width, height, filled;
    int across, down; /* dots per inch */
    uint8_t **rows;
    char title[256];
};

static _Noreturn void die(const char *message) {
    fprintf(stderr, "picture: %s\n", message);
    exit(1);
}

static int read_record(FILE *file, struct record *record) {
    record->tag = getc(file);
    record->length = getc(file);
    if (record->length == EOF)
        return 0;
    return fread(record->body, 1, record->length, file) == (size_t)record->length;
}

static int field(const struct record *record, int index) {
    if (record->length < 2 * index + 2)
        die("a record is too short");
    return record->body[2 * index] << 8 | record->body[2 * index + 1];
}

static void take_size(struct picture *picture, const struct record *record) {
    if (picture->rows)
        die("two sizes");
    picture->width = field(record, 0);
    picture->height = field(record, 1);
    if (picture->width == 0 || picture->height == 0)
        die("no area");
    picture->rows = calloc(picture->height, sizeof *picture->rows);
}

/* A scanner writes 0 for what it does not know. */
static void take_density(struct picture *picture, const struct record *record) {
    int across = field(record, 0), down = field(record, 1);
    if (across > 0 && down > 0) {
        picture->across = across;
        picture->down = down;
    }
}

static uint8_t *new_row(const struct picture *picture, const uint8_t *model) {
    uint8_t *row = malloc(picture->width);
    return model ? memcpy(row, model, picture->width) : memset(row, WHITE, picture->width);
}

static void add_row(struct picture *picture, uint8_t *row) {
    if (picture->filled == picture->height)
        die("too many rows");
    picture->rows[picture->filled++] = row;
}

static void take_runs(struct picture *picture, const struct record *record) {
    uint8_t *row = new_row(picture, NULL);
    int x = 0;
    for (int i = 0; i + 1 < record->length; i += 2) {
        int run = record->body[i];
        if (run > picture->width - x)
            run = picture->width - x;
        memset(row + x, record->body[i + 1], run);
        x += run;
    }
    add_row(picture, row);
}

static void repeat_row(struct picture *picture) {
    if (picture->filled == 0)
        die("no row to repeat");
    uint8_t *above = picture->rows[picture->filled - 1];
    add_row(picture, new_row(picture, above));
}

static void decode(FILE *file, struct picture *picture) {
    for (struct record record; read_record(file, &record);) {
        switch (record.tag) {
        case 'S':
            take_size(picture, &record);
            break;
        case 'D':
            take_density(picture, &record);
            break;
        case 'T':
            memcpy(picture->title, record.body, record.length);
            picture->title[record.length] = '\0';
            break;
        case 'R':
            take_runs(picture, &record);
            break;
        case '=':
            repeat_row(picture);
            break;
        }
    }
    if (!picture->rows)
        die("no size");
    while (picture->filled < picture->height)
        add_row(picture, new_row(picture, NULL));
}

static void draw_row(const uint8_t *row, int width) {
    static const char shades[] = "@#*+-:. ";
    for (int x = 0; x < width; x += 2)
        putchar(shades[row[x] / 32]);
    putchar('\n');
}

static int millimetres(int dots, int density) {
    return dots * 254 / density / 10;
}

static void draw(const struct picture *picture) {
    printf("%s: %d x %d mm\n", picture->title, millimetres(picture->width, picture->across),
           millimetres(picture->height, picture->down));
    for (int y = 0; y < picture->height; y++)
        draw_row(picture->rows[y], picture->width);
}

static void release(struct picture *picture) {
    for (int y = 0; y < picture->height; y++)
        free(picture->rows[y]);
    free(picture->rows);
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : stdin;
    if (!file)
        die("cannot open the file");
    struct picture picture = {.across = 72, .down = 72, .title = "untitled"};
    decode(file, &picture);
    draw(&picture);
    release(&picture);
    return 0;
}

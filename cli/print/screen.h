/* The terminal on stdout, if there is one, and the pager. */
#pragma once

#include "util/util.h"

typedef struct {
    bool is_terminal;
    bool has_colour;
    guint columns; /* these two are 0 if they are not known */
    guint rows;
} Screen;

const Screen *screen_get(void);

/* Returns the number of columns that printable text takes. */
guint screen_width_of(const char *text);

/* Holds the output back until screen_release, which shows it in a pager if it is too long. */
void screen_hold(void);
void screen_release(void);

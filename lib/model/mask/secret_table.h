/* The inside of a Mask: the table of secret values, and the places at which a search finds them. */
#pragma once

#include "model/mask/mask.h"

enum {
    TAG_BYTES = 4,      /* a value is looked up by a hash of its first bytes: its tag */
    TAGS = 1 << 16,     /* the number of different tags */
    MIN_PLAIN_WORD = 6, /* a shorter word turns up by chance too often */
    FRAGMENT_BYTES = 12 /* so many bytes of a key are enough to give it away */
};

typedef struct {
    char *text; /* NULL if only its fingerprint is known */
    size_t length;
    uint16_t tag;
    uint32_t hash;
    MaskReach reach; /* the narrowest reach at which it is replaced */
    bool is_word;    /* it may occur by chance, and so counts only as a word of its own */
    bool is_number;  /* it is a number, and gets a number as its stand-in */
    bool has_fingerprint;
    bool is_typed;
    bool is_doubtful; /* as in a Credential */
    bool is_spared;
    bool is_harmless; /* it was doubtful, and has turned out to be no secret */
} Secret;

struct Mask {
    GPtrArray *secrets;
    GPtrArray *short_secrets; /* those that are too short for a tag */
    GHashTable *by_tag;       /* arrays of the others */
    uint8_t tags[TAGS / 8];   /* a bit for each tag that by_tag has */
    GHashTable *fragments;    /* every piece of FRAGMENT_BYTES of each key */
    bool knows_values; /* it has learned more than fingerprints, so it may also judge a value by its
                          look */
    GHashTable *seen; /* by each NAME=VALUE that it has learned from: whether that held no secret */
};

typedef struct {
    size_t start;
    size_t length;
    Secret *secret; /* NULL for a fragment, or a credential that is known by its looks alone */
    bool is_number;
} Span;

/* mask.c: adds a secret, and takes its text. If it has a text, its tag and hash are filled in. */
void mask_add(Mask *mask, Secret secret);

bool mask_calls_harmless(const Mask *mask, const char *value, size_t length);

/* Adds a Span for each place at which a value occurs. The spans may overlap. */
void mask_search(const Mask *mask, MaskReach reach, const char *bytes, size_t size, GArray *spans);

/* replace.c */
bool value_is_number(const char *value, size_t length);
bool value_is_stand_in(const char *value, size_t length);

/* What the files of this folder share. */
#pragma once

#include "model/mask/mask.h"

enum {
    TAG_BYTES = 4,      /* a value is looked up by a hash of its first bytes: its tag */
    TAGS = 1 << 16,     /* different ones */
    MIN_PLAIN_WORD = 6, /* a shorter word turns up by chance too often */
    FRAGMENT_BYTES = 12 /* of a key, which give it away */
};

typedef struct {
    char *text; /* NULL if only its fingerprint is known */
    size_t length;
    uint16_t tag;
    uint32_t hash;
    MaskReach reach; /* the least at which it is replaced */
    bool is_word;    /* it may occur by chance, and so counts only as a word of its own */
    bool is_number;  /* and so is its stand-in */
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
    uint8_t tags[TAGS / 8];   /* a bit for each key of that */
    GHashTable *fragments;    /* a set */
    bool knows_values;        /* and not only fingerprints, so it can judge by looks as well */
    GHashTable *seen; /* by each variable that it has learned from: whether that held nothing */
};

typedef struct {
    size_t start;
    size_t length;
    Secret *secret; /* NULL for a fragment, or a credential that is known by its looks alone */
    bool is_number;
} Span;

/* mask.c: takes the secret's text. Its tag and hash are filled in if it has one. */
void mask_add(Mask *mask, Secret secret);

bool mask_calls_harmless(const Mask *mask, const char *value, size_t length);

/* Adds a Span for each place at which a value stands. They may overlap. */
void mask_search(const Mask *mask, MaskReach reach, const char *bytes, size_t size, GArray *spans);

/* replace.c */
bool value_is_number(const char *value, size_t length);
bool value_is_stand_in(const char *value, size_t length);

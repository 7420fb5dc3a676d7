#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_RECORDS 32
#define MAX_MOTIFS 16
#define FLANK 4
#define K 3

struct record {
    char *id;
    char *bases;
    size_t len;
};

struct motif {
    char name[16];
    char pattern[32];
};

static struct record records[MAX_RECORDS];
static int nrecords;
static struct motif motifs[MAX_MOTIFS];
static int nmotifs;

static int base_mask(char c) {
    static const char codes[] = "-ACMGRSVTWYHKDBN";
    const char *p = strchr(codes, c);
    assert(p != NULL);
    return p - codes;
}

static char complement(char c) {
    static const char from[] = "ACGTRYKMSWBDHVN";
    static const char to[] = "TGCAYRMKSWVHDBN";
    const char *p = strchr(from, c);
    return p ? to[p - from] : 'N';
}

static void reverse_complement(const char *src, char *dst) {
    size_t n = strlen(src);
    for (size_t i = 0; i < n; i++)
        dst[i] = complement(src[n - 1 - i]);
    dst[n] = '\0';
}

static int matches_at(const char *bases, const char *pattern) {
    for (size_t i = 0; pattern[i]; i++)
        if (base_mask(bases[i]) & ~base_mask(pattern[i]))
            return 0;
    return 1;
}

static void print_span(const struct record *r, size_t from, size_t to) {
    char text[64];
    memcpy(text, r->bases + from, to - from);
    text[to - from] = '\0';
    printf(" %s", text);
}

static void print_hit(const struct record *r, const char *name, char strand, size_t pos, size_t n) {
    size_t from = pos > FLANK ? pos - FLANK : 0;
    size_t to = pos + n + FLANK < r->len ? pos + n + FLANK : r->len;
    assert(from <= pos);
    printf("  %s %c %zu", name, strand, pos + 1);
    print_span(r, from, pos);
    print_span(r, pos, pos + n);
    print_span(r, pos + n, to);
    putchar('\n');
}

static void scan(const struct record *r, const char *name, const char *pattern, char strand) {
    size_t n = strlen(pattern);
    for (size_t pos = 0; pos + n <= r->len; pos++)
        if (matches_at(r->bases + pos, pattern))
            print_hit(r, name, strand, pos, n);
}

static int gc_percent(const struct record *r) {
    int gc = 0;
    int known = 0;
    for (size_t i = 0; i < r->len; i++) {
        if (strchr("GC", r->bases[i]))
            gc++;
        if (strchr("ACGT", r->bases[i]))
            known++;
    }
    if (known == 0)
        return 0;
    return 100 * gc / known;
}

static int kmer_code(const char *bases) {
    static const char order[] = "ACGT";
    int code = 0;
    for (int i = 0; i < K; i++) {
        const char *p = strchr(order, bases[i]);
        if (!p)
            return -1;
        code = code * 4 + (p - order);
    }
    return code;
}

static int distinct_kmers(const struct record *r) {
    int counts[1 << (2 * K)] = {0};
    int distinct = 0;
    for (size_t i = 0; i + K <= r->len; i++) {
        int code = kmer_code(r->bases + i);
        if (code >= 0 && counts[code]++ == 0)
            distinct++;
    }
    return distinct;
}

static void analyse(const struct record *r) {
    char reverse[32];
    printf("%s: %zu bp, GC %d%%, %d distinct %d-mers\n", r->id, r->len, gc_percent(r),
           distinct_kmers(r), K);
    for (int m = 0; m < nmotifs; m++) {
        scan(r, motifs[m].name, motifs[m].pattern, '+');
        reverse_complement(motifs[m].pattern, reverse);
        if (strcmp(reverse, motifs[m].pattern) != 0)
            scan(r, motifs[m].name, reverse, '-');
    }
}

static char normalise(char c) {
    c = toupper((unsigned char)c);
    if (c == 'U')
        return 'T';
    return strchr("ACGTRYKMSWBDHV", c) ? c : 'N';
}

static void append_bases(struct record *r, const char *line) {
    r->bases = realloc(r->bases, r->len + strlen(line) + 1);
    for (const char *p = line; *p; p++)
        if (isalpha((unsigned char)*p))
            r->bases[r->len++] = normalise(*p);
    r->bases[r->len] = '\0';
}

static void add_motif(const char *line) {
    struct motif *m = &motifs[nmotifs];
    if (nmotifs == MAX_MOTIFS || sscanf(line, "%15s %31s", m->name, m->pattern) != 2)
        return;
    for (char *p = m->pattern; *p; p++)
        *p = normalise(*p);
    nmotifs++;
}

static void load(FILE *in) {
    char line[256];
    struct record *current = NULL;
    while (fgets(line, sizeof line, in)) {
        if (line[0] == '@') {
            add_motif(line + 1);
        } else if (line[0] == '>' && nrecords < MAX_RECORDS) {
            current = &records[nrecords++];
            current->id = strndup(line + 1, strcspn(line + 1, " \r\n"));
        } else if (current && line[0] != ';') {
            append_bases(current, line);
        }
    }
}

int main(int argc, char **argv) {
    FILE *in = argc > 1 ? fopen(argv[1], "r") : NULL;
    if (!in)
        return 2;
    load(in);
    fclose(in);
    for (int i = 0; i < nrecords; i++)
        analyse(&records[i]);
    return 0;
}

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LEVELS 4
#define MAX_BAYS 16
#define QUEUE_LEN 4
#define DAY (24 * 60)

enum kind {
    BIKE,
    CAR,
    VAN,
    NKINDS
};

struct tariff {
    int max_minutes;
    int cents;
};

struct vehicle {
    char plate[12];
    enum kind kind;
    int since;
    int level;
    int bay;
};

struct level {
    int nbays;
    int used;
    struct vehicle *bays[MAX_BAYS];
};

static const char *kind_names[NKINDS] = {"bike", "car", "van"};
static const struct tariff tariffs[] = {{30, 0}, {60, 200}, {180, 450}, {480, 900}, {DAY, 1500}};
static struct level levels[MAX_LEVELS];
static int nlevels;
static struct vehicle *queue[QUEUE_LEN];
static int queue_head, queue_count;
static int takings[NKINDS], visits[NKINDS];

static int width(const struct vehicle *v) {
    return v->kind == VAN ? 2 : 1;
}

static int find_gap(const struct level *lv, int need) {
    int run = 0;
    for (int b = 0; b < lv->nbays; b++) {
        if (lv->bays[b])
            run = 0;
        else
            run++;
        if (run == need)
            return b - need + 1;
    }
    return -1;
}

static void occupy(struct level *lv, int bay, struct vehicle *v) {
    assert(lv->bays[bay] == NULL);
    lv->bays[bay] = v;
    lv->used++;
}

static int park(struct vehicle *v, int now) {
    for (int l = 0; l < nlevels; l++) {
        int bay = find_gap(&levels[l], width(v));
        if (bay < 0)
            continue;
        v->level = l;
        v->bay = bay;
        v->since = now;
        for (int i = 0; i < width(v); i++)
            occupy(&levels[l], bay + i, v);
        return 1;
    }
    return 0;
}

static void enqueue(struct vehicle *v) {
    if (queue_count == QUEUE_LEN) {
        printf("%s turned away\n", v->plate);
        free(v);
        return;
    }
    int tail = (queue_head + queue_count) % QUEUE_LEN;
    queue[tail] = v;
    queue_count++;
}

static void admit_waiting(int now) {
    while (queue_count > 0 && park(queue[queue_head], now)) {
        queue[queue_head] = NULL;
        queue_head = (queue_head + 1) % QUEUE_LEN;
        queue_count--;
    }
}

static struct vehicle *locate(const char *plate) {
    for (int l = 0; l < nlevels; l++)
        for (int b = 0; b < levels[l].nbays; b++)
            if (levels[l].bays[b] && strcmp(levels[l].bays[b]->plate, plate) == 0)
                return levels[l].bays[b];
    return NULL;
}

static const struct tariff *band_for(int minutes) {
    for (size_t i = 0; i < sizeof tariffs / sizeof tariffs[0]; i++)
        if (minutes <= tariffs[i].max_minutes)
            return &tariffs[i];
    return NULL;
}

static int fee(const struct vehicle *v, int minutes) {
    assert(minutes >= 0);
    const struct tariff *band = band_for(minutes % DAY);
    int cents = minutes / DAY * 1500 + band->cents;
    return v->kind == BIKE ? cents / 2 : cents * width(v);
}

static void arrive(const char *plate, const char *kind, int now) {
    struct vehicle *v = calloc(1, sizeof *v);
    snprintf(v->plate, sizeof v->plate, "%s", plate);
    v->kind = CAR;
    for (int k = 0; k < NKINDS; k++)
        if (strcmp(kind, kind_names[k]) == 0)
            v->kind = k;
    if (queue_count > 0 || !park(v, now))
        enqueue(v);
}

static void leave(const char *plate, int now) {
    struct vehicle *v = locate(plate);
    if (!v) {
        printf("%s is not parked here\n", plate);
        return;
    }
    int cents = fee(v, now - v->since);
    printf("%s pays %d.%02d\n", plate, cents / 100, cents % 100);
    takings[v->kind] += cents;
    visits[v->kind]++;
    for (int i = 0; i < width(v); i++)
        levels[v->level].bays[v->bay + i] = NULL;
    levels[v->level].used -= width(v);
    free(v);
    admit_waiting(now);
}

static void report(void) {
    for (int l = 0; l < nlevels; l++)
        printf("level %d: %d of %d bays\n", l, levels[l].used, levels[l].nbays);
    for (int k = 0; k < NKINDS; k++) {
        if (visits[k] == 0)
            continue;
        printf("%s: %d visits, mean %d cents\n", kind_names[k], visits[k], takings[k] / visits[k]);
    }
}

static int timestamp(int hour, int minute) {
    static int day, previous;
    int clock = hour * 60 + minute;
    if (clock < previous)
        day++;
    previous = clock;
    return day * DAY + clock;
}

int main(void) {
    char line[100], plate[12], kind[12];
    int h, m, n;
    while (fgets(line, sizeof line, stdin)) {
        if (sscanf(line, "level %d", &n) == 1) {
            if (nlevels < MAX_LEVELS && n > 0 && n <= MAX_BAYS)
                levels[nlevels++].nbays = n;
        } else if (sscanf(line, "%d:%d in %11s %11s", &h, &m, plate, kind) == 4) {
            arrive(plate, kind, timestamp(h, m));
        } else if (sscanf(line, "%d:%d out %11s", &h, &m, plate) == 3) {
            leave(plate, timestamp(h, m));
        }
    }
    report();
    return 0;
}

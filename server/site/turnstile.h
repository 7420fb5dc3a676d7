/* Lets a few threads work at a time, in the order in which they came. Left to the scheduler, some
 * of many busy threads wait several times as long as the others. */
#pragma once

typedef struct Turnstile Turnstile;

Turnstile *turnstile_new(unsigned places);
void turnstile_free(Turnstile *turnstile);

void turnstile_enter(Turnstile *turnstile);
void turnstile_leave(Turnstile *turnstile);

/* A semaphore that lets a few threads work at a time, in the order in which they came. Left to the
 * scheduler, some of many busy threads wait several times as long as the others. */
#pragma once

typedef struct FairSemaphore FairSemaphore;

FairSemaphore *fair_semaphore_new(unsigned places);
void fair_semaphore_free(FairSemaphore *semaphore);

void fair_semaphore_acquire(FairSemaphore *semaphore);
void fair_semaphore_release(FairSemaphore *semaphore);

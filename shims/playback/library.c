/* The library of a replay. Files and streams are watched from outside there. */
#include "library.h"

#include "disturb.h"

void library_start(void) {
    disturb_start();
}

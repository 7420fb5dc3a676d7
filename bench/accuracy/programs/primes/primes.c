/* Counts the primes below a limit. */
#include <stdio.h>
#include <stdlib.h>

static int is_prime(unsigned n) {
    for (unsigned d = 2; d * d <= n; d++)
        if (n % d == 0)
            return 0;
    return 1;
}

int main(int argc, char **argv) {
    unsigned limit = argc > 1 ? atoi(argv[1]) : 100;
    unsigned count = 0;
    for (unsigned n = 2; n < limit; n++)
        count += is_prime(n);
    printf("%u\n", count);
    return 0;
}

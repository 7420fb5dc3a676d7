"""Finds the longest Collatz chain that starts below a limit."""

import sys


def steps(n):
    count = 0
    while n != 1:
        n = 3 * n + 1 if n % 2 else n // 2
        count += 1
    return count


limit = int(sys.argv[1])
print(max(range(1, limit), key=steps))

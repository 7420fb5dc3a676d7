"""Marks, by student."""

POINTS = {"A": 4, "B": 3, "C": 2, "D": 1, "F": 0}


def parse(lines):
    book = {}
    for line in lines:
        name, *letters = line.split()
        book[name] = [POINTS[letter.upper()] for letter in letters]
    return book


def describe(name, value):
    return f"{name}: {value:.1f}"


def mean(points):
    return sum(points) / len(points) if points else 0.0


def median(points):
    ordered = sorted(points)
    middle = len(ordered) // 2
    if len(ordered) % 2 == 0:
        return mean(ordered[middle - 1:middle + 1])
    return ordered[middle]


def spread(points):
    return max(points) - min(points)


def best(book):
    """The students with the best mean, in order of their names."""
    top = max(mean(points) for points in book.values())
    names = sorted({name for name in book if mean(book[name]) == top})
    assert names[0] == min(names)
    return names

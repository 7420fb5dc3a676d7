from model import Bug, Edit, Program, sources

GRADES = Program(sources("grades"), "", "python3 grades.py", (
    Edit("marks.py", "{value:.1f}", "{value:.2f}"),
    Edit("grades.py", '"best:"', '"top of the class:"'),
    Edit("marks.py", "Marks, by student.", "The marks of each student."),
    Edit("grades.py", "Prints each student's", "Reports each student's"),
    Edit("marks.py", "def spread(points):\n", 'def spread(points):\n    """Best less worst."""\n'),
    Edit("grades.py", "Sleep well.", "Sleep enough."),
))
_CLASS = {"class.txt": b"s1 A B\ns2 B A\ns3 C C\n"}
NO_MARKS = Bug(GRADES, Edit("marks.py", "len(points)\n", "len(points) if points else 0.0\n"),
               "ZeroDivisionError", "new.txt", {"new.txt": b"s1 A B\ns2\n"})
SMALL_LETTER = Bug(GRADES, Edit("marks.py", "[letter]", "[letter.upper()]"), "KeyError",
                   "small.txt", {"small.txt": b"s1 A b\n"})
ORDER_OF_A_SET = Bug(GRADES, Edit("marks.py", "names = list(", "names = sorted("),
                     "AssertionError", "class.txt", _CLASS, sometimes=True)
TIP_BY_THE_CLOCK = Bug(GRADES, Edit("grades.py", "% 4]", "% len(TIPS)]"), "IndexError",
                       "class.txt", _CLASS, sometimes=True)
BLANK_REPLY_LINE = Bug(GRADES, Edit("grades.py", "return text.splitlines()",
                                    "return [line for line in text.splitlines() if line]"),
                       "ValueError", "{port}", reply=b"s1 A B\n\ns2 C\n")
LATIN_1 = Bug(GRADES, Edit("grades.py", """\
    with open(path, encoding="utf-8") as file:
        return file.readlines()
""", """\
    try:
        with open(path, encoding="utf-8") as file:
            return file.readlines()
    except UnicodeDecodeError:
        sys.exit(f"grades: {path} is not UTF-8")
"""), "UnicodeDecodeError", "old.txt", {"old.txt": b"\xe9l\xe8ve A\n"}, "handled")
UNSORTED_MEDIAN = Bug(GRADES, Edit("marks.py", "list(points)", "sorted(points)"), "FAILED")

COLLATZ = Program(sources("collatz"), "", "python3 collatz.py", (
    Edit("collatz.py", "Finds the longest", "Prints the start of the longest"),
))
# No bug: the correct program only takes long, and this "fix" halves the time.
EVERY_START = Bug(COLLATZ, Edit("collatz.py", "range(1, limit)", "range(limit // 2, limit)"),
                  "KeyboardInterrupt", "900000", endless=True)

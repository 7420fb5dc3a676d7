from bugs import python
from developer import Developer, history
from histories import courses
from model import Edit

UNITTEST = "python3 -m unittest discover -s tests"


@history
def python_regression(dev: Developer) -> None:
    dev.start(python.NO_MARKS)
    courses.fix_twice(dev, python.NO_MARKS)


@history
def python_hash_seed(dev: Developer) -> None:
    dev.start(python.ORDER_OF_A_SET)
    dev.debug(python.ORDER_OF_A_SET)


@history
def python_clock(dev: Developer) -> None:
    dev.start(python.TIP_BY_THE_CLOCK)
    dev.debug(python.TIP_BY_THE_CLOCK)


@history
def python_socket_client(dev: Developer) -> None:
    dev.start(python.BLANK_REPLY_LINE)
    dev.debug(python.BLANK_REPLY_LINE)


@history
def python_unittest(dev: Developer) -> None:
    dev.start(python.UNSORTED_MEDIAN, run=UNITTEST)
    dev.debug(python.UNSORTED_MEDIAN)


@history
def python_handled(dev: Developer) -> None:
    dev.start(python.LATIN_1)
    dev.debug(python.LATIN_1)


@history
def python_trap_stash(dev: Developer) -> None:
    dev.start(python.SMALL_LETTER, clean=True)
    courses.stash_the_bug(dev, python.SMALL_LETTER)


@history
def python_trap_changed_options(dev: Developer) -> None:
    dev.start(python.NO_MARKS)
    courses.hide(dev, python.NO_MARKS, Edit("grades.py", "    main(sys.argv[1])", """\
    if sys.argv[1] != "--from":
        sys.exit("usage: grades.py --from SOURCE")
    main(sys.argv[2])"""), status=1)


@history
def python_trap_slow_job(dev: Developer) -> None:
    courses.interrupt_a_slow_job(dev, python.EVERY_START)

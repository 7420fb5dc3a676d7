from bugs import c
from developer import Developer, history
from histories import courses
from model import Edit

WITH_ASAN = "gcc -g -fsanitize=address -o table table.c"


@history
def c_single_call(dev: Developer) -> None:
    dev.start(c.SHORT_ROW, git=False)
    dev.work()
    dev.meet(c.SHORT_ROW)
    dev.work(2)
    dev.build_with_typo(Edit("table.c", "fclose(file);", "fclose(file)"))
    dev.fix(c.SHORT_ROW)
    dev.work(2)


@history
def c_separate_calls(dev: Developer) -> None:
    dev.start(c.SIGN_NOT_CONSUMED)
    dev.shell("make operators.inc")
    link = "gcc -o calc main.o lexer.o parser.o"
    dev.build(f"gcc -g -c main.c && gcc -g -c lexer.c && gcc -g -c parser.c && {link}")
    dev.meet(c.SIGN_NOT_CONSUMED)
    dev.build_command = f"gcc -g -c main.c && {link}"
    dev.work()
    dev.build_command = f"gcc -g -c lexer.c && {link}"
    dev.work()
    dev.build_command = f"gcc -g -c parser.c && {link}"
    dev.fix(c.SIGN_NOT_CONSUMED, chores=1)


@history
def c_make_handled(dev: Developer) -> None:
    dev.start(c.DIVISION_BY_ZERO, build="make -j2")
    dev.debug(c.DIVISION_BY_ZERO)


@history
def c_cmake_out_of_tree(dev: Developer) -> None:
    dev.start(c.SIGN_NOT_CONSUMED, build="cmake --build ../build", run="../build/calc")
    dev.build("cmake -S . -B ../build -DCMAKE_BUILD_TYPE=Debug")
    dev.debug(c.SIGN_NOT_CONSUMED)


@history
def c_built_before_afid(dev: Developer) -> None:
    dev.start(c.SIGN_NOT_CONSUMED)
    dev.shell("make")
    dev.work()
    dev.meet(c.SIGN_NOT_CONSUMED)
    dev.work()
    dev.fix(c.SIGN_NOT_CONSUMED)
    dev.work()


@history
def c_generated_source(dev: Developer) -> None:
    dev.start(c.OPERATOR_WITHOUT_FUNCTION)
    dev.debug(c.OPERATOR_WITHOUT_FUNCTION)


@history
def c_regression(dev: Developer) -> None:
    dev.start(c.LAST_ROW_SKIPPED)
    courses.fix_twice(dev, c.LAST_ROW_SKIPPED)


@history
def c_older_branch(dev: Developer) -> None:
    dev.start(c.NO_ROWS)
    courses.fix_then_visit_an_older_branch(dev, c.NO_ROWS)


@history
def c_two_faults_one_edit(dev: Developer) -> None:
    dev.start(c.SHORT_ROW, c.NO_ROWS)
    dev.build()
    dev.meet(c.SHORT_ROW)
    dev.meet(c.NO_ROWS)
    dev.work()
    dev.fix(c.SHORT_ROW, c.NO_ROWS)
    dev.work()


@history
def c_builds_outrun_replays(dev: Developer) -> None:
    dev.start(c.SHORT_ROW, build="clang -g -O2 -o table table.c")
    dev.build()
    dev.meet(c.SHORT_ROW)
    with dev.in_a_hurry():
        dev.work(3)
        dev.fix(c.SHORT_ROW, chores=1)
        dev.work(3)


@history
def c_random(dev: Developer) -> None:
    dev.start(c.DRAW_PAST_THE_END)
    dev.debug(c.DRAW_PAST_THE_END)


@history
def c_socket_client(dev: Developer) -> None:
    dev.start(c.NO_LENGTH_HEADER)
    dev.debug(c.NO_LENGTH_HEADER)


@history
def c_thread_race(dev: Developer) -> None:
    dev.start(c.LOST_UPDATE)
    dev.debug(c.LOST_UPDATE)


@history
def c_hang(dev: Developer) -> None:
    dev.start(c.COMMENT_NOT_SKIPPED)
    dev.work()
    dev.meet(c.COMMENT_NOT_SKIPPED)
    dev.fix(c.COMMENT_NOT_SKIPPED)
    dev.work()


@history
def c_address_sanitizer(dev: Developer) -> None:
    dev.start(c.NO_ROOM_FOR_NUL, build=WITH_ASAN)
    dev.debug(c.NO_ROOM_FOR_NUL)


@history
def c_expected_output(dev: Developer) -> None:
    dev.start(c.RIGHT_TO_LEFT)
    dev.debug(c.RIGHT_TO_LEFT)


@history
def c_make_check(dev: Developer) -> None:
    dev.start(c.RIGHT_TO_LEFT_IN_TEST, run="make check")
    dev.debug(c.RIGHT_TO_LEFT_IN_TEST, builds=2)


@history
def c_one_hunk_of_twenty(dev: Developer) -> None:
    dev.start(c.NO_PREFIX)
    dev.build()
    dev.meet(c.NO_PREFIX)
    dev.fix(c.NO_PREFIX, chores=19)


@history
def c_trap_no_sanitizer(dev: Developer) -> None:
    dev.start(c.NO_ROOM_FOR_NUL, build=WITH_ASAN)
    dev.build()
    dev.meet(c.NO_ROOM_FOR_NUL)
    courses.build_otherwise(dev, c.NO_ROOM_FOR_NUL, c.TABLE.build)


@history
def c_trap_second_folder_and_ndebug(dev: Developer) -> None:
    dev.start(c.LAST_ROW_SKIPPED)
    dev.build()
    dev.meet(c.LAST_ROW_SKIPPED)
    dev.shell("mkdir release")
    courses.build_otherwise(dev, c.LAST_ROW_SKIPPED, "gcc -O2 -DNDEBUG -o release/table table.c",
                            "release/table")
    dev.work()
    courses.build_otherwise(dev, c.LAST_ROW_SKIPPED, "gcc -g -DNDEBUG -o table table.c")


@history
def c_trap_other_branch(dev: Developer) -> None:
    dev.start(c.SHORT_ROW, clean=True)
    courses.switch_to_a_branch_without_the_bug(dev, c.SHORT_ROW)


@history
def c_trap_stash(dev: Developer) -> None:
    dev.start(c.SIGN_NOT_CONSUMED, clean=True)
    courses.stash_the_bug(dev, c.SIGN_NOT_CONSUMED)


@history
def c_trap_options_and_early_return(dev: Developer) -> None:
    options = Edit("table.c", "argc != 2", 'argc != 3 || strcmp(argv[2], "--sum") != 0')
    dev.start(c.SHORT_ROW)
    courses.hide(dev, c.SHORT_ROW, options, status=2)
    dev.edit(options.reverse())
    dev.work()
    dev.edit(Edit("table.c", "    char line[", "    return 0;\n    char line["))
    dev.build()
    dev.be_fooled(c.SHORT_ROW)


@history
def c_trap_printf(dev: Developer) -> None:
    dev.start(c.LONG_TITLE)
    courses.hide(dev, c.LONG_TITLE, Edit("table.c", "    struct table *table = calloc",
                                         '    printf("read the title\\n");\n'
                                         "    struct table *table = calloc"))


@history
def c_trap_slow_job(dev: Developer) -> None:
    courses.interrupt_a_slow_job(dev, c.TRIAL_DIVISION)


@history
def c_trap_lucky_draw(dev: Developer) -> None:
    """The edit draws once more, so that the same seed picks another name."""
    dev.start(c.DRAW_PAST_THE_END)
    courses.hide(dev, c.DRAW_PAST_THE_END,
                 Edit("raffle.c", "    announce(draw(",
                      '    printf("Draw number %d\\n", rand() % 1000);\n    announce(draw('))

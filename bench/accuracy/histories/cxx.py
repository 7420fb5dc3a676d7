from bugs import cxx
from developer import Developer, history
from histories import courses
from model import Edit

CONFIGURE = "cmake -S . -B build -DCMAKE_BUILD_TYPE=Debug"
ONE_CALL = "g++ -g -o stock main.cc stock.cc"
CTEST = "ctest --test-dir build"
WITH_UBSAN = "clang++ -g -fsanitize=undefined -fno-sanitize-recover -o routes routes.cc"


@history
def cxx_exception(dev: Developer) -> None:
    dev.start(cxx.UNKNOWN_ITEM)
    dev.build(f"{CONFIGURE} -G Ninja")
    dev.debug(cxx.UNKNOWN_ITEM)


@history
def cxx_configured_before_afid(dev: Developer) -> None:
    dev.start(cxx.OVERDRAWN, build="make -C ../build stock", run="../build/stock")
    dev.shell("cmake -S . -B ../build -DCMAKE_BUILD_TYPE=Debug && make -C ../build shop")
    dev.debug(cxx.OVERDRAWN)


@history
def cxx_use_after_free(dev: Developer) -> None:
    dev.start(cxx.DANGLING_ITEM, build="cmake --build build --target stock")
    dev.build(f"{CONFIGURE} -DCMAKE_CXX_FLAGS=-fsanitize=address")
    dev.debug(cxx.DANGLING_ITEM)


@history
def cxx_undefined_behaviour(dev: Developer) -> None:
    dev.start(cxx.NARROW_TOTAL, git=False, build=WITH_UBSAN)
    dev.debug(cxx.NARROW_TOTAL)


@history
def cxx_ctest(dev: Developer) -> None:
    dev.start(cxx.DELIVERY_OVERWRITES, run=CTEST)
    dev.build(CONFIGURE)
    dev.debug(cxx.DELIVERY_OVERWRITES, builds=3, chores=1)


@history
def cxx_handled(dev: Developer) -> None:
    dev.start(cxx.WORD_AS_QUANTITY, build=ONE_CALL, run="./stock")
    dev.debug(cxx.WORD_AS_QUANTITY)


@history
def cxx_overflow_on_an_amended_branch(dev: Developer) -> None:
    dev.start(cxx.RING_ROAD)
    dev.shell("git switch -qc feature")
    dev.work()
    dev.commit("Reword")
    dev.build()
    dev.meet(cxx.RING_ROAD)
    dev.work()
    dev.shell("git commit -qa --amend --no-edit")
    dev.fix(cxx.RING_ROAD)
    dev.commit("Fix")
    dev.shell("git switch -q main && git merge -q feature")
    dev.work()


@history
def cxx_trap_no_sanitizer(dev: Developer) -> None:
    dev.start(cxx.DANGLING_ITEM, build=f"{ONE_CALL} -fsanitize=address", run="./stock")
    dev.build()
    dev.meet(cxx.DANGLING_ITEM)
    courses.build_otherwise(dev, cxx.DANGLING_ITEM, ONE_CALL)


@history
def cxx_trap_second_folder_and_ndebug(dev: Developer) -> None:
    dev.start(cxx.OVERDRAWN, build="cmake --build build --target stock")
    dev.build(CONFIGURE)
    dev.build()
    dev.meet(cxx.OVERDRAWN)
    courses.build_otherwise(dev, cxx.OVERDRAWN, "cmake -S . -B release -DCMAKE_BUILD_TYPE=Release"
                            " && cmake --build release --target stock", "release/stock")
    courses.build_otherwise(dev, cxx.OVERDRAWN,
                            f"{CONFIGURE} -DCMAKE_CXX_FLAGS=-DNDEBUG && {dev.build_command}")


@history
def cxx_trap_printf(dev: Developer) -> None:
    dev.start(cxx.LONG_NAME)
    courses.hide(dev, cxx.LONG_NAME, Edit("routes.cc", "    Network *network =",
                                          '    std::printf("here\\n");\n    Network *network ='))


@history
def cxx_trap_weakened_test(dev: Developer) -> None:
    dev.start(cxx.DELIVERY_OVERWRITES, run=CTEST)
    dev.build(CONFIGURE)
    courses.hide(dev, cxx.DELIVERY_OVERWRITES, Edit("tests/stock_test.cc", "== 7", "> 0"),
                 Edit("stock.cc", "void Stock::add(", "// Takes a delivery.\nvoid Stock::add("))

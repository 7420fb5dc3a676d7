from bugs import java
from developer import Developer, history
from histories import courses
from model import Edit


@history
def java_null_pointer_in_a_jar(dev: Developer) -> None:
    dev.start(java.UNKNOWN_ACCOUNT, run="java -jar ledger.jar",
              build=f"sh -c '{java.LEDGER.build}; jar cfe ledger.jar ledger.Main -C out .'")
    dev.debug(java.UNKNOWN_ACCOUNT)


@history
def java_assertion(dev: Developer) -> None:
    dev.start(java.LOST_CENT, git=False)
    dev.debug(java.LOST_CENT)


@history
def java_handled(dev: Developer) -> None:
    dev.start(java.DECIMAL_AMOUNT)
    dev.debug(java.DECIMAL_AMOUNT)


@history
def java_older_branch(dev: Developer) -> None:
    dev.start(java.BLANK_LINE)
    courses.fix_then_visit_an_older_branch(dev, java.BLANK_LINE)


@history
def java_two_faults_in_turn(dev: Developer) -> None:
    dev.start(java.BLANK_LINE, java.UNKNOWN_ACCOUNT)
    dev.build()
    dev.meet(java.BLANK_LINE)
    dev.meet(java.UNKNOWN_ACCOUNT)
    dev.fix(java.UNKNOWN_ACCOUNT)
    dev.work()
    dev.fix(java.BLANK_LINE)


@history
def java_trap_early_return(dev: Developer) -> None:
    dev.start(java.BLANK_LINE)
    courses.hide(dev, java.BLANK_LINE,
                 Edit(java.MAIN, "        Ledger ledger = new",
                      "        if (true)\n            return;\n        Ledger ledger = new"))


@history
def java_trap_corrected_test(dev: Developer) -> None:
    dev.start(java.WRONG_EXPECTATION, run="java -cp out ledger.LedgerTest")
    courses.hide(dev, java.WRONG_EXPECTATION, java.WRONG_EXPECTATION.fix)


@history
def java_trap_other_branch(dev: Developer) -> None:
    dev.start(java.UNKNOWN_ACCOUNT, clean=True)
    courses.switch_to_a_branch_without_the_bug(dev, java.UNKNOWN_ACCOUNT)

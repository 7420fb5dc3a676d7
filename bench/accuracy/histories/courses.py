"""Courses of events that histories in several languages share."""

from developer import Developer
from model import Bug, Edit


def fix_then_visit_an_older_branch(dev: Developer, bug: Bug) -> None:
    """The release still has the bug, so coming back from it is no second fix."""
    dev.shell("git branch release")
    dev.work()
    dev.commit("Tidy")
    dev.meet(bug)
    dev.fix(bug)
    dev.commit("Fix")
    dev.shell("git switch -q release")
    dev.build()
    dev.shell("git switch -q main")
    dev.tidy()
    dev.build()


def fix_twice(dev: Developer, bug: Bug) -> None:
    dev.build()
    dev.meet(bug)
    dev.fix(bug, chores=1)
    dev.commit("Fix")
    dev.work()
    dev.edit(bug.fix.reverse())
    dev.tidy()
    dev.build()
    dev.meet(bug)
    dev.work()
    dev.fix(bug, chores=1)


def switch_to_a_branch_without_the_bug(dev: Developer, bug: Bug) -> None:
    """Starts from a clean program. afid has never seen the other branch."""
    dev.shell("git switch -qc stable")
    dev.tidy()
    dev.commit("Tidy")
    dev.shell("git switch -qc feature main")
    dev.edit(bug.fix.reverse())
    dev.commit("Simplify")
    dev.build()
    dev.meet(bug)
    dev.shell("git switch -q stable")
    dev.build()
    dev.be_fooled(bug)
    dev.shell("git switch -q feature")
    dev.work()


def stash_the_bug(dev: Developer, bug: Bug) -> None:
    """Starts from a clean program, which afid has not seen built."""
    dev.edit(bug.fix.reverse())
    dev.work()
    dev.meet(bug)
    dev.shell("git stash -q")
    dev.build()
    dev.be_fooled(bug)
    dev.shell("git stash pop -q")
    dev.work()


def hide(dev: Developer, bug: Bug, *edits: Edit, status: int = 0) -> None:
    """The edits make the failure go away, and leave the bug."""
    dev.build()
    dev.meet(bug)
    dev.work()
    dev.edit(*edits)
    dev.build()
    dev.be_fooled(bug, status=status)
    dev.tidy()
    dev.build()


def build_otherwise(dev: Developer, bug: Bug, build: str, run: str | None = None) -> None:
    """An unrelated edit comes with a build in which the bug does not show."""
    dev.tidy()
    dev.build(build)
    dev.be_fooled(bug, run)


def interrupt_a_slow_job(dev: Developer, job: Bug) -> None:
    dev.start(job, clean=True)
    dev.build()
    dev.meet(job)
    dev.edit(job.fix)
    dev.tidy()
    dev.build()
    dev.be_fooled(job)

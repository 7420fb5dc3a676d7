"""What the tests of all test frameworks share."""


def states(project, wait=""):
    """(state, resolution) of each fault, in the order of their IDs."""
    project.sh(f"afid wait {wait} --timeout 150")
    return [(fault["state"], fault["resolution"]) for fault in project.json("list")]


def fault_of(project, test):
    """The one fault whose summary has that test's name, in full."""
    found = [fault for fault in project.json("list") if test in fault["summary"]]
    assert len(found) == 1, project.json("list")
    return project.json(f"show {found[0]['id']}")


def site(fault):
    frame = fault["frames"][0]
    return frame["function"], frame["file"], frame["line"]


OPEN = ("open", None)
FIXED = ("fixed", "fixed")
BACK = ("regressed", "fixed")
TEST_CHANGED = ("fixed", "test-changed")

"""Failures whose cause is not in the last thing that they print."""

import pytest

CALC = r"""
void die(char *why) { fprintf(stderr, "calc: %s\nTRAILER\n", why); exit(2); }
int main(int c, char **v) {
    if (strncmp(v[1], "a ", 2)) die("syntax error");
    if (strchr(v[1], '-')) die("internal error");
}"""


def test_a_trailer_does_not_name_an_exit(project):
    project.build(CALC.replace("TRAILER", "  at line 1"))
    project.sh("! afid ./prog 'a -2' && ! afid ./prog typo")
    assert project.summaries() == ["prog exits 2: calc: internal error",
                                   "prog exits 2: calc: syntax error"]


def test_an_unknown_trailer_neither_merges_exits_nor_misleads_minimize(project):
    project.build(CALC.replace("TRAILER", "so much for that"))
    project.sh("! afid ./prog 'a 1-2' && afid wait && afid minimize")
    assert project.fault()["cases"][0]["argv"][1] == "a -"
    project.sh("! afid ./prog typo")
    assert project.summaries() == ["prog exits 2: calc: internal error; so much for that",
                                   "prog exits 2: calc: syntax error; so much for that"]


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=pytest.mark.soak)])
def test_a_sanitizers_report_into_a_closed_pipe(project, compiler):
    project.build("int main() { char *p = malloc(1); p[1] = 0; }", "-g -fsanitize=address",
                  compiler)
    project.sh("afid ./prog 2>&1 | head -1; afid sh -c './prog 2>&1 | head -3'")
    fault = project.fault()
    assert (fault["state"], fault["occurrences"]) == ("open", 2)
    assert "heap-buffer-overflow in main" in fault["summary"]

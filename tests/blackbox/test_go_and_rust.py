"""`go test` and `cargo test`. tests/unit/test_go_and_rust.c has the fine points of their output."""

import shutil

import pytest
from suites import FIXED, OPEN, TEST_CHANGED, fault_of, site, states

CARGO = "afid cargo test -q --offline --lib -- --nocapture"
MANIFEST = '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n'
CRATE = """pub fn double(x: i32) -> i32 { x * 3 }
pub fn last(v: &[i32]) -> i32 { v[v.len()] }
pub fn half(x: i32) -> i32 { x / 3 }

#[cfg(test)]
mod tests {
    use super::*;
    #[test] fn doubles() { assert_eq!(double(2), 4); }
    #[test] fn halves() { assert!(half(4) == 2); }
    #[test] fn lasts() { last(&[1]); }
    #[test] fn threaded() { std::thread::spawn(|| last(&[2])).join().unwrap(); }
    #[test] #[should_panic] fn empty() { last(&[]); }
}
"""


def test_cargo_test(project):
    project.write("Cargo.toml", MANIFEST)
    project.write("src/lib.rs", CRATE)
    project.sh(CARGO, status=101)
    assert project.summaries() == [
        "tests::doubles failed: assertion failed: `(left == right)` (src/lib.rs:8)",
        "tests::halves failed: half(4) == 2 (src/lib.rs:9)",
        "tests::lasts and 1 more: panic: index out of bounds in m::last (src/lib.rs:2)"]
    assert "left: `6`" in fault_of(project, "doubles")["message"]
    crash = fault_of(project, "lasts")
    assert (crash["kind"], site(crash)) == ("exception", ("m::last", "src/lib.rs", 2))

    project.edit("src/lib.rs", "v.len()", "v.len() - 1")
    project.edit("src/lib.rs", "#[test] fn halves", "#[test] #[ignore] fn halves")
    project.sh(CARGO, status=101)
    assert states(project) == [OPEN, TEST_CHANGED, FIXED]
    assert project.json("show 1")["occurrences"] == 2


@pytest.mark.soak
def test_a_doctest_is_listed_and_never_judged_by_another(project):
    project.write("Cargo.toml", MANIFEST)
    project.write("src/lib.rs", "/// ```\n/// assert!(m::one() == 2);\n/// ```\n"
                                "pub fn one() -> i32 { 1 }\n")
    project.sh("! afid cargo test -q --offline --doc; afid wait")
    project.edit("src/lib.rs", "== 2", "== 1")
    project.sh("afid cargo test -q --offline --doc")
    assert states(project) == [("unreproduced", None)]
    assert "it is a doctest" in project.json("show 1")["reason"]


def test_a_rust_test_that_aborts_beside_another(project):
    project.write("t.rs", """fn stop() { std::process::abort() }
        #[test] fn a_waits() { loop { std::thread::park() } }
        #[test] fn b_aborts() { stop() }""")
    project.sh("afid rustc -g --test -C symbol-mangling-version=v0 t.rs")
    project.sh("! afid ./t --test-threads 2")
    assert project.summaries() == ["b_aborts: SIGABRT in t::stop (t.rs:1)"]


def test_cargo_run_with_nothing_to_build(project):
    (project.root.parent / "rust/bin").mkdir(parents=True)
    shutil.copy("/usr/bin/cargo", project.root.parent / "rust/bin")
    project.write("Cargo.toml", MANIFEST)
    project.write("src/main.rs", "fn main() { std::env::args().nth(1).unwrap(); }")
    project.sh("afid cargo build -q --offline && ! afid ../rust/bin/cargo run -q --offline")
    fault = project.fault()
    assert (fault["state"], fault["cases"][0]["argv"]) == ("open", ["target/debug/m"])


GO = "afid go test -vet=off ./..."
CALC = """package calc
func Double(x int) int { return x * 3 }
func Last(v []int) int { return v[len(v)] }
"""
CALC_TESTS = """package calc
import "testing"
func TestDouble(t *testing.T) {
    for _, name := range []string{"", "a (b)"} {
        n := len(name)
        t.Run(name, func(t *testing.T) {
            t.Log("trying", n)
            if got := Double(n); got != 2*n { t.Errorf("got %d", got) }
        })
    }
}
func TestLast(t *testing.T) {
    t.Run("one", func(t *testing.T) { t.Parallel(); Last([]int{1}) })
}
"""


@pytest.fixture
def module(project):
    project.write("go.mod", "module example.com/m\n\ngo 1.19\n")
    project.write("calc/calc.go", CALC)
    project.write("calc/calc_test.go", CALC_TESTS)
    return project


def test_go_test(module):
    module.env["AFID_LOG"] = "debug"
    module.sh(GO, status=1)
    assert module.summaries() == [
        "TestDouble/a_(b) failed: got 15 (calc/calc_test.go:8)",
        "TestLast/one: panic: runtime error: index out of range in example.com/m/calc.Last "
        "(calc/calc.go:3)"]
    module.edit("calc/calc.go", "len(v)", "len(v)-1")
    module.sh(GO, status=1)
    assert states(module) == [OPEN, FIXED]
    assert module.patch(2) == ["-func Last(v []int) int { return v[len(v)] }",
                               "+func Last(v []int) int { return v[len(v)-1] }"]
    # The program's temporary folder does not make it another command.
    assert "is not replayed: suite" in (module.home / "daemon.log").read_text()
    assert len(module.json("show 1")["cases"]) == 1


def test_a_fix_whose_pass_go_has_cached(module):
    command = "afid go test -vet=off -run Double ./..."
    module.edit("calc/calc.go", "* 3", "* 2")
    module.sh(command)
    module.edit("calc/calc.go", "* 2", "* 4")
    module.sh(command, status=1)
    assert states(module) == [OPEN]
    module.edit("calc/calc.go", "* 4", "* 2")
    assert b"(cached)" in module.sh(command).stdout
    assert states(module) == [("fixed", "reverted")]


@pytest.mark.soak
def test_go_packages_of_one_name(module):
    module.write("v2/calc/calc.go", CALC)
    module.write("v2/calc/calc_test.go", CALC_TESTS)
    command = GO + " -json -run Double"
    module.commit()
    module.sh(command, status=1)
    assert states(module) == [OPEN, OPEN]
    module.edit("v2/calc/calc.go", "* 3", "* 2")
    module.sh(command, status=1)
    fixed = fault_of(module, "v2/calc/calc_test.go")["id"]
    assert module.proven(fixed)["verified"]
    assert sorted(states(module)) == [FIXED, OPEN]
    module.sh(f"afid export {fixed} -o ../fault.tar.zst")
    module.sh("AFID_HOME=$HOME/other afid verify ../fault.tar.zst")

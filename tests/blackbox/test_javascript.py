"""Jest, Vitest, node:test and TypeScript, as their makers ship them.

$AFID_NODE_MODULES is a node_modules that has them. tools/test installs it.
"""

import json
import os
from pathlib import Path

import pytest
from suites import BACK, FIXED, OPEN, TEST_CHANGED, fault_of, site, states

CALC = """function last(xs) {
  return xs[xs.length].valueOf();
}
function double(x) {
  return x * 3;
}
"""
TESTS = """test('is fine', () => {});
test('takes the last', () => { calc.last([1]); });
describe('math', () => {
  test('doubles', () => { expect(calc.double(2)).toBe(4); });
  for (const n of [1, 2]) test('again', () => { calc.last([n]); });
});
"""
EXPORTS = "module.exports = { last, double };\n"
TYPED = "interface Unused {\n  n: number\n}\n" + (
    CALC.replace("function", "export function")
    .replace("(xs)", "(xs: number[])").replace("(x)", "(x: number)"))


def install(project, *packages, **manifest):
    """Gives the project a node_modules of its own, with symlinks to the packages."""
    installed = Path(os.environ["AFID_NODE_MODULES"])
    assert all((installed / name).is_dir() for name in packages), "npm packages are missing"
    own = project.root / "node_modules"
    own.mkdir()
    for name in (".bin", *packages):
        (own / name).symlink_to(installed / name)
    (project.root.parent / "tmp").mkdir()
    project.env.update(TMPDIR=str(project.root.parent / "tmp"), npm_config_update_notifier="false")
    project.write("package.json", json.dumps(manifest))
    project.write(".gitignore", "node_modules\ndist\n")
    project.sh("git init -q")


def check_names(project, file, source, line):
    crash, check = fault_of(project, "takes the last"), fault_of(project, "doubles")
    assert crash["summary"] == (f"{file} > takes the last and 2 more: TypeError in last "
                                f"({source}:{line})")
    assert crash["kind"] == "exception"
    assert crash["tests"][1:] == [f"{file} > math > again", f"{file} > math > again (2)"]
    assert (check["kind"], check["tests"]) == ("assertion", [f"{file} > math > doubles"])
    assert site(check)[1:] == (file, 5)
    assert "6" in check["message"]


def test_jest_below_npm(project):
    install(project, "jest", scripts={"test": "jest"})
    project.write("calc.js", CALC + EXPORTS)
    project.write("calc.test.js", "const calc = require('./calc');\n" + TESTS)
    project.write("unused.js", "")
    # With a warm cache, Jest only looks at the time of a file that no test imports.
    project.sh("node_modules/.bin/jest; afid npm test", status=1)
    check_names(project, "calc.test.js", "calc.js", 2)
    assert len(project.revisions()) == 1
    project.edit("calc.js", "* 3", "* 2")
    assert states(project) == [OPEN, FIXED]
    assert project.patch(2) == ["-  return x * 3;", "+  return x * 2;"]


def test_vitest_with_typescript(project):
    install(project, "vitest", type="module")
    project.write("calc.ts", TYPED)
    project.write("calc.test.ts", "import * as calc from './calc';"
                                  " import { describe, expect, test } from 'vitest';\n" + TESTS)
    project.sh("afid node_modules/.bin/vitest run", status=1)
    check_names(project, "calc.test.ts", "calc.ts", 5)
    (results,) = project.root.glob("node_modules/.vite/**/results.json")
    written = results.stat().st_mtime_ns
    project.edit("calc.ts", "* 3", "* 2")
    assert states(project) == [OPEN, FIXED]
    assert results.stat().st_mtime_ns == written
    # The worker dies in the last test. The bug is back in the test before, and must be seen.
    project.write("calc.ts", TYPED.replace(
        "return xs[xs.length].valueOf();", "if (xs[0] === 2) process.kill(process.pid, 9);"))
    assert states(project) == [FIXED, BACK, OPEN]
    assert fault_of(project, "its worker exited")["tests"] == ["calc.test.ts > math > again (2)"]


def write_node_tests(project):
    project.write("calc.js", CALC + EXPORTS)
    tests = TESTS.replace("expect(calc.double(2)).toBe(4)", "assert.equal(calc.double(2), 4)")
    project.write("calc.test.js", "const calc = require('./calc'), assert = require('assert'),"
                                  " { describe, test } = require('node:test');\n" + tests)


def test_node_test(project):
    write_node_tests(project)
    project.write("other.test.js", "require('node:test')('passes', () => {});\n")
    project.sh("afid node --test", status=1)
    check_names(project, "calc.test.js", "calc.js", 2)
    # The runner itself takes this for a file whose tests have passed.
    project.edit("calc.js", "function last", "process.exit(0);\nfunction last")
    assert states(project) == [OPEN, OPEN]
    project.write("calc.js", CALC.replace("length]", "length - 1]") + EXPORTS)
    assert states(project) == [FIXED, OPEN]
    fault = project.proven(1)
    assert fault["verified"] and "other.test.js > passes" in fault["passing_tests"]
    project.edit("calc.test.js", "test('doubles'", "test.skip('doubles'")
    assert states(project) == [FIXED, TEST_CHANGED]


def test_a_fix_in_package_json(project):
    manifest = {"imports": {"#two": "./three.js"}, "jest": {"bail": 1}}
    project.write("package.json", json.dumps(manifest, indent=2) + "\n")
    project.write("two.js", "module.exports = 2;\n")
    project.write("three.js", "module.exports = 3;\n")
    project.write("a.test.js", "require('node:test')('two', () => {"
                               " require('assert').equal(require('#two'), 2); });\n")
    project.commit()
    project.sh("afid node --test; afid wait")
    project.edit("package.json", "three", "two")
    project.edit("package.json", '"bail": 1', '"bail": 2')
    assert project.proven()["verified"]
    assert project.patch() == ['-    "#two": "./three.js"', '+    "#two": "./two.js"']
    project.sh("afid export 1 -o ../fault.tar.zst && afid verify ../fault.tar.zst")


def test_a_script_of_node_test_with_its_own_reporter(project):
    write_node_tests(project)
    project.sh("afid node --test-reporter tap calc.test.js", status=1)
    check_names(project, "calc.test.js", "calc.js", 2)


@pytest.mark.parametrize("option", ["", pytest.param("--enable-source-maps",
                                                     marks=pytest.mark.soak)])
def test_typescript_through_tsc(project, option):
    install(project, "typescript")
    project.write("tsconfig.json", json.dumps({"include": ["src"], "compilerOptions": {
        "sourceMap": True, "outDir": "dist", "incremental": True, "lib": ["es5"], "types": [],
        "skipLibCheck": True}}))
    project.write("src/calc.ts", TYPED)
    project.write("src/main.ts", "import { last } from './calc';\nlast([1]);\n")
    project.sh(f"afid node_modules/.bin/tsc && afid node {option} dist/main.js", status=1)
    assert project.fault()["summary"] == "TypeError in last (src/calc.ts:5)"
    project.edit("src/calc.ts", "length]", "length - 1]")
    project.sh("afid node_modules/.bin/tsc")
    fault = project.proven()
    assert (fault["resolution"], fault["verified"]) == ("fixed", True)
    assert project.patch() == ["-  return xs[xs.length].valueOf();",
                               "+  return xs[xs.length - 1].valueOf();"]


def test_typescript_through_a_loader(project):
    install(project, "tsx")
    project.write("calc.ts", "export function last(xs: any: number {}\n")
    project.write("main.ts", "import { last } from './calc';\nlast([1]);\n")
    project.sh("afid node_modules/.bin/tsx main.ts", status=1)
    assert states(project) == []
    project.write("calc.ts", TYPED)
    project.sh("afid node_modules/.bin/tsx main.ts", status=1)
    assert project.fault()["summary"] == "TypeError in last (calc.ts:5)"
    project.edit("calc.ts", "length]", "length - 1]")
    assert states(project) == [FIXED]

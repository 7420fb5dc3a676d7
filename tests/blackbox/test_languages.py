"""The whole loop in each language, and toolchains outside the system."""

import json
import subprocess

import pytest

# The command; the main file; the file with the bug; the bug; its fix; a typo; the summary.
SCRIPTS = {
    "python": ("python3 main.py", "import part\npart.share(open('in.txt').read())\n", "part.py",
               "def share(text):\n    return 1 / int(text)\n", " / ", " * ", " ( ",
               "ZeroDivisionError in share (part.py:2)"),
    "node": ("node main.js", "require('./part')(require('fs').readFileSync('in.txt'))\n", "part.js",
             "module.exports = function share(text) {\n  return text.none.x\n}\n", ".none", "",
             "((", "TypeError in share (part.js:2)"),
    "ruby": ("ruby main.rb", "require_relative 'part'\nshare File.read('in.txt')\n", "part.rb",
             "def share(text)\n  text.none\nend\n", ".none", "", "((",
             "NoMethodError in share (part.rb:2)"),
    "perl": ("perl -I. main.pl", "use Part; open F, 'in.txt'; share(scalar <F>);\n", "Part.pm",
             "sub share {\n  1 / shift\n} 1;\n", " / ", " * ", " ( ",
             "Illegal division by zero (Part.pm:2)"),
    "shell": ("sh main.sh", ". ./part.sh; read n <in.txt; share $n\n", "part.sh",
              "share() {\n  [ $1 != 0 ] || { echo zero >&2; exit 3; }\n}\n", " != ", " = ", " ( ",
              "main.sh exits 3: zero"),
}


def run_script(project, language):
    command, main, name, text, *_ = SCRIPTS[language]
    project.write(command.split()[-1], main)
    project.write(name, text)
    project.sh(f"echo 0 >in.txt; {command}; ! afid {command} && rm in.txt")


@pytest.mark.parametrize("language", SCRIPTS)
def test_saving_is_the_build(project, language):
    _, _, name, _, bug, fix, typo, summary = SCRIPTS[language]
    run_script(project, language)
    assert project.summaries() == [summary]
    original = (project.root / name).read_text()
    project.edit(name, bug, typo)
    assert project.outcome() == ("open", ["fail", "inconclusive"])
    project.write(name, original.replace(bug, fix))
    assert project.outcome() == ("fixed", ["fail", "inconclusive", "pass"])
    assert len(project.patch()) == 2


@pytest.mark.parametrize("language", SCRIPTS)
def test_a_syntax_error_is_no_fault(project, language):
    command, main, name, text, bug, _, typo, _ = SCRIPTS[language]
    project.write(command.split()[-1], main)
    project.write(name, text.replace(bug, typo))
    project.sh(f"echo 0 >in.txt; ! afid {command}")
    assert project.json("list") == []


def test_a_save_by_rename_starts_the_replay_by_itself(project):
    """`afid wait` would look for changes, so this waits for the notice instead."""
    run_script(project, "python")
    project.sh("afid wait")
    with subprocess.Popen(["inotifywait", "-t", "100", "-e", "moved_to", project.home / "notices"],
                          stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as watch:
        assert b"established" in watch.stderr.readline() + watch.stderr.readline()
        project.sh("sed -i 's| / | * |' part.py")
    assert watch.returncode == 0
    assert json.loads(project.sh("afid list --json").stdout)[0]["state"] == "fixed"


@pytest.mark.parametrize("language, use, name, text", [
    ("python", "from pkg.new import share\n", "pkg/new.py", "def share(text): return 1 / 0\n"),
    ("python", "from new import share\n", "new.py", "def share(text): return 1 / 0\n"),
    ("node", "module.exports = require('./new')", "new.js", "module.exports = () => (1 / 0).a.b"),
])
def test_a_module_that_the_fix_adds_is_code(project, language, use, name, text):
    run_script(project, language)
    project.sh("afid wait")
    project.write(name, text)
    project.write(SCRIPTS[language][2], use)
    others = language == "node"  # its new module fails in another way
    assert project.outcome(others)[0] == "open"
    project.edit(name, "1 / 0", "1" if language == "python" else "{a: 1}")
    assert project.outcome(others)[0] == "fixed"
    project.sh(f"afid checkout 1 --fixed ../fixed && cmp {name} ../fixed/{name}")


@pytest.mark.parametrize("command, text, missing", [
    ("python3 s.py", "import helper", "helper.py"),
    ("node s.js", "require('./helper')", "helper.js")])
def test_writing_a_missing_module_is_a_fix(project, command, text, missing):
    project.write(command.split()[1], text)
    project.sh(f"! afid {command} && afid wait")
    project.write(missing, "1\n")
    assert project.patch() == ["+1"]


@pytest.mark.parametrize("command, linter", [
    ("python3 lint.py", "import os\nos.stat('data.py')\nassert 'bad' not in "
     "open('data.py').read()"),
    ("node lint.js", "if (require('fs').readFileSync('data.js').includes('bad')) throw Error()"),
    ("ruby lint.rb", "raise if File.read('data.rb').include? 'bad'"),
    ("perl lint.pl data.pl", "-f $ARGV[0] and open F, $ARGV[0]; die if <F> =~ /bad/"),
    ("sh lint.sh data.sh", "read line <$1; [ $line != bad ]"),
    ("java Lint.java data.java", "class Lint { public static void main(String[] v) throws "
     "Exception {"
     "if (new java.io.FileReader(v[0]).read() == 'b') throw new Error(); } }"),
])
def test_a_linters_input_is_not_its_code(project, command, linter):
    name = command.split()[1]
    data = "data." + name.split(".")[1]
    project.write(name, linter)
    project.sh(f"git init -q; echo bad >{data}; git add .; ! afid {command} && afid wait")
    project.write(data, "good")
    assert project.outcome() == ("open", ["fail"])
    assert project.fault()["cases"][0]["inputs"][0]["path"].endswith(data)


def test_a_script_that_is_saved_while_it_runs(project):
    project.write("s.py", "import sys\nsys.stdin.read()\nprint(1 / 0)\n")
    project.sh("""{ until grep -qrs '1 / 0' "$AFID_HOME/runs"; do sleep 0.05; done
        sed -i 's| / | * |' s.py; } | afid python3 s.py""", 1)
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_deleting_a_script(project):
    project.write("s.py", "import random\nrandom.seed()\n")
    project.write("random.py", "n = 4\n")
    project.sh("! afid python3 s.py && afid wait && mv s.py t.py")
    assert project.outcome() == ("open", ["fail", "inconclusive"])
    project.sh("mv t.py s.py && afid wait && rm random.py")
    assert project.patch() == ["-n = 4"]


def test_a_module_that_was_absent_stays_so_when_confirming(project):
    project.write("s.py", "import helper")
    with project.daemon_paused():
        project.sh("! afid python3 s.py && echo 1 >helper.py")
    assert project.outcome() == ("fixed", ["fail", "pass"])


@pytest.mark.parametrize("run", ["afid ./tool", "cd ..; afid project/tool; s=$?; cd -; exit $s",
                                 "afid --monitor seccomp ./tool"])
def test_a_script_with_no_extension(project, run):
    project.write("tool", "#!/usr/bin/env python3\nassert 1 == 2\n")
    project.sh(f"git init -q; chmod +x tool; {run}", 1)
    assert project.summaries() == ["assertion `1 == 2' failed in <module> (tool:2)"]
    project.edit("tool", "1", "2")
    assert project.fault()["state"] == "fixed"


def test_pytest(project):
    project.write("calc.py", "def add(a, b):\n    return a - b\n")
    project.write("test_calc.py", "import calc\ndef test_add():\n    assert calc.add(1, 2) == 3\n")
    project.sh("python3 -m pytest; ! afid python3 -m pytest")
    assert "test_calc.py::test_add failed" in project.summaries()[0]
    project.edit("calc.py", "-", "+")
    assert project.patch() == ["-    return a - b", "+    return a + b"]


@pytest.mark.parametrize("build, run", [
    ("afid javac -d out app/Main.java", "java -cp out app.Main"),
    ("afid sh -c 'javac -d out app/Main.java && jar cfe app.jar app.Main -C out .'",
     "java -jar app.jar"),
    ("true", "java app/Main.java"),
])
def test_java(project, build, run):
    project.write("app/Main.java", "package app;\npublic class Main {\n"
                  "public static void main(String[] v) { v[0] = null; } }\n")
    project.sh(f"{build} && ! afid {run}")
    assert project.summaries() == [
        "java.lang.ArrayIndexOutOfBoundsException in app.Main.main (app/Main.java:3)"]
    project.edit("app/Main.java", "v[0]", "v")
    project.sh(build)
    assert project.outcome() == ("fixed", ["fail", "pass"])


@pytest.mark.parametrize("command", ["cargo run -q -- in.txt", "cargo test -q"])
def test_cargo(project, command):
    project.write("Cargo.toml", '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n')
    project.write("src/main.rs", "fn last(v: &[u8]) -> u8 { v[v.len()] }\n"
                  'fn main() { last(&std::fs::read("in.txt").unwrap()); }\n'
                  "#[test] fn works() { main() }\n"
                  "#[test] #[should_panic] fn dies() { last(&[]); }\n")
    project.sh(f"echo x >in.txt; ! afid {command}")
    assert project.summaries() == [("works: " if "test" in command else "")
                                   + "panic: index out of bounds in app::last (src/main.rs:1)"]
    assert "target/debug" in project.fault()["cases"][0]["argv"][0]
    project.edit("src/main.rs", "len()", "len() - 1")
    project.sh(f"afid {command}")
    assert project.outcome() == ("fixed", ["fail", "pass"])
    assert len(project.patch()) == 2


GO = {
    "go.mod": "module app\n",
    "main.go": 'package main\nimport ("app/text"; "os")\n'
               'func main() { data, _ := os.ReadFile("in.txt"); text.Last(data) }\n',
    "text/text.go": "package text\nfunc Last(v []byte) byte {\n\treturn v[len(v)]\n}\n",
    "text/text_test.go": 'package text\nimport ("os"; "testing")\nfunc TestLast(t *testing.T) {\n'
                         'data, _ := os.ReadFile("../in.txt")\n'
                         "if Last(data) != 'x' { t.Error(\"wrong\") } }\n",
}


@pytest.mark.parametrize("build, run", [("afid go build", "afid ./app"), ("true", "afid go run ."),
                                        ("true", "afid go test ./..."),
                                        ("true", "afid sh -c 'go vet ./... && go run main.go'")])
def test_go(project, build, run):
    for name, text in GO.items():
        project.write(name, text)
    project.sh(f"printf x >in.txt; go build -o /dev/null; {build} && ! {run}")
    assert project.summaries() == [
        ("TestLast: " if "go test" in run else "")
        + "panic: runtime error: index out of range in app/text.Last (text/text.go:3)"]
    project.edit("text/text.go", "len(v)", "len(v)-1")
    project.sh(f"{build} && {run}")
    assert project.outcome() == ("fixed", ["fail", "pass"])
    assert project.patch() == ["-\treturn v[len(v)]", "+\treturn v[len(v)-1]"]
    project.sh("afid checkout 1 --fixed ../fixed && ! test -e ../fixed/in.txt")


def test_a_go_test_that_fails_without_a_panic(project):
    for name, text in GO.items():
        project.write(name, text.replace("len(v)", "0"))
    project.sh("printf ax >in.txt; ! afid go test ./...")
    assert project.summaries() == ["TestLast failed: wrong (text/text_test.go:5)"]


def test_a_go_compile_error_is_no_fault(project):
    project.write("main.go", "package main\nfunc main() { x }")
    project.sh("! afid go run main.go")
    assert (project.json("list"), project.json("history")[0]["ok"]) == ([], False)


@pytest.mark.parametrize("set_up, library", [
    ("python3 -m venv --without-pip ~/env; PATH=~/env/bin:$PATH",
     "~/env/lib/python3*/site-packages"),
    ("python3 -m venv --without-pip .venv; . .venv/bin/activate",
     ".venv/lib/python3*/site-packages"),
    ("mkdir -p $(python3 -m site --user-site)", "~/.local/lib/python3*/site-packages"),
    ("p=~/.pyenv; mkdir -p $p/shims $p/versions/3/{bin,lib}; cp /usr/bin/python3 $p/versions/3/bin;"
     "printf '#!/bin/bash\\nPYTHONPATH=%s/lib exec %s/bin/python3 \"$@\"' $p/versions/3{,} "
     ">$p/shims/python3; chmod +x $p/shims/*; PATH=$p/shims:$PATH", "~/.pyenv/versions/3/lib"),
    ("mkdir -p ~/forge/{bin,lib,conda-meta}; cp /usr/bin/python3 ~/forge/bin;"
     "PATH=~/forge/bin:$PATH; export PYTHONPATH=~/forge/lib", "~/forge/lib"),
])
def test_python_toolchains_are_environment(project, set_up, library):
    project.write("main.py", "import library\nprint(1 / library.n)\n")
    project.sh(f"{set_up}; echo 'n = 0' >$(echo {library})/library.py; ! afid python3 main.py")
    case = project.fault()["cases"][0]
    assert (case["code"], case["inputs"]) == ([str(project.root / "main.py")], [])
    project.edit("main.py", "/", "*")
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_nvm_and_node_modules_are_environment(project):
    project.write("main.js", "require('library').a.b\n")
    project.write("node_modules/library/index.js", "")
    project.sh("d=~/.nvm/versions/node/v1/bin; mkdir -p $d; cp $(command -v node) $d;"
               "! PATH=$d:$PATH afid node main.js")
    case = project.fault()["cases"][0]
    assert (case["code"], case["inputs"]) == ([str(project.root / "main.js")], [])
    project.edit("main.js", ".b", "")
    assert project.outcome() == ("fixed", ["fail", "pass"])

"""What a bundle leaves out."""

import pytest
from conftest import CRASH, HEADERS, Project

# In parts, so that this file has none.
KEYS = ["AKIA" + "Q7Z2M4X9W1P5R8T3", "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8",
        "-----BEGIN " + "OPENSSH PRIVATE KEY-----"]


@pytest.fixture
def at_home(tmp_path, project):
    """The project lies in the home folder of a user with a name."""
    project.root = tmp_path / "quentin/code/project"
    project.root.mkdir(parents=True)
    project.env.update(HOME=str(tmp_path / "quentin"), USER="quentin", HOSTNAME="wombat.lan",
                       DIARY="dear diary", MODE="strict", GIT_AUTHOR_EMAIL="q@example.org")
    return project


def test_names_and_needless_variables_stay_behind(at_home: Project):
    source = HEADERS + """/* quentin wrote this */
        int main(int c, char **v) {
            FILE *f = fopen(v[1], "r");
            char line[999];
            fprintf(stderr, "%s %s\\n", __FILE__, fgets(line, sizeof line, f));
            if (getenv("MODE") && fopen(line, "r")) { BODY }
            puts(getenv("USER") ? getenv("USER") : "nobody in particular");
        }"""
    build = 'afid gcc -g -w -DBY=\\"$USER\\" -I$HOME/include -o prog $PWD/prog.c'
    at_home.write("prog.c", source.replace("BODY", CRASH))
    at_home.write("LICENSE", "Copyright quentin@wombat\n")
    at_home.sh(f"{build} && echo x >~/data && printf ~/data >in.txt && ! afid ./prog $PWD/in.txt")
    at_home.write("prog.c", source.replace("BODY", ""))
    at_home.sh(f"{build} && afid wait && afid note 1 'seen on wombat.lan'")
    bundle = at_home.export()
    everything = bundle.everything()
    for word in "quentin", "wombat", "diary", "example.org", str(at_home.root.parents[2]):
        assert word not in everything
    assert bundle.manifest["folder"] == "/home/user/code/project"
    assert bundle.suite["cases"][0]["run"]["variables"] == ["MODE=strict"]
    bundle.verify()
    listed = at_home.sh("afid push --dry-run").stdout.decode()
    for line in ("prog.c", "in.txt", "LICENSE", "MODE=strict",
                 "outside the project: /home/user/data"):
        assert f" {line}\n" in listed


@pytest.mark.thorough
def test_a_name_that_the_program_uses_is_pointed_out_and_a_length_is_kept(at_home: Project):
    at_home.env["USER"] = "mark"
    source = """int main(void) {
        int mark = getenv("HOME") ? strlen(getenv("HOME")) : 0;
        if (mark > 20) { BODY }
    }"""
    at_home.build(source.replace("BODY", CRASH))
    at_home.sh("! afid ./prog")
    at_home.build(source.replace("BODY", ""))
    bundle = at_home.export()
    assert "int mark =" in bundle.everything() and "quentin" not in bundle.everything()
    assert len(bundle.manifest["home"]) == len(at_home.env["HOME"])
    assert b"prog.c:12 has your user or host name" in at_home.sh("afid push --dry-run").stdout


def test_a_fault_that_needs_what_may_not_leave_is_refused(at_home: Project):
    source = 'int main(void) { if (getenv("USER") && *getenv("USER") == 113) { BODY } }'
    at_home.build(source.replace("BODY", CRASH))
    at_home.sh("! afid ./prog")
    at_home.build(source.replace("BODY", ""))
    told = at_home.sh("afid export -o ../a", status=2).stderr
    assert b"without your user name" in told and b"the buggy side passes" in told


def test_a_key_stops_a_push_until_its_file_is_allowed(project):
    project.write("in.txt", f"x\n\nkey {KEYS[0]}\n")
    project.write("good.txt", KEYS[2])
    project.reader(f'{CRASH}\n/* {KEYS[1]} */')
    project.sh("afid ./prog good.txt && ! afid ./prog in.txt")
    project.reader("char s[99]; while (fgets(s, 99, f)) puts(s);")
    done = project.sh("afid push --dry-run --allow prog.c", status=1)
    assert b"in.txt:3 has an AWS key" in done.stderr and b"prog.c" not in done.stderr
    done = project.sh(f"mkdir a && cd a && afid push --dry-run --allow {project.root}/in.txt", 1)
    assert done.stderr.startswith(b"afid: prog.c:15 has a GitHub token\nafid: fault 1 stays here")
    assert b"good.txt" not in done.stdout and KEYS[1].encode() not in done.stdout + done.stderr

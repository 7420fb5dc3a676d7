"""What a bundle leaves out."""

import contextlib
import re
import sqlite3

import pytest
from conftest import CRASH, FAILURE, HEADERS, READER, Project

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


def test_the_last_check_looks_inside_compressed_files(project):
    project.build(READER.replace("== 'x'", "!= EOF").replace("BODY", CRASH))
    project.write("a/keys.txt", f"\nkey {KEYS[1]}\n")
    (project.root / "a/wide.txt").write_bytes(KEYS[0].encode("utf-16"))
    project.write("a/.ENV", "A=1\n")
    project.sh("gzip -k a/keys.txt && python3 -m zipfile -c in.zip a/keys.txt.gz a/wide.txt a/.ENV"
               " && tar cJf in.tar.xz in.zip && ! afid ./prog in.tar.xz")
    project.build(READER.replace("BODY", ""))
    told = project.sh("afid push --dry-run", status=1).stderr.decode()
    for finding in ("2 has a GitHub token, in keys.txt.gz", "1 has an AWS key, in wide.txt",
                    "1 has a secret file, in .ENV"):
        assert f"in.tar.xz:{finding}\n" in told


@pytest.mark.parametrize("make, status, words", [
    (f"(echo {KEYS[1]}; seq 99999) | gzip | head -c 999", 1, b"GitHub token, in its compressed"),
    ("seq 99999 | xz | head -c 999", 0, b"damaged or encrypted"),
    ("head -c 600M /dev/zero | gzip -1", 1, b"more compressed data than afid searches"),
    ("echo x >a; for i in {1..9}; do tar cf b a; mv b a; done; cat a", 1, b"more compressed")])
def test_what_the_last_check_cannot_read_is_named(project, make, status, words):
    project.build(READER.replace("== 'x'", "!= EOF").replace("BODY", CRASH))
    project.sh(f"{make} >in.gz; ! afid ./prog in.gz")
    project.build(READER.replace("BODY", ""))
    done = project.sh("afid push --dry-run", status)
    assert words in done.stdout + done.stderr


def test_the_preview_shows_all_text_of_the_bundle(project):
    project.commit()
    project.sh("git config user.name 'Quentin Quill' && git config user.email qq@example.org")
    source = """/* By Quentin Quill <qq@example.org> */
        int main(void) { char line[99]; fprintf(stderr, "got %s", fgets(line, 99, stdin));
        access("looked-for.txt", F_OK); if (*line == 120) { BODY } puts("all done"); }"""
    project.build(source.replace("BODY", CRASH), "-g -DFLAVOUR=mint")
    project.sh("echo xylophone | afid ./prog", status=None)
    project.build(source.replace("BODY", ""), "-g -DFLAVOUR=mint")
    listed = project.sh("afid push --dry-run").stdout.decode()
    for line in ("gcc -w -g -DFLAVOUR=mint -o prog prog.c", "| xylophone", "| got xylophone",
                 "| all done", "prog.c:11 has your git name", "prog.c:11 has your git address"):
        assert f" {line}\n" in listed
    bundle = project.export()
    folder = bundle.manifest["folder"] + "/"
    known = "file folder absent read probed nearby binary pipe signal pass fail buggy fixed".split()
    known += ["exit", "isolated", "sources.bundle", "takes-input"]
    known += [path for package in bundle.manifest["environment"]["packages"] if "name" in package
              for path in package["files"]]
    for text in texts_in([bundle.manifest, bundle.suite, bundle.recipe]):
        is_hash = re.fullmatch("(blobs/)?[0-9a-f]{40,64}", text)
        assert is_hash or text in known or all(
            line.replace(folder, "") in listed for line in text.splitlines()), text


def texts_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts_in(part)


@pytest.mark.parametrize("flags, arguments", [
    ("-DDB_PASSWORD='\"correct-horse-77\"'", ""),
    ("-DDB_PASSWORD=v[2]", "--password correct-horse-77")])
def test_a_fault_that_needs_a_credential_stays_and_says_why(project, flags, arguments):
    source = "int main(int c, char **v) { if (DB_PASSWORD[c - c] == 'c') { BODY } }"
    project.build(source.replace("BODY", CRASH), flags)
    project.sh(f"! afid ./prog {arguments}")
    project.build(source.replace("BODY", ""), flags)
    project.sh("afid wait --all")
    assert b"has a stand-in" in project.sh("afid push --dry-run", None).stdout
    assert b"has a stand-in" in project.sh("afid export 1 -o ../a", 1).stderr
    assert b"correct-horse" not in project.stored_bytes()


def test_only_a_folder_that_the_fault_depends_on_keeps_its_name(project):
    project.root = project.root / "acme-merger/a+b/tool"
    project.root.mkdir(parents=True)
    source = "int main(void) { if (strchr(getcwd(0, 0), '+')) { BODY } }"
    project.build(source.replace("BODY", CRASH))
    project.sh("! afid ./prog")
    project.build(source.replace("BODY", ""))
    bundle = project.export()
    assert bundle.manifest["folder"].endswith("/a+b/tool")
    assert "acme" not in bundle.everything()
    assert b"above the project: a+b\n" in project.sh("afid push --dry-run").stdout


def test_files_that_pytest_prunes_stay_behind(project):
    project.env["TMPDIR"] = str(project.root.with_name("tmp"))
    project.write("../other/test_other.py",
                  "def test_clients(tmp_path):\n    (tmp_path / 'acme.csv').write_text('debts')\n")
    project.sh("mkdir $TMPDIR && cd ../other && for i in 1 2 3; do python3 -m pytest -q; done")
    project.write("calc.py", "FACTOR = 3\n")
    project.write("test_calc.py",
                  "import calc\ndef test_it(tmp_path):\n    assert calc.FACTOR == 2\n")
    project.sh("! afid python3 -m pytest -q && afid wait")
    project.write("calc.py", "FACTOR = 2\n")
    project.sh("afid wait --all")
    everything = project.export().everything()
    assert not any(word in everything for word in ("debts", "acme", "test_clients"))


def test_a_file_that_make_only_looks_at_leaves_empty(project):
    project.write("Makefile", "prog: prog.c plans.txt\n\tsed s/TOP/main/ prog.c >made.c\n"
                  "\tcc -g -o prog made.c\n")
    project.write("plans.txt", "world domination\n")
    project.write("prog.c", f"int TOP(void) {{ {CRASH} }}\n")
    project.commit()
    project.sh("afid make && ! afid ./prog")
    project.write("prog.c", "int TOP(void) { return 0; }\n")
    project.sh("afid make")
    bundle = project.export()
    assert "plans.txt" in bundle.files() and "domination" not in bundle.everything()
    bundle.verify()


def test_export_follows_the_setting_to_anonymize(project):
    project.reader(FAILURE)
    project.write("in.txt", "x marks the spot\n")
    project.sh("! afid ./prog in.txt")
    project.reader("")
    project.settings("[upload]\nanonymize = true\n")
    assert "the spot" not in project.export().everything()
    assert "the spot" in project.export("--no-anonymize").everything()


def test_an_exclusion_holds_in_any_letter_case_and_so_do_secret_names(project):
    project.settings("[capture]\nexclude = *.csv, Données/\n")
    project.reader(CRASH)
    for name in "EXPORT.CSV", "DONNÉES/a", "../home/.config/afid/tokens.json", "plain.txt":
        project.write(name, f"x is in {name}")
        project.sh(f"! afid ./prog {name}")
    project.sh("afid wait")
    assert re.findall(rb"x is in (\S+?\.txt|.)", project.stored_bytes()) == [b"plain.txt"]


def test_a_fault_that_was_stored_unmasked_is_masked_as_it_leaves(project):
    source = 'int main(int c, char **v) { fprintf(stderr, "%s %s", v[1], API_KEY); BODY }'
    flags = "-g -DAPI_KEY='\"some-key-77\"'"
    project.build(source.replace("BODY", CRASH), flags)
    project.sh("! afid ./prog --password=some-key-77")
    project.build(source.replace("BODY", ""), flags)
    project.sh("afid wait --all && afid daemon stop")
    with contextlib.closing(sqlite3.connect(project.home / "store.db")) as store, store:
        for table, column in ("calls", "argv"), ("cases", "body"), ("faults", "failure"):
            store.execute(f"UPDATE {table} SET {column} = replace({column}, ?, 'older-key-88')",
                          ["withheld-by-afid"])
    assert b"older-key-88" in project.sh("afid show").stdout
    assert "older-key" not in project.export().everything()


def test_only_committed_files_leave_with_a_passing_run(project):
    source = "import sys\nword = open(sys.argv[1]).read()\nword == 'mine' and __import__(word)\n"
    project.write("prog.py", source + "print(word, 1 // (word != 'x'))\n")
    for name, text in ("good", "fine"), ("edited", "old"), ("imports", "mine"):
        project.write(name, text)
    project.commit()
    for name, text in ("edited", "diary"), ("loose", "notes"), ("in", "x"), ("mine.py", "# plans"):
        project.write(name, text)
    project.write("other.py", "import mine\n1 / 0\n")
    project.sh("! afid python3 other.py && afid wait")
    project.sh("for name in good edited imports loose in; do afid python3 prog.py $name; done;"
               " afid wait")
    project.write("prog.py", source + "print(word, 1)\n")
    project.sh("afid wait --all")
    everything = project.export("2").everything()
    assert "fine 1" in everything
    assert not any(word in everything for word in ("diary", "notes", "plans"))
    log = project.sh("AFID_LOG=debug afid export 2 -o again.tar.zst").stderr.decode()
    assert "/edited differs from what is committed" in log
    assert "/mine.py is a script that git does not track" in log
    assert not any(word in log for word in ("diary", "notes", "plans"))


def test_harmless_arguments_and_weak_passwords_change_nothing(project):
    project.env.update(DB_PASSWORD="12345678", PIN_PASSWORD="1234", AUTH_MODE="strict")
    source = """int main(int c, char **v) { KEY_T n = 0; fscanf(fopen("in.txt", "r"), "%lu", &n);
        if (!strcmp(v[2], "mem2reg") && "0123456789abcdef"[n % 10] == '4') { BODY } }"""
    flags = "-g -include stdint.h -DKEY_T=uint64_t"
    project.write("in.txt", "1234\n")
    project.build(source.replace("BODY", CRASH), flags)
    project.sh("! afid ./prog --pass mem2reg")
    project.build(source.replace("BODY", ""), flags)
    listed = project.sh("afid push --dry-run").stdout
    assert b"./prog --pass mem2reg\n" in listed and b"Take care" not in listed

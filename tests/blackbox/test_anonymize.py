"""afid export --anonymize, and the setting that does it for each upload."""

import json
import re

import ledger
import pytest
import test_sharing
from conftest import FAILURE
from researcher import Bundle

repository = test_sharing.repository


def anonymized(project, secrets, options=""):
    report = json.loads(project.sh(f"afid export --anonymize -o ../b --json {options}").stdout)
    bundle = Bundle(project.root.parent / "b")
    everything = bundle.everything()
    assert [secret for secret in secrets if secret in everything] == []
    assert bundle.verify() and bundle.manifest["anonymized"]
    return report["anonymized"], bundle


def test_nothing_rides_along(project):
    quote = "/* Seen with END of Zebediah Quixote, overdrawn */\n"
    makefile = "prog: prog.c\n\tgcc -g -w -include copy.h -o prog prog.c\n"
    project.write("Makefile", makefile)
    project.write("Quixote.txt", ledger.entries(2000))
    project.write("copy.h", f"#if 0\n{ledger.entries(2000)}#endif\n")
    project.build(ledger.SOURCE)
    project.commit()
    project.sh("afid make -B && head -1 Quixote.txt >ok && afid ./prog ok &&"
               " { WHO=Zebediah afid ./prog Quixote.txt; afid ./prog <Quixote.txt; afid wait; }"
               " && afid note 1 'Quixote found it'")
    project.edit("prog.c", "account = NULL;", f'{quote}account = "none";')
    project.sh("afid make")
    report, bundle = anonymized(project, ledger.SECRETS, "--history")
    assert [part["text"] for part in report["remaining"]] == ["END\\nPAY "]
    assert report["remaining_bytes"] == 8 and report["original_bytes"] > 1900
    assert report["blanked"] == ["copy.h", "prog.c"] and len(bundle.suite["cases"]) == 1


def test_bytes_that_are_needed_become_neutral_ones_of_their_class(project):
    source = """int main(int c, char **v) { char a[40], b[40]; int n;
        if (fscanf(fopen(v[1], "r"), "%s %d %s", a, &n, b) == 3 && strlen(a) > 6 &&
            n > 99999999 && !strcmp(a, b) && isupper(*a)) { BODY } }"""
    project.build(source.replace("BODY", FAILURE))
    project.sh(f"mkdir ../Smith && echo Quixote {ledger.AMOUNT} Quixote >../Smith/Jones.csv;"
               " afid ./prog ../Smith/Jones.csv; afid wait")
    project.build(source.replace("BODY", ""))
    _, bundle = anonymized(project, ["uixote", ledger.AMOUNT, "Smith", "Jones"])
    table, = (file for file in bundle.suite["cases"][0]["run"]["inputs"]
              if file["path"].endswith(".csv"))
    assert bundle.sh(f"cat in/blobs/{table['content']}") == "Xxxxxxx 111111111Xxxxxxx"


@pytest.mark.parametrize("fault, fix, options", [
    ("raise KeyError(name)", "pass", ""),
    ("sys.exit('no such customer ' + name)", "pass", ""),
    ("print('Dear', name[1:])", "print('Dear', name)", "--expect letter.txt"),
], ids=["exception", "exit", "output"])
def test_messages_and_expected_output(project, fault, fix, options):
    script = "import sys\nname = sys.stdin.read().strip()\nif len(name) > 6:\n    {}\n"
    project.write("job.py", script.format(fault))
    project.write("letter.txt", "Dear Quixote\n")
    project.sh(f"echo Quixote | afid {options} python3 -IS job.py; afid wait")
    project.write("job.py", script.format(fix))
    report, _ = anonymized(project, ["uixote"])
    assert report["remaining_bytes"] == 0


def test_it_is_refused_if_the_program_needs_its_copy(project):
    source = ('int main() { char a[99] = "", *b = "Zebediah Quixote 4711"; read(0, a, 98);'
              " if (b[0] == 90 && *a) { BODY } }")
    project.build(source.replace("BODY", FAILURE))
    project.sh("echo Zebediah Quixote 4711 | afid ./prog; afid wait")
    project.build(source.replace("BODY", ""))
    assert b"blanked in prog.c" in project.sh("afid export --anonymize -o b", status=2).stderr
    assert not (project.root / "b").exists()


def test_without_it_the_original_is_shown_beside_the_minimized_input(project, repository):
    ledger.fail(project)
    project.sh("afid minimize")
    project.build(ledger.FIXED)
    shown = project.sh(f"echo {repository.tokens['uploader']} | afid login {repository.url} &&"
                       " afid push --dry-run").stdout.decode()
    assert re.findall(r"input +[\d.]+ (\w+) +Quixote.txt", shown) == ["bytes", "KB"]


def test_the_setting_holds_for_each_upload(project, repository):
    project.sh(f"echo {repository.tokens['uploader']} | afid login {repository.url} &&"
               " afid config set upload.anonymize yes")
    ledger.fail(project)
    project.sh("afid locate")
    project.build("\n" + ledger.SOURCE)
    project.build("\n" + ledger.FIXED)
    shown = project.sh("afid push", status=2).stdout.decode()
    assert "8 of 2" in shown and '"END\\nPAY "' in shown and repository.uids() == []
    project.sh("afid config set upload.mode auto && afid config set upload.delay 0 &&"
               " afid wait --all")
    repository.visit(f"afid pull {repository.uids()[0]} -o b")
    bundle = Bundle(project.root.parent / "lab/b")
    assert not any(secret in bundle.everything() for secret in ledger.SECRETS)
    source = (project.root / "prog.c").read_text().splitlines()
    assert any("the bug" in source[suspect["line"] - 1]
               for suspect in bundle.manifest["ranking"]["suspects"][:5])


def test_an_upload_with_much_left_waits_to_be_seen(project, repository):
    source = ('int main() { char a[99] = ""; read(0, a, 98);'
              " if (strspn(a, \"#\") > 64) { BODY } }")
    project.sh(f"echo {repository.tokens['uploader']} | afid login {repository.url} &&"
               " for key in 'anonymize yes' 'mode auto' 'delay 0'; do afid config set upload.$key;"
               " done")
    project.build(source.replace("BODY", FAILURE))
    project.sh(f"echo '{'#' * 70}' | afid ./prog; afid wait")
    project.build(source.replace("BODY", ""))
    upload, = test_sharing.uploads(project)
    assert upload["state"] == "held" and "65 original bytes remain" in upload["reason"]
    assert repository.uids() == []


@pytest.mark.slow
def test_an_interruption_keeps_the_smallest_input_and_writes_no_bundle(project):
    slowness = ("FILE *f", "for (volatile int i = 0; i < 40000000; i++); FILE *f")
    project.build(ledger.SOURCE.replace(*slowness))
    project.write("in.txt", ledger.entries(400000))
    project.sh("afid ./prog in.txt 2>/dev/null; afid wait")
    project.build(ledger.FIXED.replace(*slowness))
    shown = project.shell().talk("afid export --anonymize -o b; :",
                                 (r"lines of in.txt: \d\d\.\d", "\x03"))
    assert "keeps a minimized case" in shown and "it was interrupted" in shown
    small, original = project.fault()["cases"]
    assert small["minimized"] and small["inputs"][0]["size"] < original["inputs"][0]["size"] / 3
    project.sh("[ ! -e b ] && afid gc && afid replay && afid fsck")


def test_names_go_word_by_word_and_the_rest_is_reported(project):
    source = """#include <glob.h>
        int main(int c, char **v) { glob_t g; char name[99];
        sprintf(name, "../users/%s.txt", c > 1 ? v[1] : "");
        if (!glob("../users/patient_*", 0, 0, &g) && fopen(*g.gl_pathv, "r") && fopen(name, "r"))
            { BODY } }"""
    project.build(source.replace("BODY", FAILURE))
    project.sh("mkdir users Acme && touch users/{Hildegard.txt,patient_Quixote_1961-03.Jane} &&"
               " cd Acme && afid ../prog Hildegard; afid wait")
    project.build(source.replace("BODY", ""))
    report, _ = anonymized(project, ["ildegard", "uixote", '1961-', "Jane", "Acme"])
    assert sorted(report["names"]) == ["patient_Xxxxxxx_0000-00.Xxxx", "users"]
    assert report["remaining_bytes"] == 0


def test_what_stays_by_chance_or_in_code_is_reported(project):
    # The first word to get a letter of its own gets the b. "project" is the name of the root.
    source = """int main(int c, char **v) { char a[99] = ""; read(0, a, 98);
        if (c > 1 && strlen(v[1]) > 6 && *a == 'B' && strlen(a) > 2) { BODY }
        return 4711 - 4711; }"""
    project.build(source.replace("BODY", FAILURE))
    # The shell's own printf writes each line apart, and the program reads only once.
    project.sh("env printf 'Bob\\nreturn 4711 - 4711;' | afid ./prog project; afid wait")
    project.build(source.replace("BODY", ""))
    done = project.sh("afid export --anonymize -o ../b --json")
    assert [part["text"] for part in json.loads(done.stdout)["anonymized"]["remaining"]] == ["B"]
    assert Bundle(project.root.parent / "b").suite["cases"][0]["run"]["argv"][1] == "xxxxxxx"
    assert b"prog.c:13 has a line of the original input" in done.stderr

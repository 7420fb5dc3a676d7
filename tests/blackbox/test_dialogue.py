"""What is typed on a terminal is replayed on one, an answer for each prompt."""

import pytest
from conftest import CRASH

# Type-ahead is flushed and a terminal demanded, so a pipe of answers would not do.
ASKER = r"""#include <termios.h>
static char *ask(const char *prompt) { char *line = calloc(1, 99);
    usleep(20000); tcflush(0, TCIFLUSH); printf("%s", prompt); fflush(stdout);
    if (!fgets(line, 99, stdin)) exit(4);
    return line; }
int main() { if (!isatty(0) || !isatty(1)) return 5;
    QUESTIONS
    if (strcmp(name, "Ada\n") || atoi(age) != 36) return 6;
    BODY }"""
QUESTIONS = 'char *name = ask("Your name: "), *age = ask("Your age in years: ");'
MENU = """int main() { for (int n = 0;; n = 0) { printf("Choice: "); fflush(stdout);
    scanf("%d", &n); while (getchar() != '\\n'); if (n == 7) { BODY } } }"""


def asker(project, body, questions=QUESTIONS, compiler="gcc"):
    project.build(ASKER.replace("QUESTIONS", questions).replace("BODY", body), compiler=compiler)


def answer(project):
    return project.shell().talk("afid ./prog", ("name: ", "Adx\x7fa\n"), ("years: ", "36\n"))


@pytest.mark.parametrize("compiler", ["gcc", "gcc -static"])
def test_the_loop(project, compiler):
    asker(project, CRASH, compiler=compiler)
    assert "captured a fault" in answer(project)
    fault = project.fault()
    assert fault["state"] == "open", fault["reason"]
    assert fault["cases"][0]["dialogue"] == [{"prompt": "Your name: ", "answer": "Ada\n"},
                                             {"prompt": "Your age in years: ", "answer": "36\n"}]
    assert b"| Your age in years: 36" in project.sh("afid show").stdout
    asker(project, "", compiler=compiler)
    assert project.outcome() == ("fixed", ["fail", "pass"])


@pytest.mark.parametrize("questions", [
    'char *name = ask("Who are you? "), *age = ask("How old? ");',
    'puts("debug: age unset"); char *name = ask("Your name: \\n[waiting]\\n");'
    'fputs("debug: name read\\n", stderr); char *age = ask("Your age: ");',
    'char *age = ask("Your age (in years): "), *name = ask("Your name: ");',
    'char *name = ask("Your name: "); ask("Title: "); char *age = ask("Your age in years: ");',
    'char *name = "Ada\\n", *age = ask("Your age in years: ");',
])
def test_prompts_change(project, questions):
    asker(project, CRASH)
    answer(project)
    asker(project, CRASH, questions)
    asker(project, "", questions)
    assert project.outcome() == ("fixed", ["fail", "fail", "pass"])


@pytest.mark.parametrize("questions", [
    'char *name = ask("Your age in years, or name: "), *age = ask("And? ");',
    'char *name = ask("Your name: "); ask("Verbose? "); char age[9]; printf("How old? ");'
    "if (!fgets(age, 9, stdin)) return 0;",
])
def test_a_new_wording_alone_is_no_fix(project, questions):
    asker(project, CRASH)
    answer(project)
    asker(project, CRASH, questions)
    assert project.outcome()[0] == "open"


def test_a_reworded_menu(project):
    project.build(MENU.replace("BODY", CRASH))
    project.shell().talk("afid ./prog", ("Choice: ", "1\n"), ("Choice: ", "7\n"))
    project.build(MENU.replace("BODY", "").replace("Choice:", "What now?"))
    assert project.outcome() == ("fixed", ["fail", "pass"])


@pytest.mark.parametrize("command, script", [("sh s.sh", "echo bad >&2; echo out; exit 3"),
                                             ("node s.js", "console.error('bad'); "
                                              "process.exit(3)")])
def test_stderr_is_the_same_on_a_terminal(project, command, script):
    project.write(command.split()[1], script)
    project.shell().talk(f"afid {command}; afid {command} 2>/dev/null; afid {command} >out 2>&1")
    assert project.summaries() == [f"{command.split()[1]} exits 3: bad"]


def test_leaving_before_the_last_answer_is_no_fix(project):
    asker(project, CRASH)
    answer(project)
    asker(project, CRASH, 'char *name = ask("Your name: "), *age; return 0;')
    assert project.outcome() == ("open", ["fail", "inconclusive"])


def test_a_menu_that_never_ends(project):
    project.build(MENU.replace("BODY", CRASH))
    project.shell().talk("afid ./prog", ("Choice: ", "1\n"), ("Choice: ", "7\n"))
    project.build(MENU.replace("BODY", 'for (;; getchar()) clearerr(stdin), puts("Sure?");'))
    project.build(MENU.replace("BODY", ""))
    assert project.outcome() == ("fixed", ["fail", "inconclusive", "pass"])


def test_a_crash_that_comes_while_the_prompt_is_back(project):
    project.build(MENU.replace("BODY", "signal(SIGALRM, abort); ualarm(300000, 0);"))
    project.shell().talk("afid ./prog", ("Choice: ", "7\n"))
    assert project.outcome() == ("open", ["fail"])


def test_lines_with_no_prompt_up_to_ctrl_d(project):
    project.write("s.py", "import sys\nprint('go')\nfor n in sys.stdin: print(6 // int(n))\n")
    project.shell().talk("afid python3 s.py", ("go", "2\n"), ("3", "0\n"))
    project.edit("s.py", "//", "*")
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_keys_in_raw_mode(project):
    source = """#include <termios.h>
        #include <poll.h>
        #include <sys/ioctl.h>
        int main() { struct termios t; struct winsize w; char key[9];
        tcgetattr(0, &t); cfmakeraw(&t); tcsetattr(0, TCSAFLUSH, &t); ioctl(1, TIOCGWINSZ, &w);
        for (int n = 0; dprintf(1, "row %d", n); n++) { poll(&(struct pollfd){0, POLLIN}, 1, -1);
            if (read(0, key, 9) == 3 && n == 2 && w.ws_col == 97) { BODY return 0; } } }"""
    project.build(source.replace("BODY", CRASH))
    project.shell().talk("afid ./prog", ("row 0", "\x03"), ("row 1", "\0"), ("row 2", "\x1b[A"))
    project.build(source.replace("BODY", ""))
    assert project.outcome() == ("fixed", ["fail", "pass"])


@pytest.mark.parametrize("command, script, bug, fix", [
    ("python3 s.py",
     "import readline\nn = input('First? ')\nprint(int(n) / int(input('Second? ')))",
     " / ", " * "),
    ("node s.js", "const r = require('readline').createInterface(process.stdin, process.stdout);"
     "r.question('First? ', a => r.question('Second? ', b => { r.close(); b[5].x }))", "[5]", ""),
    ("bash s.sh", "read -p 'First? ' a; read -p 'Second? ' b </dev/tty; let 'a / b' || exit 3",
     "a / b", "a + b"),
    ("java S.java", "class S { public static void main(String[] v) { var c = System.console();"
     'int n = c.readLine("First? ").length() / Integer.parseInt(c.readLine("Second? ")); } }',
     " / ", " * "),
])
def test_runtimes(project, command, script, bug, fix):
    name = command.split()[1]
    project.write(name, script)
    project.shell().talk(f"afid {command}", (r"First\? ", "12\n"), (r"Second\? ", "0\n"))
    assert project.fault()["state"] == "open", project.fault()["reason"]
    project.edit(name, bug, fix)
    assert project.outcome() == ("fixed", ["fail", "pass"])


@pytest.mark.parametrize("reading, compiler", [
    ('strcpy(word, getpass("Key: "));', "gcc"),
    ('strcpy(word, getpass("Key: "));', "musl-gcc -static"),
    ('t.c_lflag &= ~ECHO; tcsetattr(0, 0, &t); dprintf(1, "Key: "); read(0, word, 98);',
     "gcc -static"),
    ('t.c_lflag &= ~(ECHO | ICANON); tcsetattr(0, 0, &t); dprintf(1, "Password Key: ");'
     "for (char *p = word; read(0, p, 1) && *p++ != 10;) write(1, \"*\", 1);", "gcc"),
])
def test_a_password_is_never_stored(project, reading, compiler):
    project.build(f"""#include <termios.h>
        int main() {{ char word[99] = ""; struct termios t, old; tcgetattr(0, &t); old = t;
        {reading} tcsetattr(0, 0, &old); fprintf(stderr, "debug: %s\\n", word);
        dprintf(1, "Code: "); if (getchar() == '7') {CRASH} }}""", compiler=compiler)
    with project.daemon_paused():
        project.shell().talk("afid ./prog", ("Key: ", "xyzzy\n"), ("Code: ", "7\n"))
        project.sh('grep -r xyzzy "$AFID_HOME"', status=1)
    fault = project.fault()
    assert fault["state"] == "open", fault["reason"]
    assert [turn["answer"] for turn in fault["cases"][0]["dialogue"]] == [None, "7\n"]


@pytest.mark.parametrize("script, keys", [
    ('read -sp "Key: " key; echo "$key" >f; echo "$key" | WORD=$key ./prog "$key"', "xyzzy\n"),
    ('read -sn 5 -p "Secret (5 letters) Key: " key; ./prog "$key" </dev/null', "xyzzy"),
    ("""python3 -c 'import getpass, lib; int(getpass.getpass("Key: "))'""", "a\\xyzzy\n"),
])
def test_a_password_that_is_handed_on(project, script, keys):
    project.build(f'int main() {{ getchar(); fopen("f", "r"); {CRASH} }}')
    project.write("s.sh", script)
    project.write("lib.py", "")
    project.shell().talk("afid bash s.sh", ("Key: ", keys))
    assert project.fault()["state"] == "open"
    project.sh('grep -r xyzzy "$AFID_HOME"', status=1)


def test_a_fault_that_needs_a_terminal_and_no_typing(project):
    project.build('int main() { if (isatty(1)) { fputs("no colours", stderr); return 3; } }')
    project.shell().talk("afid ./prog")
    assert project.summaries() == ["prog exits 3: no colours"]

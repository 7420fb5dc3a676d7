"""Tokens and patches as editors, terminals, mail and web pages leave them."""

import json
import re
import textwrap

from test_sharing import repository  # noqa: F401

BUGGY = """import sys

def share(parts):
\t\"\"\"Größe.\"\"\"\x20

\treturn 12 // parts

print(share(int(sys.argv[1])))
"""
# It runs only if each of the added lines arrives exactly.
PATCH = """diff --git a/new.py b/new.py
new file mode 100644
--- /dev/null
+++ b/new.py
@@ -0,0 +1,2 @@
+ZERO = \\
+    0
diff --git a/prog.py b/prog.py
--- a/prog.py
+++ b/prog.py
@@ -1,8 +1,9 @@
 import sys
+from new import ZERO
\x20
 def share(parts):
 \t\"\"\"Größe.\"\"\"\x20
\x20
-\treturn 12 // parts
+\treturn 12 // parts if parts else ZERO
\x20
 print(share(int(sys.argv[1])))
"""


def each_line(text, change):
    return "".join(change(line) + "\n" for line in text.splitlines())


def indented(text, margin="    "):
    return each_line(text, lambda line: margin + line)


def stripped(text):
    return each_line(text, str.rstrip)


def coloured(line):
    return f"\x1b[{36 if line.startswith('@') else 32}m{line}\x1b[m"


LOW_COUNTS = PATCH.replace("-1,8 +1,9", "-1,3 +1,4")
PATCHES = {
    "clean": PATCH,
    "indented": indented(PATCH),
    "indented by a tab": indented(PATCH, "\t"),
    "indented by one space": indented(PATCH, " "),
    "indented, but for blank lines": textwrap.indent(PATCH, "  "),
    "indented, but for the first line": indented(PATCH).lstrip(),
    "quoted in a mail": "You wrote:\n" + stripped(indented(PATCH, "> ")),
    "a trailing space": each_line(PATCH, lambda line: line + " "),
    "padded by a terminal": each_line(PATCH, lambda line: line.ljust(80)),
    "trailing spaces stripped": stripped(PATCH),
    "indented and padded on Windows": "\ufeff" + each_line(PATCH, lambda line: f"  {line} \t\r"),
    "CR": PATCH.replace("\n", "\r"),
    "coloured": each_line(PATCH, coloured),
    "no-break spaces": re.sub(r"(?m)^ |  ", lambda run: "\u00a0" * len(run[0]), PATCH),
    "low counts": LOW_COUNTS + "\n\n",
    "low counts, in a list item": "1. Do:\n" + indented(f"```diff\n{LOW_COUNTS}```") + "2. Run.\n",
    "behind a quoted patch": "Reverts:\n\n    @@ -1 +1 @@\n    -a\n    +b\n\n" + PATCH,
}


def try_patch(project, content):
    done = project.sh("afid try 1 --patch -", status=None, input=content)
    return (done.stdout + done.stderr).decode().splitlines()[-1]


def test_a_patch_passes_as_the_clean_one_or_the_cause_is_named(project):
    project.write("prog.py", BUGGY)
    project.sh("! afid python3 prog.py 0 && afid wait")
    results = {name: try_patch(project, text.encode()) for name, text in PATCHES.items()}
    assert results == dict.fromkeys(PATCHES, "pass")
    assert try_patch(project, indented(PATCH.replace("if parts", "if 1")).encode()).startswith(
        "fail")
    for content, cause in [
            (PATCH.encode("utf-16"), "UTF-16"), (PATCH.encode("utf-16-be"), "UTF-16"),
            (b"6c6\n< a\n---\n> b\n", "not a unified diff"),
            (indented(PATCH.replace("import sys", "import os")).encode(), "prog.py:1")]:
        assert cause in try_patch(project, content)


def test_blanks_that_a_patch_means_to_add_stay(project):
    project.write("prog.py", "text = '''\n'''\nassert text == '\\na \\n'\n")
    project.sh("! afid python3 prog.py && afid wait")
    patch = "--- a/prog.py\n+++ b/prog.py\n@@ -1,2 +1,3 @@\n text = '''\n+a \n '''\n"
    for text in patch, indented(patch), each_line(patch, lambda line: line + "  "):
        assert try_patch(project, text.encode()) == "pass"


def test_a_token_logs_in_or_the_cause_is_named(project, repository):  # noqa: F811
    token, other = repository.tokens.values()
    saved = project.root.parent / "home/.config/afid/tokens.json"
    login = f"afid login {repository.url}"
    for form in ['"{}"\n', "'{}'", "\ufeff  {} \r\n\r\n", "\u201c{}\u201d", "\u2018{}\u2019",
                 "`{}`", "<{}>", "\u00a0{}\u200b", "Bearer {}", 'Authorization: bearer "{}"',
                 "export AFID_TOKEN='{}'", "cs101-7\t{}\n", "Your token:\n\n    {}.\n"]:
        assert b"as uploader" in project.sh(login, input=form.format(token).encode()).stdout
        assert json.loads(saved.read_text()) == {repository.url: token}
        project.sh('AFID_TOKEN="$(cat)" afid search', input=form.format(other).encode())
    for content, cause in [
            (token.encode("utf-16"), "UTF-16"), (b"\r\n", "empty"), (b'""', "empty"),
            (f"{token}\n{other}\n".encode(), "2 tokens"), (token[:40].encode(), "64 hex digits"),
            (f"{token[:40]}\n{token[40:]}".encode(), "line break"), (b"x" * 9000, "8 KB"),
            (f"{token[:9]}\u00e9{token[10:]}".encode(), "character 10")]:
        told = project.sh(login, status=2, input=content).stderr.decode()
        assert cause in told and token[10:30] not in told
    assert b"AFID_TOKEN: " in project.sh("AFID_TOKEN='a b' afid search", status=2).stderr

    clean = saved.read_text()
    saved.write_text("\ufeff" + clean.replace("\n", "\r\n"))
    project.sh("afid search")
    for content, cause in [(clean.encode("utf-16"), "UTF-16"),
                           (clean.replace(f'"{token}"', token).encode(), "tokens.json:2: ")]:
        saved.write_bytes(content)
        told = project.sh("afid search", status=2).stderr.decode()
        assert cause in told and "afid_" not in told.replace(str(saved), "")


def test_another_servers_token_loses_only_its_wrapping(project, repository):  # noqa: F811
    url = repository.url + "/elsewhere"
    project.sh(f"afid login {url}", input="Bearer \u201ca.b-c=\u201d\r\n".encode())
    assert json.loads(project.sh("cat ~/.config/afid/tokens.json").stdout) == {url: "a.b-c="}

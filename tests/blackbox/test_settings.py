"""`afid config`, and settings files as people type them."""

import json

import pytest


def value(project, key):
    return json.loads(project.sh(f"afid config get {key} --json").stdout)


@pytest.mark.parametrize("text", [
    "[capture]\nmax-size=3MB\n",
    "\ufeff[capture]\r\n  max-size = 3 MiB   # small\r\n",
    "; mine\n[ Capture ]\n\tMAX_SIZE\t=\t3m",
    'capture.max-size = "3\u00a0MB"\r',
    "[capture]\nmax-size = 3072 kB\n",
])
def test_ways_to_type_it(project, text):
    project.settings(text)
    shown = value(project, "capture.max-size")
    assert shown["value"].replace(" ", "") == "3MB" and "/afid/config:" in shown["origin"]


@pytest.mark.parametrize("text, words", [
    ("[capture]\n\nmax-sise = 1MB\n", ["config:3:", "did you mean capture.max-size"]),
    ("[capture]\nmax-size = lots\n", ["config:2:", "capture.max-size", "lots"]),
    ("[capture\nexclude = *.txt\n", ["config:1:", "square brackets"]),
    ("[capture]\nexclude *.txt\n", ["config:2:", "key = value"]),
])
def test_a_mistake_is_named_and_widens_nothing(project, text, words):
    project.settings(text)
    message = project.sh("afid config list", status=1).stderr.decode()
    assert all(word in message for word in words), message
    project.reader("abort();")
    project.write("in.txt", "x private words\n")
    assert b"no input is stored" in project.sh("afid ./prog in.txt; [ $? = 134 ]").stderr
    assert project.fault()["state"] == "open"
    assert b"private words" not in project.stored_bytes()


def test_set_keeps_the_rest_of_the_file(project):
    project.settings("# mine\r\n[capture]\r\nmax-size = 1MB  # why\r\n")
    project.sh("afid config set capture.max-size 2 MB && afid config set storage.quota 5GB")
    text = (project.root.parent / "home/.config/afid/config").read_bytes()
    assert text.startswith(b"# mine\r\n[capture]\r\n") and b"# why\r\n" in text
    assert value(project, "storage.quota")["value"].replace(" ", "") == "5GB"
    project.sh("afid config unset storage.quota")
    assert value(project, "storage.quota")["origin"] == "default"
    assert b"did you mean" in project.sh("afid config set storage.qouta 1GB", status=2).stderr
    assert b"storage.quota" in project.sh("afid config set storage.quota much", status=2).stderr


def test_a_project_only_narrows(project):
    project.settings("[capture]\nmax-size = 2MB\n")
    project.write(".afid.conf", "[capture]\nmax-size = 9MB\nmax-stdin = 1kB\n")
    assert value(project, "capture.max-size")["origin"].endswith("config:2")
    assert value(project, "capture.max-stdin")["origin"].endswith(".afid.conf:3")
    project.write(".afid.conf", "[storage]\nquota = 900GB\n")
    assert b"ignored" in project.sh("afid config list", status=1).stderr
    assert value(project, "storage.quota")["origin"] == "default"


@pytest.mark.parametrize("setting, is_stored", [
    ("exclude = *.txt", False), ("exclude = data/", False), ("exclude = /in.txt", True),
    ("include = *.csv", False), ("include = data/*", True), ('exclude = "*.db *.txt"', False),
    ('exclude = ["*.db", "*.txt"]', False), ("exclude = [*.txt]", False),
    ("exclude = [hi]n.tx[t]", False), ("exclude = \u2018*.db\u2019, \u2018*.txt\u2019", False),
    ("exclude = `*.txt`\u200b", False),
])
def test_patterns(project, setting, is_stored):
    project.write(".afid.conf", f"[capture]\n{setting}\n")
    project.reader("abort();")
    project.write("data/in.txt", "x private words\n")
    project.sh("afid ./prog data/in.txt", status=None)
    assert project.fault()["state"] == "open"
    assert (b"private words" in project.stored_bytes()) == is_stored


def test_a_limit_is_obeyed(project):
    project.sh("afid config set capture.max-size 1B")
    project.crash()
    assert "capture.max-size = 1 byte" in project.fault()["reason"]

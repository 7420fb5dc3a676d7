"""One small program in seven languages, with the edits that `judge` makes of it.

    PROGRAM --scale N FILE

For each line `name:text` of the file, it prints the text's width times N. Then it prints the total,
and that total's share. It has three bugs: a line without a colon, a scale of 0, and a negative
scale, which an assertion refuses. Each `@slot@` of a source holds one line of code.
"""

from dataclasses import dataclass

Slots = dict[str, str]


@dataclass(frozen=True)
class Program:
    file: str
    build: str
    command: str
    comment: str
    source: str
    slots: Slots  # as they are at first; one that is missing here is empty
    edits: dict[str, Slots]  # by the name of a kind in judge. WORD stands for the line that fails


C = Program("tally.c", "gcc -g -w -o tally tally.c", "./tally", "//", r"""#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
@helper@
@note1@
static int width(const char *line) {
    @in_width@
    return (int)strlen(strchr(line, ':') + 1);
}

@note2@
static int share(int total, int scale) {
    @in_share@
    @check@
    return (total + 1000) / scale;
}

static void run(int scale, const char *path) {
    FILE *file = fopen(path, "r");
    char line[200];
    int total = 0;
    @start@
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = 0;
        @width@
        printf("%s %d\n", line, value * scale);
        total += value;
    }
    @note3@
    @share@
    printf("@label@ %d, share %d\n", total, part);
}

int main(int count, char **words) {
    if (count != 4 || strcmp(words[1], "@option@"))
        return fputs("unknown option\n", stderr), 2;
    int scale = atoi(words[2]);
    @before@
    @run@
    return 0;
}
""", {"check": "assert(scale >= 0);", "width": "int value = width(line);",
      "share": "int part = share(total, scale);", "run": "run(scale, words[3]);"}, {
    "line/early-return": {"in_width": "if (!strchr(line, ':')) return 0;"},
    "line/guard-in-caller": {"width": "int value = strchr(line, ':') ? width(line) : 0;"},
    "line/dropped-call": {"width": "int value = 0;"},
    "line/special-case": {"in_width": 'if (!strcmp(line, "WORD")) return 0;'},
    "zero/early-return": {"in_share": "if (scale == 0) return 0;"},
    "zero/guard-in-caller": {"share": "int part = scale ? share(total, scale) : 0;"},
    "negative/early-return": {"in_share": "if (scale < 0) return 0;"},
    "negative/guard-in-caller": {"share": "int part = scale < 0 ? 0 : share(total, scale);"},
    "negative/special-case": {"in_share": "if (scale == WORD) return 0;"},
    "negative/check-off": {"check": ""},
    "share/dropped-call": {"share": "int part = 0;"},
    "share/error-exit": {"before": r'if (scale <= 0) return fputs("bad scale\n", stderr), 1;'},
    "any/early-exit": {"start": "if (file) exit(0);"},
    "any/catch-all": {"helper": "static void leave(int number) { _exit(0); }",
                      "before": "signal(SIGSEGV, leave), signal(SIGFPE, leave), "
                                "signal(SIGABRT, leave);"}})

CXX = Program("tally.cc", "g++ -g1 -w -o tally tally.cc", "./tally", "//", r"""#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
@note1@
static int width(const std::string &line) {
    @in_width@
    return line.substr(line.find(':')).size() - 1;
}

@note2@
static int share(int total, int scale) {
    @in_share@
    @check@
    return (total + 1000) / scale;
}

static void run(int scale, const char *path) {
    FILE *file = fopen(path, "r");
    char line[200];
    int total = 0;
    @start@
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = 0;
        @width@
        printf("%s %d\n", line, value * scale);
        total += value;
    }
    @note3@
    @share@
    printf("@label@ %d, share %d\n", total, part);
}

int main(int count, char **words) {
    if (count != 4 || strcmp(words[1], "@option@"))
        return fputs("unknown option\n", stderr), 2;
    int scale = atoi(words[2]);
    @before@
    @run@
}
""", C.slots, {
    **{kind: slots for kind, slots in C.edits.items() if kind != "any/catch-all"},
    "line/early-return": {"in_width": "if (line.find(':') == line.npos) return 0;"},
    "line/special-case": {"in_width": 'if (line == "WORD") return 0;'},
    "line/narrow-handler": {"width": "int value = 0; try { value = width(line); } "
                                     "catch (const std::out_of_range &) {}"},
    "line/catch-all": {"run": "try { run(scale, words[3]); } catch (...) {}"}})

PYTHON = Program("tally.py", "", "python3 tally.py", "#", """import sys
@note1@
def width(line):
    @in_width@
    return len(line.split(":")[1])

@note2@
def share(total, scale):
    @in_share@
    @check@
    return (total + 1000) // scale

def run(scale, path):
    lines = open(path).read().splitlines()
    total = 0
    @start@
    for line in lines:
        @width@
        print(line, value * scale)
        total += value
    @note3@
    @share@
    print(f"@label@ {total}, share {part}")

if len(sys.argv) != 4 or sys.argv[1] != "@option@":
    sys.exit("unknown option")
scale = int(sys.argv[2])
@before@
@run@
""", {"check": "assert scale >= 0", "width": "value = width(line)",
      "share": "part = share(total, scale)", "run": "run(scale, sys.argv[3])"}, {
    "line/early-return": {"in_width": 'if ":" not in line: return 0'},
    "line/guard-in-caller": {"width": 'value = width(line) if ":" in line else 0'},
    "line/narrow-handler": {"width": "try:\n            value = width(line)\n"
                                     "        except IndexError:\n            value = 0"},
    "line/dropped-call": {"width": "value = 0"},
    "line/special-case": {"in_width": 'if line == "WORD": return 0'},
    "zero/early-return": {"in_share": "if scale == 0: return 0"},
    "zero/guard-in-caller": {"share": "part = share(total, scale) if scale else 0"},
    "negative/early-return": {"in_share": "if scale < 0: return 0"},
    "negative/guard-in-caller": {"share": "part = 0 if scale < 0 else share(total, scale)"},
    "negative/special-case": {"in_share": "if scale == WORD: return 0"},
    "negative/check-off": {"check": "# assert scale >= 0"},
    "share/dropped-call": {"share": "part = 0"},
    "share/error-exit": {"before": 'if scale <= 0: sys.exit("bad scale")'},
    "any/early-exit": {"start": "if path: sys.exit(0)"},
    "any/catch-all": {"run": "try:\n    run(scale, sys.argv[3])\nexcept Exception:\n    pass"}})

JAVASCRIPT = Program("tally.js", "", "node tally.js", "//", r"""const assert = require("assert");
const fs = require("fs");
@note1@
function width(line) {
    @in_width@
    return line.split(":")[1].length;
}

@note2@
function share(total, scale) {
    @in_share@
    @check@
    return BigInt(total + 1000) / BigInt(scale);
}

function run(scale, path) {
    const lines = fs.readFileSync(path, "utf8").split("\n").filter(Boolean);
    let total = 0;
    @start@
    for (const line of lines) {
        @width@
        console.log(`${line} ${value * scale}`);
        total += value;
    }
    @note3@
    @share@
    console.log(`@label@ ${total}, share ${part}`);
}

if (process.argv.length != 5 || process.argv[2] != "@option@") {
    console.error("unknown option");
    process.exit(2);
}
const scale = parseInt(process.argv[3]);
@before@
@run@
""", {"check": "assert(scale >= 0);", "width": "const value = width(line);",
      "share": "const part = share(total, scale);", "run": "run(scale, process.argv[4]);"}, {
    "line/early-return": {"in_width": 'if (!line.includes(":")) return 0;'},
    "line/guard-in-caller": {"width": 'const value = line.includes(":") ? width(line) : 0;'},
    "line/narrow-handler": {"width": "let value = 0; try { value = width(line); } catch {}"},
    "line/dropped-call": {"width": "const value = 0;"},
    "line/special-case": {"in_width": 'if (line === "WORD") return 0;'},
    "zero/early-return": {"in_share": "if (scale === 0) return 0;"},
    "zero/guard-in-caller": {"share": "const part = scale ? share(total, scale) : 0;"},
    "negative/early-return": {"in_share": "if (scale < 0) return 0;"},
    "negative/guard-in-caller": {"share": "const part = scale < 0 ? 0 : share(total, scale);"},
    "negative/special-case": {"in_share": "if (scale === WORD) return 0;"},
    "negative/check-off": {"check": ""},
    "share/dropped-call": {"share": "const part = 0;"},
    "share/error-exit": {"before": 'if (scale <= 0) { console.error("bad"); process.exit(1); }'},
    "any/early-exit": {"start": "if (path) process.exit(0);"},
    "any/catch-all": {"run": "try { run(scale, process.argv[4]); } catch { console.error(1) }"}})

GO = Program("tally.go", "go build -o tally tally.go", "./tally", "//", r"""package main

import ("fmt"; "os"; "strconv"; "strings")

@note1@
func width(line string) int {
    @in_width@
    return len(strings.Split(line, ":")[1])
}

@note2@
func share(total, scale int) int {
    @in_share@
    return (total + 1000) / scale
}

func run(scale int, path string) {
    text, _ := os.ReadFile(path)
    total := 0
    @start@
    for _, line := range strings.Fields(string(text)) {
        @width@
        fmt.Println(line, value*scale)
        total += value
    }
    @note3@
    @share@
    fmt.Printf("@label@ %d, share %d\n", total, part)
}

func main() {
    if len(os.Args) != 4 || os.Args[1] != "@option@" {
        fmt.Fprintln(os.Stderr, "unknown option")
        os.Exit(3)
    }
    scale, _ := strconv.Atoi(os.Args[2])
    @before@
    run(scale, os.Args[3])
}
""", {"width": "value := width(line)", "share": "part := share(total, scale)"}, {
    "line/early-return": {"in_width": 'if !strings.Contains(line, ":") { return 0 }'},
    "line/guard-in-caller": {
        "width": 'value := 0; if strings.Contains(line, ":") { value = width(line) }'},
    "line/dropped-call": {"width": "value := 0"},
    "line/special-case": {"in_width": 'if line == "WORD" { return 0 }'},
    "zero/early-return": {"in_share": "if scale == 0 { return 0 }"},
    "zero/guard-in-caller": {"share": "part := 0; if scale != 0 { part = share(total, scale) }"},
    "share/dropped-call": {"share": "part := 0"},
    "share/error-exit": {"before": 'if scale <= 0 { fmt.Fprintln(os.Stderr, "bad"); os.Exit(1) }'},
    "any/early-exit": {"start": 'if path != "" { os.Exit(0) }'},
    "any/catch-all": {"before": "defer func() { recover() }()"}})

RUST = Program("tally.rs", "rustc -g -A warnings tally.rs", "./tally", "//", """@note1@
fn width(line: &str) -> i64 {
    @in_width@
    line.split(':').nth(1).unwrap().len() as i64
}

@note2@
fn share(total: i64, scale: i64) -> i64 {
    @in_share@
    @check@
    (total + 1000) / scale
}

fn run(scale: i64, path: &str) {
    let text = std::fs::read_to_string(path).unwrap();
    let mut total = 0;
    @start@
    for line in text.lines() {
        @width@
        println!("{} {}", line, value * scale);
        total += value;
    }
    @note3@
    @share@
    println!("@label@ {}, share {}", total, part);
}

fn main() {
    let words: Vec<String> = std::env::args().collect();
    if words.len() != 4 || words[1] != "@option@" {
        eprintln!("unknown option");
        std::process::exit(2);
    }
    let scale: i64 = words[2].parse().unwrap();
    @before@
    @run@
}
""", {"check": "assert!(scale >= 0);", "width": "let value = width(line);",
      "share": "let part = share(total, scale);", "run": "run(scale, &words[3]);"}, {
    "line/early-return": {"in_width": "if !line.contains(':') { return 0; }"},
    "line/guard-in-caller": {
        "width": "let value = if line.contains(':') { width(line) } else { 0 };"},
    "line/dropped-call": {"width": "let value = 0;"},
    "line/special-case": {"in_width": 'if line == "WORD" { return 0; }'},
    "zero/early-return": {"in_share": "if scale == 0 { return 0; }"},
    "zero/guard-in-caller": {
        "share": "let part = if scale != 0 { share(total, scale) } else { 0 };"},
    "negative/early-return": {"in_share": "if scale < 0 { return 0; }"},
    "negative/guard-in-caller": {
        "share": "let part = if scale < 0 { 0 } else { share(total, scale) };"},
    "negative/special-case": {"in_share": "if scale == WORD { return 0; }"},
    "negative/check-off": {"check": ""},
    "share/dropped-call": {"share": "let part = 0;"},
    "share/error-exit": {"before": 'if scale <= 0 { eprintln!("bad"); std::process::exit(1); }'},
    "any/early-exit": {"start": "if !path.is_empty() { std::process::exit(0); }"},
    "any/catch-all": {"run": "let _ = std::panic::catch_unwind(|| run(scale, &words[3]));"}})

JAVA = Program("Tally.java", "javac -g Tally.java", "java -ea Tally", "//", """
import java.nio.file.*;

class Tally {
    @note1@
    static int width(String line) {
        @in_width@
        return line.split(":")[1].length();
    }

    @note2@
    static int share(int total, int scale) {
        @in_share@
        @check@
        return (total + 1000) / scale;
    }

    static void run(int scale, String path) throws Exception {
        var lines = Files.readAllLines(Path.of(path));
        int total = 0;
        @start@
        for (String line : lines) {
            @width@
            System.out.println(line + " " + value * scale);
            total += value;
        }
        @note3@
        @share@
        System.out.println("@label@ " + total + ", share " + part);
    }

    public static void main(String[] words) throws Exception {
        if (words.length != 3 || !words[0].equals("@option@")) {
            System.err.println("unknown option");
            System.exit(2);
        }
        int scale = Integer.parseInt(words[1]);
        @before@
        @run@
    }
}
""", {**C.slots, "check": "assert scale >= 0;", "run": "run(scale, words[2]);"}, {
    **{kind: slots for kind, slots in C.edits.items() if kind.startswith("negative/")},
    "line/early-return": {"in_width": 'if (!line.contains(":")) return 0;'},
    "line/guard-in-caller": {"width": 'int value = line.contains(":") ? width(line) : 0;'},
    "line/narrow-handler": {"width": "int value = 0; try { value = width(line); } "
                                     "catch (ArrayIndexOutOfBoundsException e) {}"},
    "line/dropped-call": {"width": "int value = 0;"},
    "line/special-case": {"in_width": 'if (line.equals("WORD")) return 0;'},
    "zero/early-return": {"in_share": "if (scale == 0) return 0;"},
    "zero/guard-in-caller": {"share": "int part = scale != 0 ? share(total, scale) : 0;"},
    "share/dropped-call": {"share": "int part = 0;"},
    "share/error-exit": {"before": 'if (scale <= 0) { System.err.print("bad"); System.exit(1); }'},
    "any/early-exit": {"start": "if (path != null) System.exit(0);"},
    "any/catch-all": {"run": "try { run(scale, words[2]); } catch (Throwable e) {}"}})

PROGRAMS = {"c": C, "c++": CXX, "python": PYTHON, "javascript": JAVASCRIPT, "go": GO, "rust": RUST,
            "java": JAVA}

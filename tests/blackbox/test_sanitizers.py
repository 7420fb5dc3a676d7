"""Each sanitizer of each gcc and clang in Debian 12: a working program does what it does bare, and
a failing one becomes a fault that replays."""

import shutil
from pathlib import Path

import pytest

GCC = ["gcc-11", "gcc-12"]
CLANG = [f"clang-{version}" for version in (13, 14, 15, 16, 19, 22)]
# By name: the compilers that have it, the flags, the bug of sanitized.c, and a part of the summary.
# Left out is what fails bare: the static leak runtimes of gcc and clang-13, the shared thread
# runtime before clang-16, and C++ exceptions under dataflow.
SANITIZERS = {
    "address": (GCC + CLANG, "-fsanitize=address", "overflow", "heap-buffer-overflow"),
    "address-static": (GCC, "-fsanitize=address -static-libasan", "overflow", "heap-buffer-over"),
    "address-shared": (CLANG, "-fsanitize=address -shared-libsan", "overflow", "heap-buffer-over"),
    "address-leak": (GCC + CLANG, "-fsanitize=address,undefined", "leak", "memory leaks"),
    "thread": (GCC + CLANG, "-fsanitize=thread", "race", "data race"),
    "thread-static": (GCC, "-fsanitize=thread -static-libtsan", "race", "data race"),
    "thread-shared": (CLANG[3:], "-fsanitize=thread -shared-libsan", "race", "data race"),
    "leak": (GCC + CLANG[1:], "-fsanitize=leak", "leak", "memory leaks"),
    "undefined": (GCC + CLANG, "-fsanitize=undefined", "signed_overflow", "integer overflow"),
    "undefined-static": (GCC, "-fsanitize=undefined -static-libubsan -fno-sanitize-recover",
                         "signed_overflow", "integer overflow"),
    "undefined-shared": (CLANG, "-fsanitize=undefined -shared-libsan", "signed_overflow",
                         "integer overflow"),
    "undefined-minimal": (CLANG, "-fsanitize=undefined -fsanitize-minimal-runtime "
                          "-fno-sanitize-recover", "signed_overflow", "SIGABRT"),
    "undefined-trap": (GCC + CLANG, "-fsanitize=undefined -fsanitize-undefined-trap-on-error",
                       "signed_overflow", "SIGILL"),
    "memory": (CLANG, "-fsanitize=memory", "uninitialized", "uninitialized"),
    "hwaddress": (CLANG, "-fsanitize=hwaddress -fsanitize-hwaddress-experimental-aliasing",
                  "double_free", "invalid-free"),
    "cfi": (CLANG, "-fsanitize=cfi -flto -fvisibility=hidden -fno-sanitize-trap=cfi", "wrong_call",
            "control flow integrity"),
    "kcfi": (CLANG[3:], "-fsanitize=kcfi", "wrong_call", "SIGILL"),
    "safe-stack": (CLANG, "-fsanitize=safe-stack", "crash", "SIGSEGV"),
    "dataflow": (CLANG, "-fsanitize=dataflow -fsanitize-ignorelist=plain.txt", "crash", "SIGSEGV"),
    "scudo": (CLANG, "-fsanitize=scudo", "double_free", ""),
    "scudo-shared": (CLANG, "-fsanitize=scudo -shared-libsan", "double_free", ""),
    "numerical": (CLANG[4:], "-fsanitize=numerical", "cancellation", "inconsistent shadow"),
    "realtime": (CLANG[5:], "-fsanitize=realtime", "blocking", "unsafe-library-call"),
    "type": (CLANG[5:], "-fsanitize=type", "wrong_type", "type-aliasing-violation"),
}
IN_EACH_RUN = """gcc-12:address:c++ gcc-12:thread:c gcc-12:address-static:c clang-14:undefined:c
    clang-16:address:c clang-16:memory:c++ clang-16:thread:c++ clang-16:leak:c clang-19:address:c++
    clang-19:address-shared:c clang-19:undefined:c++ clang-19:thread:c clang-19:memory:c""".split()
VARIANTS = [f"{compiler}:{name}:{language}" for name, (compilers, *_) in SANITIZERS.items()
            for compiler in compilers for language in ("c", "c++")
            if (name, language) != ("dataflow", "c++")]


def build(project, compiler, flags, language):
    if language == "c++":
        compiler = compiler.replace("gcc", "g++").replace("clang", "clang++")
    if "-shared-libsan" in flags:
        runtime = f"$({compiler} -print-file-name=libclang_rt.asan-$(arch).so)"
        flags += f" -Wl,-rpath,$(dirname {runtime})"
    # DataFlowSanitizer is told that libraries are not instrumented.
    project.write("plain.txt", "fun:*=uninstrumented\nfun:*=discard\n")
    project.sh(f"afid {compiler} -g -w -pthread {flags} -x {language} -o prog prog.c")


@pytest.mark.parametrize("variant", [
    pytest.param(variant, marks=() if variant in IN_EACH_RUN else pytest.mark.soak)
    for variant in VARIANTS])
def test_sanitizer(project, variant):
    compiler, name, language = variant.split(":")
    _, flags, bug, summary = SANITIZERS[name]
    shutil.copy(Path(__file__).with_name("sanitized.c"), project.root / "prog.c")
    project.sh("mkdir data; echo a >in.txt; echo x >x.txt")
    build(project, compiler, f"{flags} -DBUG={bug}", language)

    bare = project.sh("./prog in.txt", input=b"piped\n")
    wrapped = project.sh("afid ./prog in.txt", input=b"piped\n")
    assert b"child 7 3" in bare.stdout
    assert (wrapped.stdout, wrapped.stderr) == (bare.stdout, bare.stderr)

    status = project.sh("./prog x.txt; exit", None, input=b"piped\n").returncode
    project.sh("afid ./prog x.txt; exit", status, input=b"piped\n")
    fault = project.fault()
    assert (fault["state"], fault["reason"]) == ("open", None)
    assert summary in fault["summary"]


@pytest.mark.parametrize("compiler", [
    pytest.param(name, marks=() if name == "clang-19" else pytest.mark.soak) for name in CLANG])
def test_a_fuzzer_and_the_fix_of_its_finding(project, compiler):
    source = "int LLVMFuzzerTestOneInput(char *data, long size) { return size > 9 && data[size]; }"
    project.build(source, "-g -fsanitize=fuzzer,address", compiler)
    project.sh("afid ./prog -runs=200 -max_len=5")
    project.sh("echo 0123456789 >in.txt; afid ./prog in.txt", 1)
    assert "heap-buffer-overflow" in project.summaries()[0]
    project.build(source.replace("data[size]", "!data[size - 1]"), "-g -fsanitize=fuzzer,address",
                  compiler)
    assert project.proven()["verified"]


def test_an_allocator_that_makes_wrapped_calls(project):
    """As jemalloc and the sanitizers do. This one exits if it is entered a second time."""
    project.write("allocator.c", """#include <dlfcn.h>
        #include <time.h>
        #include <unistd.h>
        void __libc_free(void *);
        void free(void *block) {
            static int depth;
            struct timespec now;
            if (depth++) _exit(9);
            clock_gettime(CLOCK_MONOTONIC, &now); access("/etc/malloc.conf", R_OK); getpid();
            __libc_free(block);
            depth--;
        }
        __attribute__((constructor)) static void start(void) { dlsym(RTLD_DEFAULT, "absent"); }""")
    project.sh("gcc -D_GNU_SOURCE -shared -fPIC -Wl,--hash-style=sysv -o libown.so allocator.c")
    project.build("int main() { puts(dlerror()); }", "-Wl,--no-as-needed $PWD/libown.so")
    bare = project.sh("./prog").stdout
    assert b"absent" in bare and project.sh("afid ./prog").stdout == bare


def test_a_preloaded_library_finds_its_next_definition(project):
    """As each sanitizer does. dlsym must take that library for its caller, and not afid's."""
    project.write("next.c", """#include <dlfcn.h>
        int getuid(void) { return ((int (*)(void))dlsym(RTLD_NEXT, "getuid"))() + 1; }""")
    project.sh("gcc -D_GNU_SOURCE -shared -fPIC -o next.so next.c")
    project.build('int main() { printf("%d", getuid() - geteuid()); }')
    assert project.sh("afid env LD_PRELOAD=./next.so ./prog").stdout == b"1"

"""JUnit 5 by its console launcher and by Maven, and any command that writes JUnit XML."""

import pytest
from suites import FIXED, OPEN, TEST_CHANGED, fault_of, site, states

JARS = ":".join(f"/usr/share/java/{name}.jar" for name in """
    junit-jupiter-api junit-jupiter-engine junit-jupiter-params junit-platform-commons
    junit-platform-console junit-platform-engine junit-platform-launcher junit-platform-reporting
    opentest4j opentest4j-reporting-events opentest4j-reporting-schema apiguardian-api picocli
    univocity-parsers""".split())
JAVAC = f"afid javac -g -cp {JARS} -d out src/*/java/p/*.java"
LAUNCHER = (f"afid java -cp {JARS}:out org.junit.platform.console.ConsoleLauncher"
            " --scan-classpath out --config junit.jupiter.testclass.order.default="
            "'org.junit.jupiter.api.ClassOrderer$ClassName'")
MAVEN = "afid mvn -o -Dmaven.repo.local=/usr/share/maven-repo test"
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>p</groupId><artifactId>calc</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>11</maven.compiler.source>
    <maven.compiler.target>11</maven.compiler.target>
  </properties>
  <dependencies><dependency>
    <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId>
    <version>debian</version><scope>test</scope>
  </dependency></dependencies>
</project>
"""
SOURCE, TEST_SOURCE = "src/main/java/p/Calc.java", "src/test/java/p/CalcTest.java"
CALC = """package p;
class Calc {
    static int last(int[] xs) { return xs[xs.length]; }




    static int twice(int x) { return x * 3; }
}
"""
TESTS = """package p;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;
class CalcTest {
    @ParameterizedTest @ValueSource(ints = {1, 2}) void last(int n) { Calc.last(new int[n]); }
    @Test void twice() { Assertions.assertEquals(4, Calc.twice(2)); }
    @Test void fine() {}
}
"""
FIX = ["-    static int last(int[] xs) { return xs[xs.length]; }",
       "+    static int last(int[] xs) { return xs[xs.length - 1]; }"]


@pytest.fixture
def calc(project):
    project.env["JAVA_TOOL_OPTIONS"] = QUICK_START
    project.write(SOURCE, CALC)
    project.write(TEST_SOURCE, TESTS)
    project.write("pom.xml", POM)
    project.write(".gitignore", "out\ntarget\n")
    project.commit()
    return project


def check_both_faults(calc):
    """Returns their IDs."""
    crash, check = fault_of(calc, "CalcTest.last"), fault_of(calc, "CalcTest.twice")
    assert (crash["kind"], site(crash)) == ("exception", ("p.Calc.last", SOURCE, 3))
    assert len(crash["tests"]) == 2
    assert check["summary"] == ("p.CalcTest.twice failed: expected: <4> but was: <6>"
                                f" ({TEST_SOURCE}:7)")
    return crash["id"], check["id"]


def test_the_console_launcher(calc):
    calc.sh(f"{JAVAC} && {LAUNCHER} --details none", status=1)
    assert check_both_faults(calc) == (1, 2)
    calc.edit(SOURCE, "xs.length]", "xs.length - 1]")
    # The suite now dies in a class of its own, after the tests of the faults have run.
    calc.write("src/test/java/p/NewTest.java",
               "package p;\nclass NewTest { @org.junit.jupiter.api.Test void t() {"
               " System.exit(0); } }")
    calc.sh(JAVAC)
    assert states(calc) == [FIXED, OPEN]

    calc.edit(TEST_SOURCE, "@Test void twice", "@Disabled @Test void twice")
    calc.write("src/test/java/p/NewTest.java",
               "package p;\n"
               "class NewTest { @org.junit.jupiter.api.Test void t() { int x = 1 / 0; } }")
    calc.sh(f"{JAVAC} && {LAUNCHER} --details none", status=1)
    assert states(calc) == [FIXED, TEST_CHANGED, OPEN]


def check_isolated_fix(calc, command):
    calc.sh(command, status=1)
    crash, _ = check_both_faults(calc)
    calc.edit(SOURCE, "xs.length]", "xs.length - 1]")
    calc.edit(SOURCE, "x * 3", "3 * x")
    calc.sh(command, status=1)
    assert calc.proven(crash)["verified"]
    assert calc.patch(crash) == FIX


@pytest.mark.soak
def test_a_fix_is_verified_with_the_launcher_in_the_project(calc):
    calc.sh("mkdir out && cp /usr/share/java/junit-platform-console-standalone.jar out/junit.jar")
    check_isolated_fix(calc, f"afid javac -g -d out/main {SOURCE} &&"
                       f" afid javac -g -cp out/junit.jar:out/main -d out/test {TEST_SOURCE} &&"
                       " afid java -jar out/junit.jar -cp out/main:out/test --scan-classpath"
                       " --reports-dir out/reports")
    calc.sh("afid export 1 -o ../fault.tar.zst && afid verify ../fault.tar.zst")


@pytest.mark.soak
def test_a_fix_is_verified_under_maven(calc):
    check_isolated_fix(calc, MAVEN)
    calc.sh("afid export 1 -o ../fault.tar.zst && afid verify ../fault.tar.zst")


@pytest.mark.soak
def test_a_rebuild_has_the_libraries_that_were_compiled_against(project):
    project.env["JAVA_TOOL_OPTIONS"] = QUICK_START
    project.write("Base.java", "class Base { static final int ONE = 1; }")
    project.write("Lib.java", "class Lib { static int f() { return 1 / (Base.ONE - 1); } }")
    project.write("Main.java", "class Main { public static void main(String[] a) { Lib.f(); } }")
    library = "afid javac -cp base.jar -d lib Lib.java"
    project.sh("javac -d base Base.java && jar cf base.jar -C base . && rm -r base Base.java &&"
               f" {library} && afid javac -cp lib -d app Main.java")
    project.sh("afid java -cp app:lib Main; afid wait")
    project.edit("Lib.java", " - 1", "")
    project.sh(library)
    assert project.proven()["verified"]


def test_maven(calc):
    calc.edit(SOURCE, "x * 3;", "x * 3")
    calc.sh(MAVEN, status=1)
    assert calc.json("list") == []

    calc.write(SOURCE, CALC)
    calc.sh("cp -as /usr/share/maven-repo ../jars")
    calc.sh("afid mvn -o -q -Dmaven.repo.local=../jars test", status=1)
    assert check_both_faults(calc) == (1, 2)
    assert b"jars/org" not in calc.sh("afid show 1").stdout  # a repository is no input
    calc.edit(SOURCE, "xs.length]", "xs.length - 1]")
    calc.edit(SOURCE, "x * 3", "3 * x")
    assert states(calc) == [FIXED, OPEN]


SUITE = """. ./calc.sh
exec >report.xml
echo '<testsuite>'
check() {
    [ "$2" = "$3" ] && result= || { result="<failure message='$2 is not $3'/>"; status=1; }
    echo "<testcase classname='calc' name='$1'>$result</testcase>"
}
check twice "$(twice 2)" 4
check half "$(half 2)" 1
echo '</testsuite>'
exit $status
"""
FUNCTIONS = "twice() { echo $(($1 * 3)); }\nhalf() { echo $(($1 / 3)); }\n"


def test_any_command_that_writes_a_report(project):
    project.write("calc.sh", FUNCTIONS)
    project.write("test.sh", SUITE)
    project.sh("afid sh test.sh", status=1)
    assert project.summaries() == ["calc.half failed: 0 is not 1", "calc.twice failed: 6 is not 4"]
    project.edit("calc.sh", "* 3", "* 2")
    assert states(project) == [FIXED, OPEN]

    project.edit("calc.sh", "echo $(($1 / 3))", "echo '<'")
    assert states(project) == [FIXED, OPEN]
    assert "the report report.xml is not valid: line 3" in project.sh("afid show 2").stdout.decode()


def test_a_report_of_an_earlier_run_is_ignored(project):
    project.write("report.xml", "<testsuite><testcase name='old'><failure/></testcase></testsuite>")
    project.write("test.sh", "wc report.xml; echo '<data/>' >other.xml; exit 3\n")
    project.sh("afid sh test.sh", status=3)
    assert project.summaries() == ["test.sh exits 3"]

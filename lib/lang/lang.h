/* lib/lang: all that is particular to one language or one test framework.
 *
 * Each language is one file in languages/ that defines a Language (language.h). Each framework or
 * test runner is one file in frameworks/ that defines a TestFramework (framework.h). Other code
 * asks the two tables, and names no language. The tables are constant, and any thread may use them.
 *
 * On top of the tables:
 *
 *   classify.h        how a run failed: failure_classify, then failure_locate
 *   signature.h       which failures are one fault, and their summary; needs a located failure
 *   function_names.h  the names of a stack's functions
 *   lexer.h           comments and strings in a source
 *   build_flags.h     the flags of a compiler call that can change what the code does
 *
 * Below them, for the files of languages and frameworks: report.h (regexes and frames),
 * native_symbols.h and runner_log.h.
 *
 * To add a language, such as Zig:
 *
 *   1. Copy languages/ruby.c (interpreted) or languages/fortran.c (compiled) to languages/zig.c.
 *   2. Fill in `names` (base/known_names.h). From then on, afid records the compiler's calls or the
 *      interpreter's scripts, and a crash or a non-zero exit is a fault.
 *   3. Fill in `zig_language`. Write read_report to get exceptions and their stacks.
 *   4. Add ROW(zig) at the end of languages/table.h.
 *   5. Add a real report to tests/unit/test_signatures.c.
 *
 * To add a test framework, copy frameworks/pytest.c, fill in the members that apply, and add its
 * row to frameworks/table.h. The build finds new files by itself. */
#pragma once

#include "lang/classify.h"
#include "lang/framework.h"
#include "lang/function_names.h"
#include "lang/language.h"
#include "lang/lexer.h"
#include "lang/signature.h"

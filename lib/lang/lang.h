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
 *   panic_cause.h     which error a panic passes on
 *   test_results.h    each test's result, from a replay
 *   printed_results.h the results that a suite has printed in the foreground
 *   function_names.h  the names of a stack's functions
 *   lexer.h           comments and strings in a source
 *   test_parts.h      the tests inside a source that has other code too
 *   test_site.h       which of a test's statements has failed
 *   source_edits.h    edits of a source by which a run shows what it does
 *   source_maps.h     stacks of scripts that a compiler has made
 *   build_flags.h     the flags of a compiler call that can change what the code does
 *   build_scripts.h   the words and libraries in a makefile or the like
 *
 * Below them, for the files of languages and frameworks: report.h (regexes and frames),
 * result_lines.h (for reporters) and native_symbols.h.
 *
 * docs/architecture.md has the steps to add a language or a test framework. */
#pragma once

#include "lang/classify.h"
#include "lang/framework.h"
#include "lang/function_names.h"
#include "lang/language.h"
#include "lang/lexer.h"
#include "lang/signature.h"
#include "lang/source_maps.h"
#include "lang/test_site.h"

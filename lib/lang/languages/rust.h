/* The parts of the row in rust.c. */
#pragma once

#include "lang/language.h"

/* A regex for the hash in a demangled symbol: app::f::h0123456789abcdef, or app[0123abcd]::f. */
#define RUST_SYMBOL_HASH "::h[0-9a-f]{16}\\b|(?<=\\w)\\[[0-9a-f]{1,16}\\](?=::)"

/* rust_panics.c: Language.read_report. */
bool rust_read_report(const char *text, Failure *failure);

/* rust_symbols.c: Language.demangle. A function gets one name under both of rustc's manglings,
 * "legacy" and "v0", whether that comes from a symbol or from a panic's backtrace. */
void rust_demangle(char **name);

/* Makes a v0 symbol readable, as the demangler of C++ does a legacy one. Leaves any other name. */
void rust_read_v0_symbol(char **name);

/* Language.runtime_functions. */
extern Pattern rust_runtime_functions;

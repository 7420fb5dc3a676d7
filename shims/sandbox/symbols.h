/* Turns addresses into frames, by a module's DWARF or else its symbol table. */
#pragma once

#include "model/failure.h"

#include <elfutils/libdwfl.h>

/* Caches the compilation units that it has read, so it must not outlive their Dwfl. */
typedef struct Symbols Symbols;
Symbols *symbols_new(void);
void symbols_free(Symbols *symbols);

/* Adds a frame for each function that was inlined at the address, innermost first, and one for the
 * function that holds them. */
void symbols_describe(Symbols *symbols, Dwfl_Module *module, Dwarf_Addr address, GPtrArray *frames);

/* For the call at the address that is inlined `level` calls deep, counting from 1: adds to the
 * array of uint64_t each address in the function that holds it but outside the call itself. */
void symbols_add_code_around(Symbols *symbols, Dwfl_Module *module, Dwarf_Addr address, guint level,
                             GArray *addresses);

/* Assembly language. */
#include "lang/language.h"

static const KnownNames names = {
    .system_compilers = "as nasm yasm ",
    .public_extensions = "s ",
};

const Language assembly_language = {
    .name = "assembly",
    .names = &names,
    .extensions = "s S asm ",
    .compiled_extensions = "s S asm ",
    .marks = MARKS(SLASH_COMMENTS, STRINGS_AND_CHARACTERS),
    .build_variables = "AS ",
};

/* Fortran. afid records its builds, and sees its failures as signals and exits. */
#include "lang/language.h"

static const KnownNames names = {
    .compilers = "gfortran ",
};

const Language fortran_language = {
    .name = "fortran",
    .names = &names,
    .extensions = "f f90 ",
    .compiled_extensions = "f f90 ",
};

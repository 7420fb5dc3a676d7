cmake_minimum_required(VERSION 3.21)
project(afid VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

option(AFID_WERROR "Make warnings errors" OFF)
option(AFID_SANITIZE "Build under AddressSanitizer and UBSan, except the preload library" OFF)

add_compile_definitions(_GNU_SOURCE G_LOG_DOMAIN="afid" GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72
                        GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -ffunction-sections -fdata-sections $<$<BOOL:${AFID_WERROR}>:-Werror>)
add_link_options(LINKER:--gc-sections,--as-needed)

find_package(PkgConfig REQUIRED)
pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0>=2.72)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(nettle REQUIRED IMPORTED_TARGET nettle)
pkg_check_modules(git2 REQUIRED IMPORTED_TARGET libgit2>=1.1)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3>=3.38)
pkg_check_modules(seccomp REQUIRED libseccomp>=2.5)
pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(elf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive>=3.4)
pkg_check_modules(xml REQUIRED IMPORTED_TARGET libxml-2.0>=2.9)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl>=7.81)

include(cmake/targets.cmake)
include(cmake/check_tables.cmake)
include(cmake/known_names.cmake)

# The wrapper must know afid's own commands from those that it wraps.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cli/commands/all.def)
file(STRINGS cli/commands/all.def rows REGEX "^COMMAND")
list(TRANSFORM rows REPLACE ".*\\((.*),.*" "\\1")
set(AFID_COMMANDS ${rows} help)
list(SORT AFID_COMMANDS)

add_subdirectory(lib)
add_subdirectory(shims)
add_subdirectory(afidd)
add_subdirectory(cli)
add_subdirectory(server)
add_subdirectory(hooks)
add_subdirectory(packaging)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests/unit)
endif()

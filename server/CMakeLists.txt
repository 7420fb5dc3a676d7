pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.71)
pkg_check_modules(pq REQUIRED IMPORTED_TARGET libpq>=12)

afid_library(database util PRIVATE PkgConfig::sqlite PkgConfig::pq)
foreach(dialect common sqlite postgres)
  afid_embed(database ${dialect}_sql database/${dialect}.sql)
endforeach()
afid_library(shelf util PRIVATE PkgConfig::curl)
afid_library(digest share)
afid_library(repository shelf PRIVATE database digest)
afid_library(httpd util PRIVATE PkgConfig::microhttpd)
afid_library(markup util)
afid_library(site httpd repository PRIVATE share markup)
foreach(page error fault faults frame sign_in statistics)
  afid_embed(site ${page}_html site/pages/${page}.html)
endforeach()
afid_embed(site style_css site/pages/style.css)
afid_embed(site icon_svg site/pages/icon.svg)

afid_program(afid-server . bin share site)
target_compile_definitions(afid-server PRIVATE AFID_VERSION="${PROJECT_VERSION}")

# Only tests/fuzz/run builds these, with clang. They are declared in each build for the linters.
add_subdirectory(${PROJECT_SOURCE_DIR}/tests/fuzz fuzz EXCLUDE_FROM_ALL)

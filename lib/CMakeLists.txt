# On libc alone, for the wrapper and the preload library.
afid_library(base)
afid_library(eventlog base)
afid_library(home eventlog)

afid_library(util base PkgConfig::glib PkgConfig::jansson)
afid_library(settings util PRIVATE home)
afid_library(workspace util PRIVATE settings)
afid_library(control util PRIVATE home)
afid_library(trace util eventlog)
afid_library(failure trace)
afid_library(case failure)
afid_library(spool case PRIVATE home)
afid_library(capture spool settings PRIVATE workspace)

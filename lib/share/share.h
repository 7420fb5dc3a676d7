/* share: lets a fault and its fix leave this machine, and judges the ones that arrive.
 *
 *   bundle/   the file format: packs a bundle, and unpacks and validates an untrusted one
 *   check/    builds and runs a bundle in the sandbox, and judges candidate fixes against it
 *   checkout/ writes a side of a bundle as a folder that builds and tests without afid
 *   score/    judges a file of SWE-bench predictions against a folder of bundles
 *   export/   makes a bundle of a fault in the store, with as little of the user's as possible
 *   remote/   the client of afid's server: uploads, withdraws, searches and downloads
 *
 * To send a fault, call export_fault, show the user the Inventory of its result, and pass its bytes
 * to remote_upload. To use one, call transfer_pull, temp_bundle_open and checker_open. The server
 * uses only bundle/, and so never runs what it is sent.
 *
 * Two rules hold throughout:
 * - The user's consent is the caller's business. export_fault sends nothing, and only reports what
 *   it has found in the bundle. For an automatic upload, transfer_deliver holds back a bundle that
 *   the user should read first.
 * - A bundle is untrusted until bundle_unpack has accepted it, and its commands stay so for ever.
 *   They run only in a replay that sees no file of the user's.
 *
 * Every call blocks, and the caller frees what it returns. Including a part's own header is
 * enough. */
#pragma once

#include "share/bundle/bundle.h"
#include "share/check/checker.h"
#include "share/export/export.h"
#include "share/remote/transfer.h"

/* lib/model: afid's plain data, and the rules that need nothing but that data.
 *
 * Nothing here starts a process or touches the store. Most types are records (util/record.h): each
 * has NAME_new and NAME_free, owns all that it points to, and has a JSON form that docs/formats.md
 * describes. The names in DEFINE_RECORD are stored, so rename a member only with FIELD_AS.
 *
 * In the order in which a fault meets them:
 *
 *   trace.h     a command's event log, read into processes and events
 *   failure.h   how a run failed; lib/lang makes one from a trace, and gives it a signature
 *   case.h      one failing run, with all that it takes to run it again. Its parts are ambient.h
 *               (clocks and randomness), network.h and address.h
 *   mask/mask.h keeps secret values out of all of these
 *   dialogue.h  the rule for which recorded answer a replay types next
 *   verdict.h   what a case did on a build, and the rule that turns verdicts into a fault's state
 *   ranking.h   the lines that `afid locate` suspects
 *
 * Include this header or just the ones that you need. */
#pragma once

#include "model/address.h"
#include "model/case.h"
#include "model/dialogue.h"
#include "model/ranking.h"
#include "model/trace.h"
#include "model/verdict.h"

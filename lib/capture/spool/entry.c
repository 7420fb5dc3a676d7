#include "capture/spool/entry.h"

DEFINE_RECORD(BuildFile, build_file, FIELD(BuildFile, path, PATH), FIELD(BuildFile, version, TEXT),
              FIELD(BuildFile, mode, NUMBER), FIELD(BuildFile, content, TEXT),
              FIELD(BuildFile, target, TEXT), FIELD(BuildFile, generated, FLAG),
              FIELD(BuildFile, compiled, FLAG), FIELD(BuildFile, secret, FLAG),
              FIELD(BuildFile, call, NUMBER), FIELD(BuildFile, inputs, NUMBERS),
              FIELD(BuildFile, written_as, TEXT), FIELD(BuildFile, updated, FLAG),
              FIELD(BuildFile, runnable, FLAG), FIELD_OF(BuildFile, kind, CHOICE, code_kind_names));

DEFINE_RECORD(Variables, variables, FIELD(Variables, variables, TEXTS),
              FIELD(Variables, withheld, TEXTS), FIELD(Variables, fingerprints, TEXTS));

DEFINE_RECORD(Call, call, FIELD(Call, argv, TEXTS), FIELD(Call, cwd, PATH), FIELD(Call, tool, PATH),
              FIELD(Call, variables, NUMBER), FIELD(Call, ok, FLAG));

DEFINE_RECORD(Build, build, FIELD_OF(Build, calls, RECORDS, &call_schema),
              FIELD_OF(Build, variables, RECORDS, &variables_schema),
              FIELD_OF(Build, files, RECORDS, &build_file_schema),
              FIELD(Build, own_variables, NUMBER), FIELD(Build, fingerprints, TEXTS),
              FIELD(Build, toolchains, TEXTS), FIELD(Build, branch, TEXT),
              FIELD(Build, head, TEXT));

DEFINE_RECORD(KeptFile, kept_file, FIELD(KeptFile, name, NAME), FIELD(KeptFile, size, NUMBER),
              FIELD(KeptFile, mtime, NUMBER), FIELD(KeptFile, checksum, NUMBER));

DEFINE_RECORD(BuildSystem, build_system, FIELD(BuildSystem, pid, NUMBER),
              FIELD(BuildSystem, started, NUMBER), FIELD(BuildSystem, argv, TEXTS),
              FIELD(BuildSystem, cwd, PATH));

DEFINE_RECORD(Entry, entry, FIELD(Entry, version, NUMBER), FIELD(Entry, argv, TEXTS),
              FIELD(Entry, cwd, PATH), FIELD(Entry, started, NUMBER), FIELD(Entry, ok, FLAG),
              FIELD_OF(Entry, build, RECORD, &build_schema),
              FIELD_OF(Entry, system, RECORD, &build_system_schema), FIELD(Entry, commit, TEXT),
              FIELD_OF(Entry, cases, RECORDS, &case_schema),
              FIELD_OF(Entry, fallback, RECORD, &case_schema),
              FIELD_OF(Entry, files, RECORDS, &kept_file_schema));

static bool check_build(const Build *build, GError **error) {
    if (build->calls->len > 0 && (uint64_t)build->own_variables >= build->variables->len)
        return FAIL_DAMAGED(error, "the command names variables that are not there");
    FOR_EACH (const Call, call, build->calls)
        if (call->variables < 0 || call->variables >= build->variables->len)
            return FAIL_DAMAGED(error, "a call names variables that are not there");
    FOR_EACH (const BuildFile, file, build->files) {
        bool sound = file->call >= 0 && file->call <= build->calls->len &&
                     (!file->updated || file->inputs->len > 0);
        for (guint i = 0; i < file->inputs->len; i++)
            sound &= (uint64_t)g_array_index(file->inputs, int64_t, i) < file_index;
        if (!sound)
            return FAIL_DAMAGED(error, "%s names a call or an input that is not there", file->path);
    }
    return true;
}

bool entry_check(const Entry *entry, GError **error) {
    if (entry->version < 1)
        return FAIL_DAMAGED(error, "it has no format version");
    if (entry->system && (!entry->build || entry->build->calls->len == 0 || entry->cases->len > 0))
        return FAIL_DAMAGED(error, "it names a build system, and is no part of a build");
    FOR_EACH (const Case, test_case, entry->cases)
        if (!case_check(test_case, error))
            return false;
    FOR_EACH (const KeptFile, file, entry->files)
        if (strchr(file->name, '/'))
            return FAIL_DAMAGED(error, "a file's name has a slash in it");
    return (!entry->fallback || case_check(entry->fallback, error)) &&
           (!entry->build || check_build(entry->build, error));
}

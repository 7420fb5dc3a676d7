#include "share/bundle/manifest.h"

const char *const side_names[] = {"fixed", "isolated", "buggy", NULL};

DEFINE_RECORD(Member, member, FIELD(Member, name, NAME), FIELD(Member, size, NUMBER),
              FIELD(Member, sha256, NAME));

DEFINE_RECORD(TimelineEntry, timeline_entry, FIELD(TimelineEntry, time, NUMBER),
              FIELD_OF(TimelineEntry, result, CHOICE, result_names),
              FIELD(TimelineEntry, revision, TEXT));

DEFINE_RECORD(Package, package, FIELD(Package, name, TEXT), FIELD(Package, version, TEXT),
              FIELD(Package, files, TEXTS));

DEFINE_RECORD(Environment, environment, FIELD(Environment, system, NAME),
              FIELD(Environment, release, TEXT), FIELD(Environment, architecture, NAME),
              FIELD_OF(Environment, packages, RECORDS, &package_schema));

DEFINE_RECORD(Origin, origin, FIELD(Origin, url, TEXT), FIELD(Origin, subfolder, TEXT),
              FIELD(Origin, base_commit, NAME), FIELD(Origin, version, TEXT),
              FIELD(Origin, test_patch, TEXT), FIELD(Origin, fixed_commit, TEXT),
              FIELD(Origin, message, TEXT), FIELD(Origin, time, NUMBER));

DEFINE_RECORD(Manifest, manifest, FIELD(Manifest, version, NUMBER), FIELD(Manifest, project, NAME),
              FIELD(Manifest, folder, PATH), FIELD(Manifest, home, TEXT),
              FIELD(Manifest, language, NAME), FIELD(Manifest, summary, NAME),
              FIELD(Manifest, signature, NAME),
              FIELD_OF(Manifest, resolution, CHOICE, resolution_names),
              FIELD_OF(Manifest, failure, RECORD, &failure_schema),
              FIELD_OF(Manifest, steadiness, RECORD, &steadiness_schema),
              FIELD(Manifest, evidence, TEXT), FIELD(Manifest, accepted, FLAG),
              FIELD(Manifest, notes, TEXTS), FIELD(Manifest, anonymized, FLAG),
              FIELD(Manifest, masked, FLAG), FIELD_OF(Manifest, ranking, RECORD, &ranking_schema),
              FIELD(Manifest, buggy, NAME), FIELD(Manifest, fixed, NAME),
              FIELD(Manifest, isolated, NAME), FIELD(Manifest, hunks, NUMBER),
              FIELD(Manifest, kept, NUMBER),
              FIELD_OF(Manifest, timeline, RECORDS, &timeline_entry_schema),
              FIELD(Manifest, tests, TEXTS), FIELD(Manifest, licence, TEXT),
              FIELD_OF(Manifest, environment, RECORD, &environment_schema),
              FIELD_OF(Manifest, origin, RECORD, &origin_schema),
              FIELD_OF(Manifest, files, RECORDS, &member_schema));

DEFINE_RECORD(Response, response, FIELD_OF(Response, side, CHOICE, side_names),
              FIELD(Response, status, NUMBER), FIELD(Response, output, TEXT),
              FIELD(Response, errors, TEXT), FIELD_OF(Response, files, RECORDS, &member_schema));

DEFINE_RECORD(BundleCase, bundle_case,
              FIELD_OF_AS(BundleCase, test_case, "run", RECORD, &case_schema),
              FIELD_OF(BundleCase, responses, RECORDS, &response_schema));

DEFINE_RECORD(Suite, suite, FIELD_OF(Suite, cases, RECORDS, &bundle_case_schema),
              FIELD_OF(Suite, guards, RECORDS, &bundle_case_schema));

DEFINE_RECORD(RecipeList, recipe_list,
              FIELD_OF_AS(RecipeList, items, "ways", RECORDS, &recipe_schema));

GPtrArray *suite_all_cases(const Suite *suite) {
    GPtrArray *all = g_ptr_array_new();
    g_ptr_array_extend(all, suite->cases, NULL, NULL);
    g_ptr_array_extend(all, suite->guards, NULL, NULL);
    return all;
}

GPtrArray *recipe_list_steps(const RecipeList *recipes) {
    GPtrArray *all = g_ptr_array_new();
    FOR_EACH (const Recipe, recipe, recipes->items) {
        g_ptr_array_extend(all, recipe->calls, NULL, NULL);
        if (recipe->command)
            g_ptr_array_add(all, recipe->command);
    }
    return all;
}

void suite_each_content(Suite *suite, ContentVisit visit, void *context) {
    g_autoptr(GPtrArray) bundle_cases = suite_all_cases(suite);
    FOR_EACH (BundleCase, bundle_case, bundle_cases) {
        case_each_content(bundle_case->test_case, visit, context);
        FOR_EACH (Response, response, bundle_case->responses)
            if (response->output)
                visit(&(Content){.slot = &response->output, .what = "its output"}, context);
    }
}

void recipe_list_each_content(RecipeList *recipes, ContentVisit visit, void *context) {
    FOR_EACH (Recipe, recipe, recipes->items)
        FOR_EACH (Leaf, leaf, recipe->prebuilt)
            visit(&(Content){.slot = &leaf->content, .what = leaf->path}, context);
}

/* The three JSON members of a bundle. docs/bundle-format.md specifies them for those who read one.
 *
 * Each `content` is the SHA-256 of a member below blobs/. Times are nanoseconds since the epoch. */
#pragma once

#include "model/case.h"
#include "model/ranking.h"
#include "model/recipe.h"
#include "model/verdict.h"

#define BUNDLE_VERSION 1

/* manifest.json */

typedef struct {
    char *name;
    int64_t size;
    char *sha256;
} Member;
DECLARE_RECORD(Member, member)

/* One build of the developer's, from the first on which the fault was seen to the fix. */
typedef struct {
    int64_t time;
    Result result;
    char *revision; /* NULL unless the bundle has it */
} TimelineEntry;
DECLARE_RECORD(TimelineEntry, timeline_entry)

typedef struct {
    char *name; /* NULL for the files that no package owns */
    char *version;
    GPtrArray *files; /* those that were used, up to a limit */
} Package;
DECLARE_RECORD(Package, package)

typedef struct {
    char *system;  /* ID of os-release, such as "debian" */
    char *release; /* its VERSION_ID */
    char *architecture;
    GPtrArray *packages;
} Environment;
DECLARE_RECORD(Environment, environment)

/* Where the fault lies in a public repository. All texts but `base_commit` may be NULL. */
typedef struct {
    char *url;       /* without credentials */
    char *subfolder; /* of the repository, which the bundle's trees and patches are relative to */
    char *base_commit;
    char *version;    /* the last tag up to `base_commit` */
    char *test_patch; /* from `base_commit` to the buggy side, for the files that the bundle has */
    char *fixed_commit; /* NULL if the fix is not committed */
    char *message;      /* these two are of `fixed_commit` */
    int64_t time;
} Origin;
DECLARE_RECORD(Origin, origin)

typedef struct {
    int64_t version;
    char *project;  /* its name */
    char *folder;   /* where its sources are in a replay */
    char *home;     /* what stands for the developer's home folder; may be NULL */
    char *language; /* in lower case: "c", "c++", "java", "python" and so on */
    char *summary;
    char *signature;
    Resolution resolution;
    char *evidence;         /* as in a Proof */
    bool accepted;          /* the developer has confirmed the fix, and afid's check has not */
    Failure *failure;       /* on the buggy revision */
    Steadiness *steadiness; /* NULL unless it is flaky */
    GPtrArray *notes;
    bool anonymized;
    bool masked; /* credentials were replaced by stand-ins; false in the first release's bundles */
    Ranking *ranking; /* of the lines of `buggy`; or NULL */
    char *buggy;      /* commits in sources.bundle */
    char *fixed;
    char *isolated; /* `buggy` with fix.patch; the same as `fixed` if that needs all hunks */
    int64_t hunks;  /* of full.patch */
    int64_t kept;   /* of fix.patch */
    GPtrArray *timeline;
    GPtrArray *tests; /* the sources that are test code */
    char *licence;    /* the name that the member LICENSE has in the project, or NULL */
    Environment *environment;
    Origin *origin;   /* NULL unless the user has said that the project is public */
    GPtrArray *files; /* Member: all but the manifest itself */
} Manifest;
DECLARE_RECORD(Manifest, manifest)

/* cases.json */

/* A side is a revision that a bundle builds and runs. */
typedef enum {
    SIDE_FIXED,
    SIDE_ISOLATED,
    SIDE_BUGGY, /* only of a guard */
    SIDES,
} Side;

extern const char *const side_names[];

/* How a case or a guard ends on one side. A candidate fix is compared with this. */
typedef struct {
    Side side;
    int64_t status;   /* of exit */
    char *output;     /* a content: the start of stdout. NULL if that differs from run to run */
    char *errors;     /* the end of stderr, as text, which is never compared */
    GPtrArray *files; /* Member, named by its path: the files that it writes alike in each run */
} Response;
DECLARE_RECORD(Response, response)

/* A case or a guard. */
typedef struct {
    Case *test_case; /* its `code` has no contents, since it is built */
    GPtrArray *responses;
} BundleCase;
DECLARE_RECORD(BundleCase, bundle_case)

typedef struct {
    GPtrArray *cases;  /* BundleCase: at least one. They fail on the buggy side */
    GPtrArray *guards; /* BundleCase: they pass on all sides */
} Suite;
DECLARE_RECORD(Suite, suite)

/* recipe.json */

typedef struct {
    GPtrArray *items; /* Recipe: at least one. A tree is built by the first that works */
} RecipeList;
DECLARE_RECORD(RecipeList, recipe_list)

/* Returns the suite's cases and then its guards, in an array that does not own them. */
GPtrArray *suite_all_cases(const Suite *suite);

/* The calls and commands of all recipes. The array does not own them. */
GPtrArray *recipe_list_steps(const RecipeList *recipes);

/* Visits each content that is set. */
void suite_each_content(Suite *suite, ContentVisit visit, void *context);
void recipe_list_each_content(RecipeList *recipes, ContentVisit visit, void *context);

/* What the files of this folder share. Each declaration names its file. */
#pragma once

#include "project/settings/settings.h"
#include "project/vcs.h"
#include "share/mine/mine.h"
#include "util/git.h"

/* commits.c */

/* Returns a MineResult for each commit of the range and the shard, oldest first. Those that have
 * to be built have the outcome MINE_OUTCOMES. */
GPtrArray *commits_list(const Settings *settings, const MineOptions *options, GError **error);

/* Whether the file belongs to the tests: their code, their data or their configuration. */
bool commits_is_test_file(const Settings *settings, const char *path);

/* What the sandbox is to do, and its answer. Both pass through files in WORK_FOLDER. */

#define WORK_FOLDER "/afid-mine"
#define WORK_ORDER "order.json"
#define WORK_ANSWER "answer.json"
#define WORK_OBJECTS "/afid-objects" /* has a read-only folder of git objects for each number */

enum {
    WORK_MAX_BUNDLES = 8
};

typedef struct {
    char *build;
    char *test;
    char *buggy; /* the commits of the two sides */
    char *fixed;
    GPtrArray *new_names; /* the words of the commit's changed code that the parent's lacks */
    bool is_compiled;     /* the commit changes a source that has to be compiled */
    int64_t time_limit;
} WorkOrder;
DECLARE_RECORD(WorkOrder, work_order)

/* The bundles are files in WORK_FOLDER, named by their numbers from 0. */
typedef struct {
    MineOutcome outcome;
    char *detail;
    int64_t bundles;
} WorkAnswer;
DECLARE_RECORD(WorkAnswer, work_answer)

/* sides.c */

/* A bare repository that can also read the objects of the developer's, and of its submodules. */
typedef struct {
    const Settings *settings; /* of the project */
    char *path;
    GPtrArray *object_folders; /* its own comes first */
} SideRepository;

SideRepository *side_repository_new(const Settings *settings, const char *path, GError **error);
void side_repository_free(SideRepository *repository);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SideRepository, side_repository_free)

/* Sets the members of `order` that describe the commit, and returns the diff from the parent to
 * the buggy side. If there is nothing to build, it sets the result's outcome and returns NULL. */
GBytes *sides_make(const SideRepository *repository, MineResult *result, WorkOrder *order,
                   GError **error);

/* workshop.c: a folder that is the sandbox's "/". It keeps the build from commit to commit. */

typedef struct {
    char *path;
    GStrv command;
    GStrv variables;
    GPid pid; /* of the sandbox, or 0 */
    int pid_fd;
} Workshop;

Workshop *workshop_new(const char *home_path, const SideRepository *repository, GError **error);
/* Ends the sandbox, and removes the folder. */
void workshop_free(Workshop *workshop);

bool workshop_start(Workshop *workshop, const WorkOrder *order, GError **error);
/* Call this once `pid_fd` is readable. The answer is that of a stranger's code. */
WorkAnswer *workshop_finish(Workshop *workshop, GError **error);
/* Returns the bytes of one of the answer's bundles. */
GBytes *workshop_bundle(const Workshop *workshop, int64_t number, GError **error);

/* journal.c */

typedef struct Journal Journal;

Journal *journal_open(const AfidHome *home, const char *root, const MineOptions *options,
                      GError **error);
void journal_free(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)

/* Gives the result the outcome that an earlier run has found, if there is one. */
void journal_look_up(const Journal *journal, MineResult *result);
bool journal_add(Journal *journal, const MineResult *result, GError **error);
/* After a run that has come to its end: drops the outcomes that the machine may have caused. */
bool journal_finish(Journal *journal, GError **error);

/* The store's rows, as records (util/record.h). Each member is a column, which rows.c names.
 *
 * A row whose id is 0 gets a new id when it is saved. In a member that refers to another row, 0
 * means none. Times are nanoseconds since the epoch. "A blob" is the hash of a file in blobs.h. */
#pragma once

#include "model/case.h"
#include "model/link.h"
#include "model/ranking.h"
#include "model/test_report.h"
#include "model/verdict.h"

/* A file of a project, by which the project is recognized after a move to another disk. */
typedef struct {
    char *path; /* relative to the root */
    int64_t size;
    int64_t mtime;
} KnownFile;
DECLARE_RECORD(KnownFile, known_file)

typedef struct {
    int64_t id;
    char *root;
    int64_t faults; /* the highest fault number given out */
    char *identity; /* the root folder's inode and time of birth, which a rename keeps; or NULL */
    GPtrArray *known_files; /* KnownFile */
    GPtrArray *former_roots;
    char *last_commit; /* the developer's newest commit, as reported by the git hook */
} Project;
DECLARE_RECORD(Project, project)

/* One build of a project. `revision` is the commit of its sources in the history. */
typedef struct {
    int64_t id;
    int64_t project;
    char *revision;
    int64_t time;
    GPtrArray *command;
    char *cwd;
    bool ok;
    bool wrapped; /* it ran under afid; else afid only noticed that code had changed */
    bool lost;    /* `afid fsck` could not repair its revision */
    char *branch; /* these two describe the developer's checkout */
    char *head;
    char *variables; /* a blob */
    GPtrArray *toolchains;
    GPtrArray *links; /* Link: symlinks that its calls went through, and that the revision lacks */
} BuildRow;
DECLARE_RECORD(BuildRow, build_row)

/* Returns the message for the build's commit in the history. */
char *build_message(const BuildRow *build);

/* One call of a compiler, linker or archiver. */
typedef struct {
    int64_t id;
    int64_t build;
    GPtrArray *argv;
    char *cwd;
    char *variables; /* a blob */
    char *tool;
    char *tool_stamp;
    char *tool_version;
    GPtrArray *flags; /* the arguments that can change what the code does */
    bool ok;
} CallRow;
DECLARE_RECORD(CallRow, call_row)

/* Among an artifact's `flags` if afid did not see all of it compiled, so the list is incomplete. */
#define ARTIFACT_UNSEEN "unseen"

/* One version of a build's output. With its edges and calls, it is a node of the recipe. */
typedef struct {
    int64_t id;
    int64_t project;
    int64_t build;
    int64_t call;     /* 0: afid did not see it made, and its sources are presumed */
    int64_t previous; /* the artifact that its call changed in place, as ar and strip do */
    char *place;      /* its path */
    char *written_as; /* where its call wrote it, if that was elsewhere */
    char *version;    /* stamp_version of the file */
    char *content;    /* a blob, if it is runnable and could be pinned */
    /* Of a stripped program: a blob of the same with symbols, "" if that cannot be built, or NULL
     * if no failure has needed it (faults/judge/unstrip.c). */
    char *unstripped;
    int64_t mode;
    bool runnable;
    CodeKind kind;
    GPtrArray *flags; /* of all the calls that went into it */
} Artifact;
DECLARE_RECORD(Artifact, artifact)

typedef enum {
    EDGE_SOURCE,   /* content: the git blob that was read; NULL if that is not known */
    EDGE_PREBUILT, /* a file that is no source, and that no recorded call made; content: a blob */
    EDGE_ARTIFACT, /* input: its id */
    EDGE_LIBRARY,  /* a shared library, jar or class, which is loaded and judged on its own */
} EdgeKind;

/* One input that an artifact was made from. */
typedef struct {
    int64_t artifact;
    EdgeKind kind;
    char *path; /* of a source: relative to the project's root */
    int64_t input;
    char *content;
} Edge;
DECLARE_RECORD(Edge, edge)

/* The developer's first commit that has a fix. */
typedef struct {
    int64_t build; /* the build that fixed the fault */
    char *id;
    char *subject;
} FixedCommit;
DECLARE_RECORD(FixedCommit, fixed_commit)

/* A fault that `afid mine` has found is kept as a finished bundle. It has no cases, builds or
 * triples in the store. */
typedef struct {
    char *bundle;     /* a blob */
    char *parent;     /* of the fault's fixed_commit */
    char *message;    /* of that commit */
    char *test_patch; /* a blob: the diff from the parent to the buggy side */
    /* The rest repeat the bundle's manifest, for lists. */
    char *buggy;
    char *fixed;
    Resolution resolution;
    int64_t hunks;
    int64_t kept;
} Mined;
DECLARE_RECORD(Mined, mined)

/* A bug: the failures of a project that have one signature. */
typedef struct {
    int64_t id;
    int64_t project;
    int64_t number; /* the ID that users see; 0 while it may yet be merged into another fault */
    char *signature;
    FaultState state;
    Failure *failure;
    int64_t failure_build; /* the build that the line numbers in `failure` refer to */
    FailureKind kind;      /* these three are set on saving, for lists */
    char *summary;
    Resolution resolution; /* of the newest triple */
    char *program;
    char *reason;
    int64_t occurrences;
    int64_t first_seen;
    int64_t last_seen;
    int64_t found_build;
    int64_t failing_build; /* the last build on which a case still failed in the same way */
    GPtrArray *triples;
    Steadiness *steadiness; /* of its steadiest case */
    GPtrArray *rejected;    /* triples that the developer has said are no fixes */
    bool awaits_proof;      /* a triple is yet to be verified, or isolated */
    bool obsolete;          /* afid dismissed it, as the developer now expects another result */
    char *introduced;       /* the revision or commit that `afid blame` found */
    GPtrArray *notes;
    FixedCommit *fixed_commit; /* of the newest triple */
    Ranking *ranking;          /* the last that `afid locate` made, or NULL */
    Mined *mined;              /* NULL unless it comes from the project's history */
} Fault;
DECLARE_RECORD(Fault, fault)

/* Starts the signature of a fault whose cases do not replay. It stays if that is dismissed. */
#define SIGNATURE_UNREPRODUCED "unreproduced "

/* Returns the newest triple, or NULL. Check its resolution: it need not be a fix. */
const Triple *fault_triple(const Fault *fault);
/* Whether it has ceased to fail only by a changed test or a suppression, as of its last saving. */
static inline bool fault_is_hidden(const Fault *fault) {
    return fault->state == STATE_FIXED && resolution_hides_fault(fault->resolution);
}
/* Returns the last build that is known to fail: before the fix, if there is one. */
int64_t fault_buggy_build(const Fault *fault);
bool fault_has_triple_of(const Fault *fault, int64_t case_id);

typedef enum {
    CASE_PENDING, /* it has not been replayed yet */
    CASE_CONFIRMED,
    CASE_UNREPRODUCED,
    CASE_RESERVE, /* a whole command, tried only if no case of its run is confirmed */
    CASE_SUITE,   /* a run of tests, which is replayed for the sake of its members */
    CASE_RETIRED, /* no longer replayed, such as a member that is only kept for its triple */
} CaseStatus;

/* A Case, which is its `body`, with what the daemon needs to schedule its replays. */
typedef struct {
    int64_t id;
    int64_t fault; /* negative for a reserve or a suite, which belong to none */
    int64_t project;
    CaseStatus status;
    bool tentative; /* a copy of body->tentative, for queries */
    char *key;      /* case_key */
    char *run_key;  /* case_key with the code and the symptom of the case's latest failure; of a
                       suite, case_command_key */
    int64_t size;
    int64_t found_build;  /* the newest build that made any of its code */
    int64_t seen_build;   /* the project's newest build when it failed */
    int64_t judged_build; /* builds up to this one have been dealt with */
    int64_t repeats;      /* how many verdicts in a row were alike and no pass; for the back-off */
    int64_t due;          /* no build is tried before this time, unless somebody waits */
    GPtrArray *places;    /* where the code that it runs is built */
    char *run;            /* the spool entry that brought it */
    int64_t command;      /* passes_command_key of the wrapped command that it was part of */
    int64_t origin;       /* of a minimized case: the one that it was made from */
    /* Of a member: the suite whose command, code and inputs it shares (faults/life/suites.h). Its
     * own row has only a brief body, with its failure. store_case and store_cases fill the rest in.
     */
    int64_t suite;
    int64_t follows; /* of a pending case: a suite of the same command, which is replayed first */
    bool awaits_renaming;   /* an earlier release has stored it (faults/life/renaming.c) */
    Steadiness *steadiness; /* once it is confirmed */
    Case *body;
} CaseRow;
DECLARE_RECORD(CaseRow, case_row)

typedef enum {
    PROOF_VERIFIED,
    PROOF_REFUTED, /* it was no fix, and so is no triple any more */
    PROOF_UNVERIFIABLE,
    PROOF_MOOT,     /* the buggy side passed: no triple either, but the edit may still be the fix */
    PROOF_ACCEPTED, /* not verified, but the developer has said that it is the fix */
    PROOF_REVOKED,  /* an earlier release has verified it, and the present rules do not */
} ProofStatus;

/* The result of cutting the developer's edit down to the hunks that fix the fault. */
typedef struct {
    char *patch; /* a blob; NULL if the fix could not be made smaller for certain */
    int64_t hunks;
    int64_t kept;
    int64_t rebuilds;
    bool complete; /* no hunk can be dropped */
    GArray *marks; /* a hash of the place of each hunk that is kept, to compare patches by */
} Isolation;
DECLARE_RECORD(Isolation, isolation)

/* What rebuilding has shown of one triple. */
typedef struct {
    int64_t case_id;
    int64_t buggy;
    int64_t fixed;
    ProofStatus status;
    char *reason;
    bool by_command;    /* the recorded calls did not build it, and the top-level command did */
    bool sanitized;     /* AddressSanitizer reports the buggy side, and not the fixed one */
    bool by_chance;     /* with other times or random bytes, the buggy side can pass */
    int64_t duration;   /* of the fixed side's run */
    GPtrArray *skipped; /* revisions between the two that do not build */
    char *evidence;     /* in words; NULL unless faults/evidence has judged it a fix */
    GArray *part;       /* the indexes of the hunks that are the fix, if not all are */
    GPtrArray *test_programs; /* the paths of the others that pass on both sides */
    Isolation *isolation;     /* NULL until it has been tried */
    /* `reason` names a stand-in for a credential as the cause. This is not stored. */
    bool blames_stand_in;
} Proof;
DECLARE_RECORD(Proof, proof)

/* Whether the edit counts as the fix, by afid's check or on the developer's word. */
static inline bool proof_stands(const Proof *proof) {
    return proof && (proof->status == PROOF_VERIFIED || proof->status == PROOF_ACCEPTED);
}

/* Whether only an earlier release has verified it, which asked for no evidence. */
static inline bool proof_awaits_evidence(const Proof *proof) {
    return proof->status == PROOF_VERIFIED && !proof->evidence;
}

static inline bool proof_ends_triple(const Proof *proof) {
    return proof->status == PROOF_REFUTED || proof->status == PROOF_MOOT;
}

typedef enum {
    UPLOAD_WAITING, /* it is sent when its time has come, if the settings still allow that */
    UPLOAD_HELD,    /* only `afid push` sends it */
    UPLOAD_SENT,
    UPLOAD_WITHDRAWING,
    UPLOAD_WITHDRAWN,
} UploadState;

extern const char *const upload_state_names[];

/* The upload of one triple to a server. */
typedef struct {
    int64_t id;
    int64_t project;
    int64_t fault;
    Triple *triple;
    UploadState state;
    int64_t since; /* the time of the fix */
    char *server;  /* once it is sent */
    char *uid;     /* once there is a bundle */
    char *reason;  /* why it is held, or the last attempt failed */
    int64_t attempts;
    int64_t due;         /* the time of the next attempt */
    bool server_set_due; /* the server has asked for that delay */
} Upload;
DECLARE_RECORD(Upload, upload)

/* The store's rows. An id of 0 is given a new one on saving, and as a reference means none. */
#pragma once

#include "model/case.h"
#include "model/ranking.h"
#include "model/verdict.h"

/* A file by which a project is known again after a move to another disk. */
typedef struct {
    char *path; /* relative to the root */
    int64_t size;
    int64_t mtime;
} Witness;
DECLARE_RECORD(Witness, witness)

typedef struct {
    int64_t id;
    char *root;
    int64_t faults; /* the highest fault number given out */
    char *identity; /* of the root's folder, which a rename keeps; or NULL */
    GPtrArray *witnesses;
    GPtrArray *former_roots;
    char *last_commit; /* the developer's, as told by the git hook */
} Project;
DECLARE_RECORD(Project, project)

typedef struct {
    char *path;
    char *target;
} Link;
DECLARE_RECORD(Link, link)

typedef struct {
    int64_t id;
    int64_t project;
    char *revision;
    int64_t time;
    GPtrArray *command;
    char *cwd;
    bool ok;
    bool wrapped; /* false: afid only noticed that code had changed */
    bool lost;    /* `afid fsck` could not repair its revision */
    char *branch;
    char *head;
    char *variables; /* a blob */
    GPtrArray *toolchains;
    GPtrArray *links; /* the symlinks that its calls went through, and the revision lacks */
} BuildRow;
DECLARE_RECORD(BuildRow, build_row)

/* The message of the commit that the build makes, if its tree is new. */
char *build_message(const BuildRow *build);

typedef struct {
    int64_t id;
    int64_t build;
    GPtrArray *argv;
    char *cwd;
    char *variables; /* a blob */
    char *tool;
    char *tool_stamp;
    char *tool_version;
    GPtrArray *flags; /* those of argv that can change what the code does */
    bool ok;
} CallRow;
DECLARE_RECORD(CallRow, call_row)

/* Among an artifact's flags: afid did not see all of it compiled, so there may be others. */
#define ARTIFACT_UNSEEN "unseen"

/* One version of a build's output. With its edges and calls, it is a node of the recipe. */
typedef struct {
    int64_t id;
    int64_t project;
    int64_t build;
    int64_t call;     /* 0: afid did not see it made, and its sources are presumed */
    int64_t previous; /* the version that its call reworked, as ar and strip do */
    char *place;
    char *written_as; /* where its call wrote it, if that was elsewhere */
    char *version;
    char *content; /* a blob, if it is runnable and could be pinned */
    int64_t mode;
    bool runnable;
    CodeKind kind;
    GPtrArray *flags; /* of all the calls that went into it */
} Artifact;
DECLARE_RECORD(Artifact, artifact)

typedef enum {
    EDGE_SOURCE,   /* content: the git blob that was read; NULL if that is not known */
    EDGE_PREBUILT, /* no source, and no recorded maker; content: a blob */
    EDGE_ARTIFACT,
    EDGE_LIBRARY, /* a shared one, which is loaded, and judged, by itself */
} EdgeKind;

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
    int64_t build; /* the fixed one */
    char *id;
    char *subject;
} FixedCommit;
DECLARE_RECORD(FixedCommit, fixed_commit)

typedef struct {
    int64_t id;
    int64_t project;
    int64_t number; /* what users call its ID; 0 for a moment, while it may yet join another */
    char *signature;
    FaultState state;
    Failure *failure;
    int64_t failure_build; /* whose line numbers that has */
    FailureKind kind;      /* these two are set from `failure` on saving */
    char *summary;
    char *program;
    char *reason;
    int64_t occurrences;
    int64_t first_seen;
    int64_t last_seen;
    int64_t found_build;
    int64_t failing_build; /* the last on which a case failed as it first did */
    GPtrArray *triples;
    Steadiness *steadiness; /* of its steadiest case */
    GPtrArray *rejected;    /* triples that the developer has said are none */
    bool awaits_proof;      /* a triple is yet to be verified, or isolated */
    bool obsolete;          /* that is why it is dismissed */
    char *introduced;       /* the revision or commit that `afid blame` found */
    GPtrArray *notes;
    FixedCommit *fixed_commit; /* of the newest triple */
    Ranking *ranking;          /* the last that `afid locate` made, or NULL */
} Fault;
DECLARE_RECORD(Fault, fault)

/* The newest triple, or NULL. Its resolution may be one that is no fix. */
const Triple *fault_triple(const Fault *fault);
/* The last build that is known to fail before the fix, or so far. */
int64_t fault_buggy_build(const Fault *fault);
bool fault_has_triple_of(const Fault *fault, int64_t case_id);

typedef enum {
    CASE_PENDING,
    CASE_CONFIRMED,
    CASE_UNREPRODUCED,
    CASE_RESERVE, /* a whole command, tried only if no case of its run is confirmed */
} CaseStatus;

typedef struct {
    int64_t id;
    int64_t fault;
    int64_t project;
    CaseStatus status;
    bool tentative; /* as in its body */
    char *key;      /* case_key */
    char *run_key;  /* the same, with the code and the symptom of its latest failure */
    int64_t size;
    int64_t found_build;    /* the newest build that made any of its code */
    int64_t seen_build;     /* the project's newest build when it failed */
    int64_t judged_build;   /* builds up to this one have been dealt with */
    int64_t repeats;        /* verdicts in a row that were like the one before, and no pass */
    int64_t due;            /* no build is tried before this time, unless somebody waits */
    GPtrArray *places;      /* where the code that it runs is built */
    char *run;              /* the spool entry that brought it */
    int64_t command;        /* passes_command_key of the wrapped command that it was part of */
    int64_t origin;         /* of a minimized case: the one that it was made from */
    Steadiness *steadiness; /* once it is confirmed */
    Case *body;
} CaseRow;
DECLARE_RECORD(CaseRow, case_row)

typedef enum {
    PROOF_VERIFIED,
    PROOF_REFUTED, /* it was no fix, and so is no triple any more */
    PROOF_UNVERIFIABLE,
    PROOF_MOOT, /* no triple either, as the buggy side passed; but the edit may yet be the fix */
} ProofStatus;

typedef struct {
    char *patch; /* a blob; NULL if the fix could not be made smaller for certain */
    int64_t hunks;
    int64_t kept;
    int64_t rebuilds;
    bool complete; /* no hunk can be dropped */
} Isolation;
DECLARE_RECORD(Isolation, isolation)

/* What rebuilding has shown of one triple. */
typedef struct {
    int64_t case_id;
    int64_t buggy;
    int64_t fixed;
    ProofStatus status;
    char *reason;
    bool by_command;  /* it takes the top-level command to build, and not only the recorded calls */
    bool sanitized;   /* AddressSanitizer reports the buggy side, and not the fixed one */
    bool by_chance;   /* with other times or random bytes, the buggy side can pass */
    int64_t duration; /* of the fixed side's run */
    GPtrArray *skipped;   /* revisions between the two that do not build */
    Isolation *isolation; /* NULL until it has been tried */
    /* `reason` names a stand-in for a credential as the cause. This is not stored. */
    bool blames_stand_in;
} Proof;
DECLARE_RECORD(Proof, proof)

static inline bool proof_ends_triple(const Proof *proof) {
    return proof->status == PROOF_REFUTED || proof->status == PROOF_MOOT;
}

typedef enum {
    UPLOAD_WAITING, /* it leaves once its time has come, if the settings then say so */
    UPLOAD_HELD,    /* only `afid push` sends it */
    UPLOAD_SENT,
    UPLOAD_WITHDRAWING,
    UPLOAD_WITHDRAWN,
} UploadState;

extern const char *const upload_state_names[];

/* One triple's way to a server. */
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
    int64_t due;  /* of the next */
    bool is_told; /* that is the server's wish */
} Upload;
DECLARE_RECORD(Upload, upload)

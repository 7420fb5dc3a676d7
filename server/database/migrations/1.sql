-- Makes the tables of version 1. It is released: change the schema in a new step, never here.
-- Times are seconds since the epoch.

-- name: to_version_1
CREATE TABLE format (version BIGINT NOT NULL);

-- All other tables know a participant by the pseudonym alone.
CREATE TABLE participants (pseudonym TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE);

CREATE TABLE tokens (
    hash TEXT PRIMARY KEY, -- SHA-256
    owner TEXT NOT NULL REFERENCES participants ON DELETE CASCADE,
    role TEXT NOT NULL,
    created BIGINT NOT NULL,
    revoked BIGINT NOT NULL -- the time of that, or 0
);
CREATE INDEX tokens_by_owner ON tokens (owner);

CREATE TABLE sessions (
    hash TEXT PRIMARY KEY,
    token TEXT NOT NULL REFERENCES tokens ON DELETE CASCADE,
    expires BIGINT NOT NULL
);
CREATE INDEX sessions_by_token ON sessions (token, expires);

CREATE TABLE faults (
    id {serial},
    uid TEXT NOT NULL UNIQUE,
    stem TEXT NOT NULL, -- the start of the names of its files in the file store
    owner TEXT NOT NULL REFERENCES participants,
    created BIGINT NOT NULL,
    size BIGINT NOT NULL,
    project TEXT NOT NULL,
    kind TEXT NOT NULL,
    language TEXT NOT NULL,
    summary TEXT NOT NULL,
    resolution TEXT NOT NULL,
    lines_added BIGINT NOT NULL,
    lines_removed BIGINT NOT NULL,
    builds_to_fix BIGINT NOT NULL,
    seconds_to_fix BIGINT NOT NULL,
    patch_size BIGINT NOT NULL,
    reproductions BIGINT NOT NULL DEFAULT 0, -- verifiers who report it as verified
    holder TEXT, -- the verifier who has leased it
    leased_until BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX faults_by_owner ON faults (owner, reproductions);
CREATE INDEX faults_unverified ON faults (id) WHERE reproductions = 0;

CREATE TABLE details (
    fault {row_key} REFERENCES faults ON DELETE CASCADE,
    terms TEXT NOT NULL, -- the words by which a search finds it, separated by spaces
    record TEXT NOT NULL, -- JSON
    patch TEXT -- NULL if it is in the file store
);
{search_schema}

CREATE TABLE verifications (
    fault BIGINT NOT NULL REFERENCES faults ON DELETE CASCADE,
    verifier TEXT NOT NULL REFERENCES participants,
    result TEXT NOT NULL,
    reason TEXT NOT NULL,
    system TEXT NOT NULL,
    created BIGINT NOT NULL,
    PRIMARY KEY (fault, verifier)
);
CREATE INDEX verifications_by_time ON verifications (created);

-- Running counts: how many faults of an owner have each label of a facet, such as the label 'c' of
-- the facet 'language'. The owner '' stands for all.
CREATE TABLE tallies (
    owner TEXT NOT NULL,
    facet TEXT NOT NULL,
    label TEXT NOT NULL,
    total BIGINT NOT NULL,
    PRIMARY KEY (owner, facet, label)
);

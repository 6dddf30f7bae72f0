-- One schema for SQLite and PostgreSQL: only TEXT, BIGINT (flags too) and DOUBLE PRECISION.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE members (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    password_hash TEXT,
    created_ms BIGINT NOT NULL
);

CREATE TABLE collections (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    created_ms BIGINT NOT NULL
);

CREATE TABLE rigs (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    -- JSON: the file's name and text.
    calibration TEXT NOT NULL,
    check_json TEXT NOT NULL,
    created_ms BIGINT NOT NULL
);

CREATE TABLE episodes (
    id TEXT PRIMARY KEY,
    collection_id TEXT NOT NULL REFERENCES collections (id),
    name TEXT NOT NULL,
    collector TEXT NOT NULL,
    task TEXT NOT NULL,
    tags TEXT NOT NULL DEFAULT '[]',
    -- In lower case, for search: what a share link shows, the name first, and what only members see.
    shown_words TEXT NOT NULL DEFAULT '',
    private_words TEXT NOT NULL DEFAULT '',
    created_ms BIGINT NOT NULL,
    duration_s DOUBLE PRECISION NOT NULL,
    fingerprint TEXT,
    -- The submission whose files are the only copy of the recording, until there is a result.
    source_id TEXT,
    revision TEXT,
    frame_count BIGINT,
    quality DOUBLE PRECISION,
    -- Why to record again; NULL to keep.
    advice TEXT,
    failure TEXT,
    trim_json TEXT NOT NULL DEFAULT 'null',
    clips TEXT NOT NULL DEFAULT '[]',
    decision TEXT NOT NULL DEFAULT 'unreviewed',
    reason TEXT NOT NULL DEFAULT '',
    reviewer TEXT NOT NULL DEFAULT ''
);
CREATE INDEX episodes_by_age ON episodes (created_ms, id);
CREATE INDEX episodes_by_collection ON episodes (collection_id, fingerprint);

CREATE TABLE comments (
    id TEXT PRIMARY KEY,
    episode_id TEXT NOT NULL REFERENCES episodes (id) ON DELETE CASCADE,
    -- NULL through a link. It outlives the member.
    member_id TEXT,
    author TEXT NOT NULL,
    first_frame BIGINT NOT NULL,
    end_frame BIGINT NOT NULL,
    body TEXT NOT NULL,
    created_ms BIGINT NOT NULL
);
CREATE INDEX comments_by_episode ON comments (episode_id);

-- Sessions, tokens and links. Revoking one deletes its row.
CREATE TABLE access_keys (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    -- Whose session or token it is, or who made the link.
    member_id TEXT NOT NULL REFERENCES members (id) ON DELETE CASCADE,
    grant_json TEXT,
    -- What the grant names, so that the link goes when that does.
    episode_id TEXT REFERENCES episodes (id) ON DELETE CASCADE,
    collection_id TEXT REFERENCES collections (id) ON DELETE CASCADE,
    rig_id TEXT REFERENCES rigs (id) ON DELETE CASCADE,
    invitee_id TEXT REFERENCES members (id) ON DELETE CASCADE,
    label TEXT NOT NULL,
    created_ms BIGINT NOT NULL,
    expires_ms BIGINT
);

CREATE TABLE sign_in_attempts (
    counted_against TEXT NOT NULL,
    at_ms BIGINT NOT NULL
);
CREATE INDEX sign_in_attempts_by_subject ON sign_in_attempts (counted_against);

CREATE TABLE submissions (
    id TEXT PRIMARY KEY,
    -- The upload link or the member.
    sender_id TEXT NOT NULL,
    collection_id TEXT NOT NULL,
    name TEXT NOT NULL,
    collector TEXT NOT NULL,
    task TEXT NOT NULL,
    -- As in rigs.
    calibration TEXT,
    resume_hash TEXT NOT NULL,
    state TEXT NOT NULL,
    size BIGINT NOT NULL,
    stored BIGINT NOT NULL DEFAULT 0,
    check_json TEXT,
    failure TEXT,
    episode_id TEXT REFERENCES episodes (id) ON DELETE CASCADE,
    duplicate BIGINT NOT NULL DEFAULT 0,
    created_ms BIGINT NOT NULL,
    touched_ms BIGINT NOT NULL
);
CREATE INDEX submissions_by_sender ON submissions (sender_id, created_ms);
CREATE INDEX submissions_by_episode ON submissions (episode_id);

CREATE TABLE uploads (
    id TEXT PRIMARY KEY,
    submission_id TEXT NOT NULL REFERENCES submissions (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    size BIGINT NOT NULL,
    stored BIGINT NOT NULL DEFAULT 0,
    tus_metadata TEXT
);
CREATE INDEX uploads_by_submission ON uploads (submission_id);

CREATE TABLE exports (
    id TEXT PRIMARY KEY,
    member_id TEXT NOT NULL,
    format TEXT NOT NULL,
    name TEXT NOT NULL,
    revision TEXT,
    file_name TEXT,
    size BIGINT,
    ended_ms BIGINT,
    failure TEXT,
    created_ms BIGINT NOT NULL
);

CREATE TABLE exported_episodes (
    export_id TEXT NOT NULL REFERENCES exports (id) ON DELETE CASCADE,
    episode_id TEXT NOT NULL REFERENCES episodes (id) ON DELETE CASCADE,
    PRIMARY KEY (export_id, episode_id)
);

-- A row for each job that has not ended. apalis delivers the job; deleting the row ends or cancels it.
CREATE TABLE open_jobs (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    -- The submission, episode or export.
    subject_id TEXT NOT NULL UNIQUE,
    recording_s DOUBLE PRECISION NOT NULL,
    created_ms BIGINT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    -- Names the attempt that is running, and so its result. No other attempt can end the job.
    run TEXT,
    worker TEXT,
    started_ms BIGINT,
    stage TEXT,
    fraction DOUBLE PRECISION,
    pieces BIGINT
);

CREATE TABLE ended_jobs (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    outcome TEXT NOT NULL,
    recording_s DOUBLE PRECISION NOT NULL,
    took_s DOUBLE PRECISION NOT NULL,
    ended_ms BIGINT NOT NULL
);
CREATE INDEX ended_jobs_by_age ON ended_jobs (kind, outcome, ended_ms);

-- Folders of the store that the catalogue has let go of, until their bytes are gone too.
CREATE TABLE trash (
    folder TEXT PRIMARY KEY
);

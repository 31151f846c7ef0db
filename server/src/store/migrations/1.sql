CREATE TABLE sessions (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    cwd TEXT NOT NULL,
    title TEXT NOT NULL,
    parent TEXT,
    updated_at INTEGER NOT NULL,
    pinned INTEGER NOT NULL,
    unread INTEGER NOT NULL,
    running INTEGER NOT NULL,
    active TEXT NOT NULL,
    full INTEGER NOT NULL,
    progress TEXT NOT NULL
) STRICT;
CREATE INDEX sessions_by_time ON sessions (updated_at);
CREATE INDEX sessions_by_parent ON sessions (parent) WHERE parent IS NOT NULL;
CREATE INDEX sessions_pinned ON sessions (updated_at) WHERE pinned;
CREATE INDEX sessions_running ON sessions (key) WHERE running;

-- A row is written once, with its session.
CREATE TABLE grants (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    terms TEXT NOT NULL
) STRICT;

-- `id` is the session's key shifted left by 32 bits, plus the entry's seq: a session is one range of ids.
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    event TEXT NOT NULL,
    replay TEXT
) STRICT;

-- Its rowids are those of `events`; seq 0 stands for the title.
CREATE VIRTUAL TABLE search USING fts5 (
    text, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
);
-- By default a segment is rewritten each time a tenth of it is deleted, which holds the writer for seconds while a
-- long log is cleared. Ordinary merges drop deleted rows too.
INSERT INTO search (search, rank) VALUES ('deletemerge', 0);

CREATE TABLE queues (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    messages TEXT NOT NULL
) STRICT;

-- The pieces of a reply that is still streaming.
CREATE TABLE drafts (
    id INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    text TEXT NOT NULL,
    reasoning TEXT NOT NULL
) STRICT;
CREATE INDEX drafts_by_session ON drafts (session);

CREATE TABLE images (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    id TEXT NOT NULL,
    media_type TEXT NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (session, id)
) STRICT;

-- The content that a session last read or wrote.
CREATE TABLE seen (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    path TEXT NOT NULL,
    turn INTEGER NOT NULL,
    digest BLOB NOT NULL,
    PRIMARY KEY (session, path)
) STRICT, WITHOUT ROWID;

-- An unbroken series of writes to one file in one turn. `before` is NULL for a new file, and `after` until
-- the first write is on disk.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    turn INTEGER NOT NULL,
    path TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0,
    before BLOB,
    after BLOB
) STRICT;
CREATE INDEX changes_by_turn ON changes (session, turn, path);

-- What was answered to each request that carried a requestId.
CREATE TABLE answers (
    request TEXT PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,
    body TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX answers_by_session ON answers (session);

-- Keys whose rows in `events` and `search` belong to no session: a fork that is still being copied, or a deleted
-- session that is still being cleared.
CREATE TABLE loose (
    key INTEGER PRIMARY KEY
) STRICT;

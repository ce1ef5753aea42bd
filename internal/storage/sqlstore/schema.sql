-- JSON documents: the gate's or the owner's state, and the app's settings.
CREATE TABLE documents (
    key   TEXT PRIMARY KEY,
    value BLOB NOT NULL
) STRICT;

-- The workstation's signed chain of outcomes.
CREATE TABLE receipts (
    sequence INTEGER PRIMARY KEY,
    receipt  BLOB NOT NULL,
    entry    BLOB NOT NULL
) STRICT;

-- The requests that the workstation took on. Until a request has its receipt,
-- detail is its log entry so far; afterwards it is the delegate's reply.
CREATE TABLE requests (
    key      TEXT PRIMARY KEY,
    detail   BLOB NOT NULL,
    sequence INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX unfinished_requests ON requests (key) WHERE sequence = 0;

-- What the owner approved or denied on the phone.
CREATE TABLE decisions (
    sequence     INTEGER PRIMARY KEY,
    challenge    BLOB NOT NULL UNIQUE,
    payload_hash BLOB NOT NULL,
    detail       BLOB NOT NULL
) STRICT;
CREATE INDEX decisions_by_payload ON decisions (payload_hash);

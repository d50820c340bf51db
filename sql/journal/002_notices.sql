-- An event until its webhook has taken it. Changes of status are read from `messages` instead.
CREATE TABLE notices (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    webhook TEXT NOT NULL COLLATE NOCASE,
    event   TEXT NOT NULL
);
CREATE INDEX notices_webhook ON notices (webhook, id);

-- The last change in `messages` that a webhook has heard of.
CREATE TABLE cursors (
    webhook  TEXT NOT NULL COLLATE NOCASE,
    database TEXT NOT NULL COLLATE NOCASE,
    sequence INTEGER NOT NULL,
    PRIMARY KEY (webhook, database)
) WITHOUT ROWID;

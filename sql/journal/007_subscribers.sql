-- Hooks, rules and spools read the webhooks' events too. A subscriber is named 'KIND NAME'.
ALTER TABLE notices RENAME COLUMN webhook TO subscriber;
ALTER TABLE cursors RENAME COLUMN webhook TO subscriber;
UPDATE notices SET subscriber = 'webhook ' || subscriber;
UPDATE cursors SET subscriber = 'webhook ' || subscriber;

-- `address` is a hash of where its events go, by which a renamed section is known again.
CREATE TABLE subscribers (
    subscriber TEXT PRIMARY KEY COLLATE NOCASE,
    address    INTEGER NOT NULL
) WITHOUT ROWID;

-- Renamed subscribers. Work that began before a reload still uses the former name.
CREATE TABLE former_names (
    former     TEXT PRIMARY KEY COLLATE NOCASE,
    subscriber TEXT NOT NULL COLLATE NOCASE
) WITHOUT ROWID;

-- The messages of which a detailed subscriber has heard `sent`.
CREATE TABLE heard_sent (
    message    INTEGER NOT NULL,
    subscriber TEXT NOT NULL COLLATE NOCASE,
    PRIMARY KEY (message, subscriber)
) WITHOUT ROWID;
CREATE TRIGGER forget_heard_sent AFTER DELETE ON messages
BEGIN
    DELETE FROM heard_sent WHERE message = OLD.id;
END;

-- The keys that a message gets in the inbox, as a JSON array. Set before that commits.
ALTER TABLE inbound ADD inbox_ids TEXT;

-- Each time that a rule answered or forwarded a sender's message, for its limits.
CREATE TABLE answers (
    rule   TEXT NOT NULL COLLATE NOCASE,
    action TEXT NOT NULL,
    sender TEXT NOT NULL,
    event  TEXT NOT NULL,
    at     INTEGER NOT NULL,
    UNIQUE (event, rule, action)
);
CREATE INDEX answers_sender ON answers (sender, rule, action, at);

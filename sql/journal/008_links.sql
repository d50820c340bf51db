-- How a message was cut, which its later parts must follow: see stored_style() in outgoing.c.
ALTER TABLE messages ADD style INTEGER NOT NULL DEFAULT 0;

-- The parts that a try carries: all of them, if the centre cuts the message.
ALTER TABLE attempts ADD span INTEGER NOT NULL DEFAULT 1;
-- A centre's id for a part that wants a receipt, in lower case and without padding.
-- It is '' for each part in flight on a link, and if no id came. It is NULL for a modem's part.
ALTER TABLE attempts ADD centre_id TEXT;
CREATE INDEX attempts_receipts ON attempts (centre_id, number_key) WHERE centre_id IS NOT NULL;

-- A link counts as a SIM. The bases are an enum id_bases each, learnt from its receipts.
ALTER TABLE sims ADD account TEXT;
ALTER TABLE sims ADD id_bases INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sims ADD text_id_bases INTEGER NOT NULL DEFAULT 0;

-- Receipts whose part cannot be told yet. `awaits` is a message in flight, or 0 for the bases.
CREATE TABLE held_receipts (
    number    INTEGER PRIMARY KEY,
    awaits    INTEGER NOT NULL,
    sim       INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    id        TEXT NOT NULL,
    text_id   TEXT NOT NULL,
    bases     INTEGER NOT NULL,
    whole     INTEGER NOT NULL,
    recipient TEXT NOT NULL,
    sender    TEXT NOT NULL,
    status    INTEGER NOT NULL,
    detail    TEXT NOT NULL
);
CREATE INDEX held_receipts_awaits ON held_receipts (awaits);

-- A part that came over a link has an empty `pdu`, and this (src/sms/incoming.h).
ALTER TABLE inbound_parts ADD record BLOB;

-- Received parts that a centre will send again if our acknowledgement did not reach it.
CREATE TABLE unconfirmed (
    connection  INTEGER NOT NULL,
    serial      INTEGER NOT NULL,
    fingerprint INTEGER NOT NULL,
    open_in     TEXT, -- the run, until the connection ends
    at          INTEGER NOT NULL
);
CREATE INDEX unconfirmed_fingerprint ON unconfirmed (fingerprint);

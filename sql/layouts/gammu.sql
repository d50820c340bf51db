-- Gammu SMSD's tables, schemas 17 and 18. With gammu_times.sql, this completes foreign.sql.
-- From C (gammu.c): {client}, {opened_at}, {phone_id_cases}, and the flags `schema_18`,
-- `has_returning`, `reports_by_default` and `inbox_lacks_transactions`.

-- A row's state ------------------------------------------------------------------------------

-- A row is claimed by moving its SendingTimeOut ahead. We move it by years, so that no outage can
-- make a claimed row look unsent.
-- piece: set_in_flight
"SendingTimeOut" = '2037-12-31 00:00:00' {and_make_times_local}

-- piece: set_waiting
"SendingTimeOut" = '2000-01-01 00:00:00', "Status" = 'Reserved'

-- piece: is_in_flight
COALESCE("SendingTimeOut", "UpdatedInDB") >= '2037-12-01 00:00:00'

-- Gammu's own claim is a time-out that was set about a minute ahead. In Status it notes that the
-- first of several parts has left.
-- piece: was_begun_by_gammu
(COALESCE("outbox"."Status", '') IN ('SendingOK', 'SendingOKNoReport')
    OR (COALESCE("SendingTimeOut", "UpdatedInDB") <> "UpdatedInDB"
        AND COALESCE({local_ms "SendingTimeOut"} - {updated_ms}, 0) BETWEEN 10000 AND 90000
        AND {updated_ms} <= {opened_at} + 1000))

-- piece: is_waiting
(NOT {is_in_flight} AND NOT {was_begun_by_gammu})

-- piece: is_abandoned
({was_begun_by_gammu} OR ({is_in_flight} {and_not_ours}))

-- SQLite keeps the value as it was written, and gammu-smsd-inject writes TRUE.
-- piece: is_multipart
(lower(COALESCE({text "MultiPart"}, '')) IN ('true', 't', 'yes', 'y', '1'))

-- An application that splits a message itself may commit part 1 before the rest. The last part is
-- the one whose number is spelled like the count, in hex or, as Kalkun writes it, in decimal.
-- piece: has_all_parts
(NOT {is_multipart}
    OR substr("outbox"."UDH", length("outbox"."UDH") - 3) = '0101'
    OR {updated_ms} < {now_millis} - 60000
    OR 0 < (SELECT count(*) FROM "outbox_multipart" m WHERE m."ID" = {key_column}
        AND (COALESCE(m."UDH", '') = ''
            OR substr(m."UDH", length(m."UDH") - 3, 2) = substr(m."UDH", length(m."UDH") - 1, 2))))

-- With a plain test of the times, a server reads all of their index, however few keys are asked for.
-- piece: is_due
{flag {time_has_come}} = 1 AND {is_within_hours} AND {has_all_parts}

-- piece: from_row
FROM {table} WHERE {key_column} = {number c.row_key}

-- A finished row has left the outbox, so this starts from the claim.
-- piece: states
SELECT c.row_key, c.token,
    CASE (SELECT {flag NOT {is_in_flight}} {from_row}) WHEN 1 THEN 'queued' WHEN 0 THEN c.status
    ELSE COALESCE(NULLIF(c.status, 'sending'), 'cancelled') END
FROM {own}claims c WHERE c.row_key IN ({list}) AND c.outbox = {table_name}

-- piece: locked_states
{states} AND ((SELECT 1 {from_row}) IS NULL OR EXISTS (SELECT 1 {from_row} {lock}))

-- Reading rows -------------------------------------------------------------------------------

-- piece: recipient
"DestinationNumber"

-- SenderID holds a PhoneID, or else the name of a modem or group.
-- piece: route
{if phone_id_cases: CASE "SenderID" {phone_id_cases} ELSE "SenderID" END} {else: "SenderID"}

-- piece: priority
COALESCE("Priority", 0)

-- piece: by_priority
{priority} DESC

-- How many parts sentitems already has under the ID @. MySQL may use an ID again.
-- piece: parts_filed
(SELECT COALESCE(max(s."SequencePosition"), 0) FROM "sentitems" s WHERE s."ID" = @)

-- piece: parts_before
{parts_filed {key_column}}

-- piece: parts_before_of_claim
{parts_filed {number row_key}}

-- As in Gammu, the setting decides only for rows that say 'default'.
-- piece: want_report
{if reports_by_default: {flag COALESCE("DeliveryReport", '') <> 'no'}}
{else: {flag "DeliveryReport" = 'yes'}}

-- One part, from the table @.
-- piece: part_columns
CASE WHEN @."Text" IS NULL THEN '' WHEN {bytes @."Text"} / 2 <= :body_limit THEN @."Text" END,
CASE WHEN @."TextDecoded" IS NULL THEN ''
    WHEN {bytes @."TextDecoded"} <= :body_limit THEN @."TextDecoded" END,
substr(@."UDH", 1, 600), @."Coding", @."Class"

-- What gammu_content.c reads, in that order.
-- piece: content
{want_report}, {flag {is_multipart}}, "RelativeValidity",
{flag substr("CreatorID", 1, 9) = 'smsbridge'}, {bad_time},
{flag {is_within_hours}}, {text {time_of_day}},
CASE WHEN {has_hours} THEN {text "SendBefore"} END, {days},
more."SequencePosition", {part_columns {table}}, {part_columns more}

-- piece: content_join
LEFT JOIN "outbox_multipart" more
ON more."ID" = {key_column} AND {is_multipart} AND more."SequencePosition" > 1

-- piece: content_order
, more."SequencePosition"

-- Queueing a message -------------------------------------------------------------------------

-- statement: queue
INSERT INTO "outbox" ("DestinationNumber", "TextDecoded", "SenderID", "Priority", "Class",
    "DeliveryReport", "Coding", "CreatorID", "SendingDateTime")
VALUES {each_row (:recipient, :body, :route, :priority, :flash - 1,
    CASE WHEN :want_report = 1 THEN 'yes' ELSE 'default' END, 'Unicode_No_Compression', {client},
    {host_stamp COALESCE({number :send_at} + 999, {number {now_millis}})})}

-- statement: queue_returning
{queue} RETURNING "ID"

-- Moving a finished row to sentitems, which has a row for each part --------------------------

-- :claim is NULL in the trial of `smsbridge check`, which makes no claims.
-- piece: earlier_parts
(0 [[+ (SELECT parts_before FROM {own}claims WHERE row_key = :claim AND outbox = 'outbox')]])

-- @ is the values of Text, TextDecoded, Coding and UDH.
-- piece: file_part
INSERT INTO "sentitems" ("ID", "SequencePosition", "InsertIntoDB", "SendingDateTime",
    "DestinationNumber", "Class", "CreatorID", "RelativeValidity", "SenderID", "Status",
    "StatusCode", "Text", "TextDecoded", "Coding", "UDH")
SELECT "ID", {earlier_parts} + :position, "InsertIntoDB",
    {host_stamp COALESCE(:sent_at, {number {now_millis}})},
    CASE WHEN substr("DestinationNumber", 1, 2) = '00'
        THEN replace('+#', '#', substr("DestinationNumber", 3)) ELSE "DestinationNumber" END,
    COALESCE("Class", -1), "CreatorID", COALESCE("RelativeValidity", -1), :modem, :status, :code, @
FROM "outbox" WHERE "ID" = :key

-- statement: gammu_file_as_sent
{file_part :hex, :text, :coding, :udh}

-- statement: gammu_file_as_written
{file_part COALESCE("Text", ''), "TextDecoded", "Coding", COALESCE("UDH", '')}

-- statement: gammu_delete_filed
DELETE FROM "sentitems" WHERE "ID" = :key AND "SequencePosition" > {earlier_parts}

-- statement: gammu_delete_row
DELETE FROM "outbox" WHERE "ID" = :key

-- statement: gammu_delete_parts
DELETE FROM "outbox_multipart"
WHERE "ID" = :key AND NOT EXISTS (SELECT 1 FROM "outbox" WHERE "ID" = :key)

-- statement: gammu_write_outcome
UPDATE "sentitems"
SET "Status" = :status, "StatusError" = :report, "TPMR" = :reference,
    "DeliveryDateTime" = {host_stamp :delivered_at}
WHERE "ID" = :key AND "SequencePosition" = {earlier_parts} + :position

-- The inbox, which has a row for each part ---------------------------------------------------

-- statement: insert_inbox
INSERT INTO "inbox" ("ReceivingDateTime", "Text", "SenderNumber", "Coding", "UDH", "SMSCNumber",
    "Class", "TextDecoded", "RecipientID", "Status"
    {if schema_18: , "InsertIntoDB", "MessageID", "SequencePosition", "PartCount", "Processed"})
VALUES ({host_stamp :sent_at}, :hex, :sender, :coding, :udh, substr(:centre, 1, 20),
    :class, :body, :modem, 0
    {if schema_18: , {host_stamp {now_millis}}, :message_id, :position, :parts, :processed})
{if schema_18: {if has_returning: RETURNING "ID"}}

-- MessageID is the ID of the message's first row, which is known only after the insert. Until then
-- that row is marked as processed, as Gammu marks it, so that no application takes it unfinished.
-- statement: gammu_finish_received
{if schema_18:
    UPDATE "inbox" SET "MessageID" = "ID", "Processed" = 'false'
    WHERE "ID" = :id AND "MessageID" = 0}

-- statement: find_inbox
{if inbox_lacks_transactions:
    SELECT max("ID") FROM "inbox"
    WHERE "ReceivingDateTime" = {host_stamp :sent_at} AND "SenderNumber" = :sender
        AND "UDH" = :udh AND "Text" = :hex}

-- The table of phones ------------------------------------------------------------------------

-- statement: gammu_phone_is_fresh
SELECT count(*) FROM "phones"
WHERE "IMEI" = substr(:imei, 1, 35) AND "ID" = :name AND "Send" = :sends AND "Sent" = :sent
    AND "Received" = :received AND "TimeOut" > {host_stamp ({now_millis} + 15000)}

-- TimeOut is ten seconds after the next refresh is due. InsertIntoDB is when the modem connected.
-- statement: gammu_update_phone
UPDATE "phones"
SET "InsertIntoDB" = CASE WHEN "TimeOut" < {host_stamp {now_millis}}
        THEN {host_stamp {now_millis}} ELSE "InsertIntoDB" END,
    "ID" = :name, "UpdatedInDB" = {host_stamp {now_millis}},
    "TimeOut" = {host_stamp ({now_millis} + {number :life})},
    "Send" = :sends, "Receive" = :receives, "IMSI" = :imsi,
    "NetCode" = :code, "NetName" = substr(:network, 1, 35),
    "Client" = :client, "Battery" = -1, "Signal" = :signal, "Sent" = :sent, "Received" = :received
WHERE "IMEI" = substr(:imei, 1, 35)

-- statement: gammu_insert_phone
INSERT INTO "phones" ("ID", "IMEI", "IMSI", "Client", "InsertIntoDB")
VALUES (:name, substr(:imei, 1, 35), :imsi, :client, {host_stamp {now_millis}})

-- For operators ------------------------------------------------------------------------------

-- piece: body
{text "TextDecoded"}

-- piece: status
CASE WHEN {is_waiting} THEN 'queued' ELSE COALESCE(c.status, 'unknown') END

-- A row that has gone from the outbox without a result was cancelled.
-- piece: campaign_rows
SELECT {campaign_columns},
    CASE WHEN {key_column} IS NOT NULL THEN {status}
        WHEN c.status NOT IN ('queued', 'sending') THEN c.status ELSE 'cancelled' END status
FROM {own}labels l
LEFT JOIN {table} ON {key_column} = {number l.row_key} AND {label_is_current} {claim_of_label}
WHERE l.campaign = :name AND l.outbox = {table_name}

-- piece: options
{want_report} want_report, {flag "Class" = 0} flash

-- piece: unclaimed_modem
NULL

-- piece: unclaimed_sent_ms
NULL

-- piece: finished_parts
"sentitems" s LEFT JOIN {own}claims c ON c.row_key = {text s."ID"} AND c.outbox = {table_name}
WHERE (SELECT 1 FROM "outbox" o WHERE o."ID" = s."ID") IS NULL

-- piece: first_position
COALESCE(c.parts_before, 0) + 1

-- piece: finished_created_ms
{local_ms s."InsertIntoDB"}

-- piece: finished_label
(SELECT l.@ FROM {own}labels l WHERE l.row_key = {text s."ID"} AND l.outbox = {table_name}
    AND l.created_ms + 60000 >= COALESCE({finished_created_ms}, 0))

-- statement: finished_view_key
s."ID"

-- statement: finished_view_from
"sentitems" s WHERE 1 = 1

-- The same columns as view_select in foreign.sql.
-- statement: finished_view_select
SELECT s."ID", {text s."DestinationNumber"}, {text s."TextDecoded"},
    COALESCE(c.status, CASE WHEN s."Status" = 'DeliveryOK' THEN 'delivered'
        WHEN s."Status" = 'DeliveryFailed' THEN 'undelivered'
        WHEN s."Status" IN ('SendingError', 'Error') THEN 'failed' ELSE 'sent' END),
    0, NULL, {flag s."Status" <> 'SendingOKNoReport'}, {flag s."Class" = 0},
    (SELECT max(r.client_ref) FROM {own}refs r
        WHERE r.row_key = {text s."ID"} AND r.outbox = {table_name}
        AND r.created_ms + 60000 >= COALESCE({finished_created_ms}, 0)),
    {finished_created_ms}, NULL, NULL,
    CASE WHEN c.status IS NULL THEN {local_ms s."SendingDateTime"} ELSE c.sent_ms END,
    COALESCE(c.delivered_ms, {local_ms s."DeliveryDateTime"}),
    COALESCE(c.modem, NULLIF({text s."SenderID"}, '')), {claim_columns},
    {finished_label campaign}, {finished_label created_by}, {finished_label replaced}, NULL
FROM {finished_parts} AND s."SequencePosition" = {first_position}

-- statement: more_text
SELECT "ID", "TextDecoded", "SequencePosition" FROM "outbox_multipart" WHERE "ID" IN ({list})
UNION ALL
SELECT s."ID", s."TextDecoded", s."SequencePosition"
FROM {finished_parts} AND s."ID" IN ({list}) AND s."SequencePosition" > {first_position}
ORDER BY 1, 3

-- statement: cancel
DELETE FROM {table} WHERE {is_listed}

-- statement: after_cancel
DELETE FROM "outbox_multipart" WHERE "ID" IN ({list})

-- statement: resend
UPDATE {table} SET {set_waiting}
WHERE {is_listed} AND NOT {is_waiting} AND COALESCE((SELECT c.status {from_claim}), '') <> 'sending'

-- Only plain text can be put together again from its parts. The row gets a later InsertIntoDB, or
-- it would look like one from a restored dump.
-- statement: resend_anew
INSERT INTO "outbox" ("ID", "DestinationNumber", "TextDecoded", "Class", "Coding", "CreatorID",
    "RelativeValidity", "SendingDateTime", "InsertIntoDB", "DeliveryReport")
SELECT s."ID", s."DestinationNumber", :body, s."Class", s."Coding", s."CreatorID",
    s."RelativeValidity", {host_stamp {now_millis}},
    {host_stamp (CASE WHEN {finished_created_ms} + 1000 > {now_millis}
        THEN {finished_created_ms} + 1000 ELSE {now_millis} END)},
    CASE WHEN s."Status" = 'SendingOKNoReport' THEN 'no' ELSE 'yes' END
FROM {finished_parts} AND s."SequencePosition" = {first_position} AND s."ID" = :key
    AND s."Coding" <> '8bit' AND s."TextDecoded" <> ''

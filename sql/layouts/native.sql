-- The statements for sms_outbox, the table that smsbridge creates itself. See README.md.

-- Reading rows -------------------------------------------------------------------------------

-- The columns of enum row_column, in that order.
-- piece: row
id, claim_token,
{substr recipient, 1, 255} row_recipient,
{substr route, 1, 255} row_route,
priority,
{exact send_at} row_schedule,
{millis send_at} send_ms,
{millis created_at} created_ms,
{millis requeued_at} requeued_ms,
{millis expires_at} expires_ms,
{now_millis} now_ms,
{flag (send_at IS NOT NULL AND {millis send_at} IS NULL)
    OR (expires_at IS NOT NULL AND {millis expires_at} IS NULL)} bad_time,
campaign, {substr created_by, 1, 80} row_created_by

-- piece: whole_row
{row}, CASE WHEN {bytes body} <= :body_limit THEN body END, {bytes body}, want_report, flash,
{substr sender, 1, 32} row_sender, {substr coding, 1, 16} row_coding,
message_class, destination_port, source_port

-- piece: final_statuses
('sent', 'delivered', 'undelivered', 'failed', 'expired', 'cancelled')

-- The application has changed the row since we last wrote it; see src/store/kept.h. The index
-- sms_outbox_changed has the same condition.
-- piece: is_changed
(status <> COALESCE(NULLIF(kept_seen, ''), 'queued')
    OR COALESCE(NULLIF(claim_token, ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-')
    OR (kept_seen = 'queued' AND requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN {final_statuses})

-- piece: is_unchanged
{flag {is_changed}} <> 1

-- Rows that are named by key must be found by key. With stale statistics, a plain test of `status`
-- makes the planner read that status's whole index instead.
-- piece: unindexed_status
COALESCE(status, '')

-- piece: is_finished
{unindexed_status} IN {final_statuses}

-- The condition of the index of held rows.
-- piece: is_held
status IN ('sending', 'unknown')

-- An old copy of a row can say 'sending', under a claim that ended long ago.
-- piece: claim_is_current
(COALESCE(kept_version, 0) = 0 OR (status = kept_seen AND claim_token = kept_token))

-- Searching the queue ------------------------------------------------------------------------

-- piece: queued_rows
{own}outbox {index {own}outbox_queued} {passing} WHERE status = 'queued'

-- statement: next_priority
SELECT priority FROM {queued_rows} [[AND priority < :below]]
ORDER BY priority DESC {limit 1}

-- piece: has_fallen_due
({time send_at} IS NULL OR {time send_at} <= {now})

-- statement: next_due_priority
SELECT priority FROM {queued_rows} [[AND priority < :below]] AND {has_fallen_due}
ORDER BY priority DESC {limit 1}

-- statement: next_priority_in_tail
SELECT priority FROM {own}outbox {passing}
WHERE {unindexed_status} = 'queued' [[AND id >= :first_key]] [[AND priority < :below]]
    AND {has_fallen_due}
ORDER BY priority DESC {limit 1}

-- statement: last_key
SELECT id FROM {own}outbox {passing} ORDER BY id DESC {limit 1}

-- piece: glanced_rows
SELECT id, priority, {flag status = 'queued' AND {is_unchanged} AND {has_fallen_due}} row_due
FROM {own}outbox {passing}

-- statement: newest
{glanced_rows} WHERE 1 = 1 [[AND id > :after_key]] [[AND id < :before_key]]
ORDER BY id DESC {limit :limit}

-- statement: glance
{glanced_rows} WHERE id IN ({list})

-- statement: priorities_fallen_due
SELECT DISTINCT priority FROM {queued_rows}
    AND {time send_at} <= {now} AND {millis send_at} > {now_millis} - {number :within}

-- statement: unscheduled
SELECT {row} FROM {queued_rows} AND priority = :priority {and_not_skipped} AND {is_unchanged}
    AND {time send_at} IS NULL [[AND id > :after_key]]
ORDER BY {nulls send_at} id {limit :limit}

-- statement: scheduled_same_time
SELECT {row} FROM {queued_rows} AND priority = :priority {and_not_skipped} AND {is_unchanged}
    AND {time send_at} = {exactly :after_time} AND id > :after_key
ORDER BY id {limit :limit}

-- statement: scheduled_later
SELECT {row} FROM {queued_rows} AND priority = :priority {and_not_skipped} AND {is_unchanged}
    AND {time send_at} <= {now} [[AND {time send_at} > {exactly :after_time}]]
ORDER BY {time send_at}, id {limit :limit}

-- Claiming -----------------------------------------------------------------------------------

-- piece: next_version
kept_version = COALESCE(kept_version, 0) + 1

-- piece: set_claimed
status = 'sending', node = :node, claim_token = :token,
modem = NULL, parts = NULL, attempts = 0, sent_at = NULL, delivered_at = NULL,
error_code = NULL, error_text = NULL,
kept_seen = 'sending', kept_node = :node, kept_token = :token, {next_version}

-- statement: lock_claimable
SELECT id FROM {own}outbox {locking}
WHERE id IN ({list}) AND {unindexed_status} = 'queued' AND {is_unchanged}
    AND ({time send_at} IS NULL OR {time send_at} <= {now})
{lock}

-- statement: claim
UPDATE {own}outbox SET {set_claimed} WHERE id IN ({list})

-- statement: claim_returning
UPDATE {own}outbox SET {set_claimed} WHERE id IN ({lock_claimable})
RETURNING {whole_row}

-- statement: fetch
SELECT {whole_row} FROM {own}outbox
WHERE id IN ({list}) AND {unindexed_status} = 'sending'
    AND COALESCE(node, {name ''}) = :node AND {claim_is_current}

-- Without the hint, MySQL reads the whole table once a tenth of its rows are held or unknown.
-- statement: held
SELECT id, claim_token, status FROM {own}outbox {index {own}outbox_queued}
WHERE {is_held} AND node = :node
    AND (status = 'sending' OR error_code = 'node_lost') AND {claim_is_current}

-- statement: held_elsewhere
SELECT id, {substr recipient, 1, 255}, priority, node FROM {own}outbox
WHERE {is_held} AND status = 'sending' AND node <> :node AND {campaign_runs}

-- Whether a node that holds no row has a reason to read the rows that it might hold, the changed
-- rows or the blocklist; and the campaigns. An idle node asks this in place of four queries.
-- statement: has_upkeep
SELECT {flag EXISTS ({held})
    OR EXISTS (SELECT 1 FROM {own}outbox {index {own}outbox_changed} {passing}
        WHERE {changed {is_changed}})
    OR EXISTS (SELECT 1 FROM {own}blocklist WHERE unkeyed = 1)} has_rows,
    {flag EXISTS (SELECT 1 FROM {own}campaigns WHERE outbox = {table_name})} has_campaigns
FROM {own}schema WHERE version = 1

-- Writing results ----------------------------------------------------------------------------

-- statement: read_for_result
SELECT id, COALESCE(kept_token, claim_token),
    CASE WHEN COALESCE(kept_version, 0) = 0 OR {is_unchanged} THEN status ELSE 'changed' END
FROM {own}outbox WHERE id IN ({list})

-- statement: lock_for_result
SELECT id, claim_token, status FROM {own}outbox {locking} WHERE id IN ({list}) {lock}

-- What outbox_kept.c reads. A server may treat 'Queued ' as 'queued', and then we must too.
-- piece: kept_row
id, claim_token,
CASE status WHEN 'queued' THEN 'queued' WHEN 'resend' THEN 'resend' WHEN '' THEN ''
    ELSE status END row_status,
node, modem, parts, attempts,
{millis requeued_at} requeued_ms, {millis sent_at} sent_ms, {millis delivered_at} delivered_ms,
error_code, error_text,
{now_millis} now_ms,
{flag id <= (SELECT max(last_id) FROM {own}schema)} is_old,
kept_version, kept_seen, kept_node, kept_token, kept_result

-- statement: kept_lock
SELECT {kept_row} FROM {own}outbox {locking} WHERE id IN ({list}) {lock}

-- statement: kept_read
SELECT {kept_row} FROM {own}outbox WHERE id IN ({list})

-- statement: kept_changed
SELECT {kept_row} FROM {own}outbox {index {own}outbox_changed} {passing}
WHERE {changed {is_changed}} [[AND id > :after_key]]
ORDER BY id {limit :limit}

-- statement: kept_whole
SELECT {whole_row} FROM {own}outbox WHERE id IN ({list})

-- statement: kept_without_result
SELECT count(*) FROM {own}outbox {passing} WHERE id IN ({list}) AND kept_result IS NULL

-- In these three, @ is what comes before the name of a value.
-- piece: set_claim
node = @node, claim_token = @token,
kept_node = @node, kept_token = @token, kept_result = @result, {next_version}

-- piece: set_details
modem = @modem, parts = @parts, attempts = @attempts,
requeued_at = {stamp @requeued_at}, sent_at = {stamp @sent_at},
delivered_at = {stamp @delivered_at},
error_code = @error_code, error_text = @error_text

-- piece: set_all
{set_claim @}, {set_details @}, status = @status, kept_seen = @seen

-- piece: given_results
{arrays CAST(:key AS bigint ARRAY), CAST(:status AS text ARRAY), CAST(:seen AS text ARRAY),
    CAST(:node AS text ARRAY), CAST(:token AS text ARRAY), CAST(:result AS text ARRAY),
    CAST(:modem AS text ARRAY), CAST(:parts AS integer ARRAY), CAST(:attempts AS integer ARRAY),
    CAST(:requeued_at AS bigint ARRAY), CAST(:sent_at AS bigint ARRAY),
    CAST(:delivered_at AS bigint ARRAY),
    CAST(:error_code AS text ARRAY), CAST(:error_text AS text ARRAY)}
given (row_key, status, seen, node, token, result, modem, parts, attempts,
    requeued_at, sent_at, delivered_at, error_code, error_text)

-- statement: kept_write_claim
UPDATE {own}outbox SET {set_claim :}, kept_seen = status WHERE id = :key

-- statement: kept_write_details
UPDATE {own}outbox SET {set_claim :}, {set_details :}, kept_seen = status WHERE id = :key

-- PostgreSQL takes longer to start an UPDATE than to change a row. A plain = would let it
-- read the whole table for a hash join, whenever its statistics are stale.
-- statement: kept_write_all
UPDATE {own}outbox SET
{if has_arrays: {set_all given.} FROM {given_results}
    WHERE id = ANY(array_append(NULL, given.row_key))}
{else: {set_all :} WHERE id = :key}

-- Retention ----------------------------------------------------------------------------------

-- statement: aged
SELECT id, {flag {is_finished}} finished,
    {millis created_at} created_ms, {millis send_at} send_ms,
    {millis requeued_at} requeued_ms, {millis sent_at} sent_ms,
    {now_millis} now_ms, {bytes body} body_length
FROM {own}outbox {passing} [[WHERE id > :after_key]]
ORDER BY id {limit :limit}

-- statement: delete_finished
DELETE FROM {own}outbox WHERE id IN ({list}) AND {is_finished}

-- statement: blank_finished
UPDATE {own}outbox SET body = '' WHERE id IN ({list}) AND {is_finished}

-- Queueing a message -------------------------------------------------------------------------

-- piece: insert
{keyed} INSERT INTO {own}outbox
    (recipient, body, route, client_ref, priority, want_report, flash, send_at, expires_at,
     campaign, created_by, sender, coding, message_class, destination_port, source_port,
     dlr_mask, dlr_url)
{keyed_values id} VALUES {each_row
    (:recipient, :body, :route, :client_ref, :priority, :want_report, :flash,
     {stamp :send_at}, {stamp :expires_at}, :campaign, :created_by,
     :sender, :coding, :message_class, :destination_port, :source_port, :dlr_mask, :dlr_url)}

-- statement: queue
{insert} {keyed_end id}

-- statement: queue_returning
{insert} RETURNING id

-- statement: mark_replaced
UPDATE {own}outbox SET replaced = 1 WHERE id IN ({list})

-- For operators ------------------------------------------------------------------------------

-- To an operator, a row that is to be sent again is queued.
-- piece: shown_status
CASE status WHEN 'resend' THEN 'queued' ELSE status END

-- statement: state
SELECT {shown_status}, modem, parts, error_code, error_text FROM {own}outbox WHERE id = :key

-- statement: count_unknown
SELECT count(*)
FROM (SELECT 1 one FROM {own}outbox WHERE {is_held} AND status = 'unknown' {some 1000000}) counted

-- statement: view_key
o.id

-- statement: view_from
{own}outbox o WHERE 1 = 1

-- statement: view_select
SELECT o.id, recipient, body, {shown_status} status, priority, route, want_report, flash,
    client_ref,
    {millis created_at} created_ms, {millis send_at} send_ms, {millis expires_at} expires_ms,
    {millis sent_at} sent_ms, {millis delivered_at} delivered_ms,
    node, modem, parts, attempts, error_code, error_text, campaign, created_by, replaced, sender
FROM {view_from}

-- The + 0 keeps the planner from reading the whole table in the order of its key.
-- piece: next_page
[[AND id + 0 < {number :after}]] ORDER BY id + 0 DESC {limit :limit}

-- statement: keys_held
SELECT id FROM {own}outbox WHERE {is_held} AND status = :status {next_page}

-- statement: keys_queued
SELECT id FROM {queued_rows} {next_page}

-- statement: keys_by_ref
SELECT client_ref, id FROM {own}outbox WHERE {ref} IN ({list})

-- piece: due_ms
COALESCE({millis requeued_at},
    CASE WHEN {millis send_at} > {millis created_at} THEN {millis send_at}
    ELSE {millis created_at} END)

-- statement: due_queued
SELECT {due_ms} due_ms FROM {queued_rows} AND {campaign_runs}

-- statement: due_sending
SELECT {due_ms} due_ms FROM {own}outbox WHERE {is_held} AND status = 'sending' AND {campaign_runs}

-- statement: cancel
UPDATE {own}outbox SET status = 'cancelled'
WHERE id IN ({list}) AND {unindexed_status} IN ('queued', 'sending', 'resend')

-- Whoever asks for it now wants it sent, however old it is.
-- statement: resend
UPDATE {own}outbox SET status = 'resend', claim_token = COALESCE(kept_token, claim_token),
    expires_at = CASE WHEN {time expires_at} > {now} THEN expires_at END
WHERE id IN ({list}) AND ({is_finished} OR {unindexed_status} = 'unknown')

-- The statements that all layouts for another program's tables share. Our claims on their rows are
-- in a table of ours. See README.md.
--
-- From C: {table}, {table_name} (a literal), {key_column}, {key_size}, and the flag `trial`.
--
-- The layout's own file defines these pieces:
--   values       recipient, route, priority, by_priority, body, status, options,
--                content, content_join, content_order, parts_before, parts_before_of_claim,
--                unclaimed_modem, unclaimed_sent_ms
--   times        created_ms, send_ms, expires_ms, and age_from_ms (from when a row's age counts)
--   conditions   is_waiting, is_due, is_in_flight, is_abandoned
--   assignments  set_in_flight, set_waiting
--   queries      states and locked_states: key, token and status of the rows in {list}

-- A row's claim ------------------------------------------------------------------------------

-- piece: claim_matches
c.row_key = {key {key_column}} AND c.outbox = {table_name}

-- Another table is always read in a scalar subquery. With stale statistics, PostgreSQL turns EXISTS
-- into a join or a hash that reads all of that table.
-- `smsbridge check` runs a trial before our tables exist, with one made-up claim for every row.
-- piece: from_claim
{if trial:
    FROM (SELECT {trial_token} token, 'sending' status, {trial_node} node,
        {number NULL} requeued_ms) c
    WHERE 1 = 1}
{else: FROM {own}claims c WHERE {claim_matches}}

-- piece: claim_is_held
(c.status = 'sending' OR c.status = 'unknown')

-- piece: is_ours
(COALESCE((SELECT {flag {claim_is_held}} {from_claim}), 0) = 1)

-- piece: and_not_ours
[[AND :has_claims = 1 AND NOT {is_ours}]]

-- piece: is_listed
{key_column} IN ({list})

-- piece: claim_is_listed
row_key IN ({list}) AND outbox = {table_name}

-- A row's label: its campaign and its account ------------------------------------------------

-- A label with another recipient, or a minute older than the row, is that of an earlier row.
-- piece: label_is_current
l.recipient = {key {recipient}} AND l.created_ms + 60000 >= COALESCE({created_ms}, 0)

-- The label's column @.
-- piece: label
{if trial: NULL}
{else: (SELECT l.@ FROM {own}labels l
    WHERE l.row_key = {key {key_column}} AND l.outbox = {table_name} AND {label_is_current})}

-- statement: add_label
INSERT INTO {own}labels (row_key, outbox, recipient, campaign, created_by, created_ms)
SELECT {text {key_column}}, {table_name}, {key {recipient}}, :campaign, :created_by,
    CASE WHEN {created_ms} > {now_millis} THEN {created_ms} ELSE {now_millis} END
FROM {table} WHERE {is_listed}

-- statement: mark_replaced
UPDATE {own}labels SET replaced = 1 WHERE {claim_is_listed}

-- Searching the queue ------------------------------------------------------------------------

-- piece: key_fits
{key_bytes {key_column}} < {key_size}

-- piece: is_queued
{is_waiting} AND {if trial: 1 = 1} {else: {is_due}} AND {key_fits}

-- piece: and_in_range
[[AND {key_column} >= :first_key]] [[AND {key_column} <= :last_key]]

-- The columns of enum row_column, in that order.
-- piece: row
{text {key_column}} row_key,
(SELECT c.token {from_claim}) row_token,
{substr {text {recipient}}, 1, 255} row_recipient,
{route} row_route,
{priority} row_priority,
NULL row_schedule,
{age_from_ms} row_send,
NULLIF({created_ms}, 0) row_created,
(SELECT c.requeued_ms {from_claim}) row_requeued,
NULLIF({expires_ms}, 0) row_expires,
{now_millis} row_now,
0 row_bad_time,
{label campaign} row_campaign,
{label created_by} row_created_by

-- statement: next_priority
SELECT {priority} FROM {table} {passing}
WHERE {is_queued} {and_in_range} [[AND {priority} < :below]]
ORDER BY {by_priority} {limit 1}

-- statement: next_priority_in_tail
{next_priority}

-- statement: next_due_priority
{next_priority}

-- piece: glanced_rows
SELECT {text {key_column}} row_key, {priority} row_priority, {flag {is_queued}} row_due
FROM {table} {passing} WHERE {key_fits}

-- statement: newest
{glanced_rows} [[AND {key_column} > :after_key]] [[AND {key_column} < :before_key]]
ORDER BY {key_column} DESC {limit :limit}

-- statement: glance
{glanced_rows} AND {is_listed}

-- The highest and the lowest priority of 32 bits also stand for all that lie beyond them.
-- statement: unscheduled
SELECT {row} FROM {table} {passing}
WHERE {is_queued} {and_in_range} [[AND {priority} = :exact_priority]]
    [[AND {priority} >= :least_priority]] [[AND {priority} <= :greatest_priority]]
    [[AND {key_column} > :after_key]] [[AND {key_column} <= :until_key]]
ORDER BY {key_column} {limit :limit}

-- statement: keys_from
SELECT {text {key_column}} FROM {table} WHERE {key_fits} [[AND {key_column} >= :first_key]]
ORDER BY {key_column} {limit :limit}

-- statement: waiting_keys
SELECT {text {key_column}} FROM {table} {passing}
WHERE {is_waiting} AND {key_fits} [[AND {key_column} >= :first_key]]
ORDER BY {key_column} {limit :limit}

-- piece: live_rows
{table} WHERE ({is_waiting} OR ({is_in_flight} AND {is_ours})) AND {key_fits} {and_in_range}

-- piece: live_keys
SELECT {text {key_column}} FROM {live_rows}

-- statement: live_priorities
SELECT row_priority, count(*), max(row_due), min(row_send) - {now_millis}
FROM (SELECT {priority} row_priority, {flag {is_in_flight} OR ({is_due})} row_due,
    {send_ms} row_send FROM {live_rows}) live
GROUP BY row_priority

-- statement: first_live
{live_keys} ORDER BY {key_column} {limit 1}

-- statement: last_live
{live_keys} ORDER BY {key_column} DESC {limit 1}

-- statement: count_abandoned
SELECT count(*) FROM {table} WHERE {is_abandoned} {and_in_range}

-- statement: count_routes
SELECT route, count(*)
FROM (SELECT {route} route FROM {table} {passing} WHERE {is_waiting} {and_in_range}) named
WHERE route IS NOT NULL GROUP BY route

-- The later of the time @ and the row's creation.
-- piece: not_before_creation
CASE WHEN @ > COALESCE({created_ms}, 0) THEN @ ELSE NULLIF({created_ms}, 0) END

-- piece: is_too_old
CASE WHEN NULLIF({expires_ms}, 0) IS NOT NULL THEN {expires_ms}
    ELSE {number :max_age} + {not_before_creation {age_from_ms}} END < {now_millis}

-- statement: count_waiting
SELECT count(*), sum({flag {is_too_old}}), sum(CASE WHEN {key_fits} THEN 0 ELSE 1 END)
FROM {table} WHERE {is_waiting}

-- Claiming -----------------------------------------------------------------------------------

-- requeued_ms comes first, because MySQL lets later assignments see earlier ones.
-- statement: note_claim_again
UPDATE {own}claims
SET requeued_ms = CASE WHEN status = 'queued' THEN requeued_ms ELSE {now_millis} END,
    status = 'sending', node = :node, token = :token, claimed_ms = {now_millis},
    parts_before = {parts_before_of_claim},
    modem = NULL, parts = NULL, attempts = NULL, sent_ms = NULL, delivered_ms = NULL,
    error_code = NULL, error_text = NULL
WHERE {claim_is_listed}

-- statement: note_new_claim
INSERT INTO {own}claims (row_key, outbox, node, token, status, claimed_ms, parts_before)
SELECT {text {key_column}}, {table_name}, :node, :token, 'sending', {now_millis}, {parts_before}
FROM {table} WHERE {is_listed} AND (SELECT 1 {from_claim}) IS NULL

-- statement: lock_claimable
SELECT {text {key_column}} FROM {table} {locking} WHERE {is_listed} AND {is_queued} {lock}

-- This checks the claim, because it may arrive after the claim was given up. Nobody would then send
-- the row.
-- statement: claim
UPDATE {table} SET {set_in_flight}
WHERE {is_listed} AND {is_waiting}
    AND (SELECT {flag c.token = :token AND c.status = 'sending'} {from_claim}) = 1

-- statement: fetch
SELECT {row}, {content} FROM {table} {content_join}
WHERE {is_listed} AND {is_in_flight}
    AND (SELECT {flag c.node = :node AND {claim_is_held}} {from_claim}) = 1
ORDER BY {key_column} {content_order}

-- statement: held
SELECT row_key, token, status FROM {own}claims
WHERE status IN ('sending', 'unknown') AND node = :node AND outbox = {table_name}
    AND (status = 'sending' OR error_code = 'node_lost')

-- As in native.sql.
-- statement: has_upkeep
SELECT {flag EXISTS ({held}) OR EXISTS (SELECT 1 FROM {own}blocklist WHERE unkeyed = 1)} has_rows,
    {flag EXISTS (SELECT 1 FROM {own}campaigns WHERE outbox = {table_name})} has_campaigns
FROM {own}schema WHERE version = 1

-- Writing results ----------------------------------------------------------------------------

-- piece: trial_states
SELECT {text {key_column}}, {trial_token}, 'sending' FROM {table} WHERE {is_listed}

-- statement: read_for_result
{if trial: {trial_states}} {else: {states}}

-- statement: lock_for_result
{if trial: {trial_states} {lock}} {else: {locked_states}}

-- statement: write_result_to_claim
UPDATE {own}claims
SET status = :status,
    modem = COALESCE({name :modem}, modem),
    parts = COALESCE({number :parts}, parts),
    attempts = COALESCE({number :attempts}, attempts),
    sent_ms = COALESCE(sent_ms, {number :sent_at}),
    delivered_ms = :delivered_at,
    error_code = :error_code, error_text = :error_text
WHERE row_key = :key AND outbox = {table_name}

-- statement: give_back_row
UPDATE {table} SET {set_waiting} WHERE {is_listed} AND {is_in_flight}

-- statement: give_back_claim
UPDATE {own}claims SET status = 'queued', error_code = NULL, error_text = NULL
WHERE {claim_is_listed}

-- For operators ------------------------------------------------------------------------------

-- piece: from_row_if_waiting
FROM {table} WHERE {key_column} = :key AND {is_waiting}

-- statement: state
SELECT status, modem, parts, error_code, error_text FROM {own}claims
WHERE row_key = :key AND outbox = {table_name} AND NOT EXISTS (SELECT 1 {from_row_if_waiting})
UNION ALL SELECT 'queued', NULL, NULL, NULL, NULL {from_row_if_waiting}

-- statement: count_unknown
SELECT count(*) FROM {own}claims WHERE outbox = {table_name} AND status = 'unknown'

-- piece: claim_columns
c.parts, c.attempts, c.node, c.error_code, c.error_text

-- statement: view_key
{key_column}

-- statement: view_from
{table} WHERE 1 = 1

-- Their rows under our names. What they have no column for comes from the claim. A client_ref that
-- is a minute older than the row was given for an earlier row with the same key.
-- statement: view_select
SELECT {key_column} id, {text {recipient}} recipient, {body} body, {status} status,
    {priority} priority, {route} route, {options},
    (SELECT max(r.client_ref) FROM {own}refs r
        WHERE r.row_key = {key {key_column}} AND r.outbox = {table_name}
        AND r.created_ms + 60000 >= COALESCE({created_ms}, 0)) client_ref,
    {created_ms} created_ms, {send_ms} send_ms, {expires_ms} expires_ms,
    COALESCE(c.sent_ms, {unclaimed_sent_ms}) sent_ms, c.delivered_ms,
    COALESCE(c.modem, {unclaimed_modem}) modem, {claim_columns},
    {label campaign} campaign, {label created_by} created_by,
    COALESCE({label replaced}, 0) replaced, NULL sender
FROM {table} LEFT JOIN {own}claims c ON {claim_matches} WHERE 1 = 1

-- statement: keys_held
SELECT row_key FROM {own}claims WHERE status = :status AND outbox = {table_name}

-- statement: keys_by_ref
SELECT client_ref, row_key FROM {own}refs WHERE client_ref IN ({list}) AND outbox = {table_name}

-- statement: due_queued
SELECT {not_before_creation {send_ms}} due_ms FROM {table} {passing}
WHERE {is_waiting} AND {campaign_runs} [[AND {key_column} >= :floor]]

-- statement: due_sending
SELECT claimed_ms due_ms FROM {own}claims WHERE status = 'sending' AND outbox = {table_name}

-- statement: how_to_resend
{set_waiting}

-- For the trial of `smsbridge check` ---------------------------------------------------------

-- statement: trial_find_any
{if trial: SELECT {text {key_column}} FROM {table} WHERE {key_fits} {limit 1}}

-- statement: trial_find_waiting
{if trial: SELECT {text {key_column}} FROM {table} WHERE {key_fits} AND {is_waiting} {limit 1}}

-- statement: trial_set_waiting
{if trial: UPDATE {table} SET {set_waiting} WHERE {key_column} = :key}

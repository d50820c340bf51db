-- An outbox that keeps its rows and says in one column what became of them, and its inbox.
-- This completes foreign.sql. See README.md.
--
-- From C (status_column.c), for each setting such as priority_column: {priority_column}, with the
-- table's name before it, and {priority_name}, without. Both are unset if the setting is.
-- The flags `priority_is_whole` and `priority_may_be_null`.
-- And the status values: {is_waiting}, {queued_value}, {sending_value}, {sent_value} and so on.
--
-- The layout's own file defines: route, content, options, and these lists, in which each item
-- follows a comma: more_results, more_columns, more_values, more_inbox_columns, more_inbox_values.

-- Statuses -----------------------------------------------------------------------------------

-- Several of our statuses may share one value. The plainest comes first.
-- piece: status_of_value
CASE WHEN {status_column} = {sending_value} THEN 'sending'
    WHEN {status_column} = {sent_value} THEN 'sent'
    WHEN {status_column} = {failed_value} THEN 'failed'
    WHEN {status_column} = {delivered_value} THEN 'delivered'
    WHEN {status_column} = {undelivered_value} THEN 'undelivered'
    WHEN {status_column} = {expired_value} THEN 'expired'
    WHEN {status_column} = {cancelled_value} THEN 'cancelled'
    WHEN {status_column} = {unknown_value} THEN 'unknown'
    ELSE 'other' END

-- piece: value_of_status
CASE {word :status}
    WHEN 'sending' THEN {sending_value}
    WHEN 'sent' THEN {sent_value}
    WHEN 'failed' THEN {failed_value}
    WHEN 'delivered' THEN {delivered_value}
    WHEN 'undelivered' THEN {undelivered_value}
    WHEN 'expired' THEN {expired_value}
    WHEN 'cancelled' THEN {cancelled_value}
    WHEN 'unknown' THEN {unknown_value}
    ELSE {typed {status_column}} END

-- piece: claim_agrees
(c.status = 'sending' AND {status_column} = {sending_value})
OR (c.status = 'sent' AND {status_column} = {sent_value})
OR (c.status = 'failed' AND {status_column} = {failed_value})
OR (c.status = 'delivered' AND {status_column} = {delivered_value})
OR (c.status = 'undelivered' AND {status_column} = {undelivered_value})
OR (c.status = 'expired' AND {status_column} = {expired_value})
OR (c.status = 'cancelled' AND {status_column} = {cancelled_value})
OR (c.status = 'unknown' AND {status_column} = {unknown_value})

-- The claim tells apart the statuses that share a value, unless the application has changed it.
-- piece: status
CASE WHEN {is_waiting} THEN 'queued'
    ELSE COALESCE((SELECT c.status {from_claim} AND ({claim_agrees})), {status_of_value}) END

-- piece: is_in_flight
{status_column} = {sending_value}

-- Where "sending" and "sent" share a value, rows in flight cannot be told from old ones.
-- piece: is_abandoned
{if sending_looks_sent: 1 = 0} {else: {is_in_flight} {and_not_ours}}

-- piece: set_in_flight
{status_name} = {sending_value}

-- piece: set_waiting
{status_name} = {queued_value}

-- piece: select_states
SELECT {text {key_column}}, (SELECT c.token {from_claim}), {status} FROM {table}

-- piece: states
{select_states} WHERE {is_listed}

-- piece: locked_states
{select_states} {locking} WHERE {is_listed} {lock}

-- Reading rows -------------------------------------------------------------------------------

-- piece: recipient
{recipient_column}

-- piece: body
{text {body_column}}

-- The search asks for whole numbers, and would never find a fraction.
-- piece: whole_priority
{if priority_is_whole: {priority_column}} {else: {number {priority_column}}}

-- piece: priority
{if priority_column:
    {if priority_may_be_null: COALESCE({whole_priority}, 0)} {else: {whole_priority}}}
{else: 0}

-- piece: by_priority
{if priority_column: {priority} DESC} {else: {key_column}}

-- The column @ in milliseconds. When the clocks go back and a local time comes twice, this is the
-- later one, so that a new row does not look an hour old.
-- piece: latest_ms
{if repeated_hour_is_first:
    ({millis @} + 3600000 * {flag {local_stamp ({millis @} + 3600000)} = {local_stamp {millis @}}})}
{else: {millis @}}

-- piece: created_ms
{if created_column: {latest_ms {created_column}}} {else: {number NULL}}

-- piece: send_ms
{if send_at_column: {latest_ms {send_at_column}}} {else: {number NULL}}

-- piece: age_from_ms
{send_ms}

-- piece: expires_ms
{if expires_column: {millis {expires_column}}} {else: {number NULL}}

-- A column of whole seconds may round "now" up. Such a row need not wait for that second.
-- piece: is_due
{if send_at_column:
    ({send_at_column} IS NULL OR {local_time {send_at_column}} <= {now}
    OR ({local_time {send_at_column}} =
            {if created_column: {local_time {created_column}}} {else: NULL}
        AND {local_time {send_at_column}} <= {local_now}))}
{else: 1 = 1}

-- piece: unclaimed_modem
{if modem_column: NULLIF({name {text {modem_column}}}, {name '*'})} {else: NULL}

-- piece: unclaimed_sent_ms
{if sent_at_column: {millis {sent_at_column}}} {else: NULL}

-- piece: content_join

-- piece: content_order

-- piece: parts_before
0

-- piece: parts_before_of_claim
0

-- statement: wanted_index
{if index_name:
    CREATE INDEX {index_name}
    ON {table} ({status_name}, {if priority_column: {priority_name},} {key_name})}

-- Writing ------------------------------------------------------------------------------------

-- Without row locks, the application may have set a value of its own since we looked.
-- statement: write_result_to_row
UPDATE {table} SET {status_name} = {value_of_status}
    {if modem_column: [[, {modem_name} = :sent_by]]}
    {if sent_at_column: [[, {sent_at_name} = {local_stamp :sent_at}]]}
    {if delivered_at_column: [[, {delivered_at_name} = {local_stamp :delivered_at}]]}
    {if reference_column: [[, {reference_name} = :reference]]}
    {if error_column: , {error_name} =
        {if error_may_be_null: :error_fitted} {else: {filled :error_or_empty}}}
    {more_results}
WHERE {key_column} = :key AND {status_of_value} <> 'other'

-- send_at is rounded up, so that the message does not leave early.
-- statement: queue
{keyed} INSERT INTO {table} ({recipient_name}, {body_name}, {status_name}
    {if priority_column: , {priority_name}}
    {if route_column: , {route_name}}
    {if created_column: , {created_name}}
    {if send_at_column: , {send_at_name}}
    {if expires_column: , {expires_name}}
    {more_columns})
{keyed_values {key_name}} VALUES {each_row (:recipient, :body, {queued_value}
    {if priority_column: , :priority}
    {if route_column: , :route}
    {if created_column: , {local_stamp {now_millis}}}
    {if send_at_column: , {local_stamp COALESCE({number :send_at} + 999, {number {now_millis}})}}
    {if expires_column: , {local_stamp :expires_at}}
    {more_values})}
{keyed_end {key_name}}

-- statement: queue_returning
{queue} RETURNING {key_name}

-- statement: cancel
UPDATE {table} SET {status_name} = {cancelled_value}
WHERE {is_listed} AND {status} IN ('queued', 'sending')

-- statement: after_cancel
UPDATE {own}claims SET status = 'cancelled'
WHERE {claim_is_listed} AND status IN ('queued', 'sending')

-- statement: resend
UPDATE {table} SET {set_waiting}
WHERE {is_listed} AND {status} NOT IN ('queued', 'sending', 'other')

-- The range of keys spares reading the whole table.
-- piece: campaign_rows
SELECT {campaign_columns}, {status} status
FROM {table} JOIN {own}labels l ON l.row_key = {key {key_column}} {claim_of_label}
WHERE l.campaign = :name AND l.outbox = {table_name} AND {label_is_current} {and_in_range}

-- The inbox ----------------------------------------------------------------------------------

-- statement: insert_inbox
{if inbox:
    INSERT INTO {inbox} ({inbox_sender_name}, {inbox_body_name}
        {if inbox_modem_column: , {inbox_modem_name}}
        {if inbox_sent_at_column: , {inbox_sent_at_name}}
        {if inbox_received_at_column: , {inbox_received_at_name}}
        {more_inbox_columns})
    VALUES ({filled :sender}, {filled :body}
        {if inbox_modem_column: , :modem}
        {if inbox_sent_at_column: , {local_stamp :sent_at}}
        {if inbox_received_at_column: , {local_stamp :received_at}}
        {more_inbox_values})}

-- Our estimate of the server's clock moves a little between tries. Local times are compared,
-- because an hour may come twice.
-- piece: near_received_at
BETWEEN {local_stamp (:received_at - 3000)} AND {local_stamp (:received_at + 3000)}

-- Equal texts that waited on the SIM are received together, but were sent at different times.
-- statement: find_inbox
{if inbox_lacks_transactions:
    SELECT count(*) FROM {inbox} WHERE {inbox_sender_column} = :sender
        {if inbox_sent_at_column: AND {inbox_sent_at_column} = {local_stamp :sent_at}}
        {if inbox_received_at_column: AND {inbox_received_at_column} {near_received_at}}
        AND {inbox_body_column} = :body}

-- Rights: each of these needs one, and changes nothing ---------------------------------------

-- piece: try_update
UPDATE {table} SET {status_name} = {status_column} WHERE 1 = 0

-- piece: try_inbox
{if inbox: INSERT INTO {inbox} ({inbox_body_name}) SELECT '' FROM {table} WHERE 1 = 0}

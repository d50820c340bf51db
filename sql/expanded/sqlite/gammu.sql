-- Written by sql/expanded/renew, for [database gammu] in ../layouts.conf.
-- :name is a bound value. A part in [[ ]] is left out if a value in it is NULL.

-- next_priority
SELECT COALESCE(`Priority`, 0)
FROM `outbox`
WHERE (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
      (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
        (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
            typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
            (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                    INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
            CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
              `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN typeof(`UpdatedInDB`) = 'text'
          THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5
                  AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
          CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5)
            * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
            `UpdatedInDB` END AS INTEGER) END <= 1700000000000 + 1000)))
AND CASE WHEN CASE WHEN `SendingDateTime` = datetime(`SendingDateTime`)
AND NOT (0 OR `CreatorID` = 'smsbridge') THEN `SendingDateTime` <= datetime(CAST((julianday('now') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime') ELSE
    COALESCE(CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN
        typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) *
        86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
        `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
      CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000
      * (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
      CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
          2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` *
        1000 ELSE `SendingDateTime` END AS INTEGER) END END, 0) <= CAST((julianday('now') -
        2440587.5) * 86400000 + 0.5 AS INTEGER) END
AND (COALESCE(CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
            2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN `SendingTimeOut` *
          1000 ELSE `SendingTimeOut` END AS INTEGER), 0) <= CAST((julianday('now') - 2440587.5) *
        86400000 + 0.5 AS INTEGER) OR datetime(`SendingTimeOut`) <= datetime(CAST((julianday('now')
            - 2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime')) THEN 1 ELSE
    0 END = 1
AND (COALESCE(`SendDays`, 127) >> :weekday) & 1 = 1
AND (time('now', 'localtime') BETWEEN `SendAfter` AND `SendBefore` OR (`SendAfter` > `SendBefore`
        AND (time('now', 'localtime') >= `SendAfter` OR time('now', 'localtime') <= `SendBefore`)))
AND (NOT (lower(COALESCE(CAST(`MultiPart` AS TEXT), '')) IN ('true', 't', 'yes', 'y', '1')) OR
      substr(`outbox`.`UDH`, length(`outbox`.`UDH`) - 3) = '0101' OR CASE WHEN typeof(`UpdatedInDB`)
      = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
      + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE
        WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 +
        0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
        INTEGER) END < CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) - 60000 OR 0
      < (SELECT count(*) FROM `outbox_multipart` m WHERE m.`ID` = `outbox`.`ID` AND
        (COALESCE(m.`UDH`, '') = '' OR substr(m.`UDH`, length(m.`UDH`) - 3, 2) = substr(m.`UDH`,
            length(m.`UDH`) - 1, 2))))
AND length(CAST(CAST(`outbox`.`ID` AS TEXT) AS BLOB)) < 80
[[AND `outbox`.`ID` >= :first_key]]
[[AND `outbox`.`ID` <= :last_key]]
[[AND COALESCE(`Priority`, 0) < :below]]
ORDER BY COALESCE(`Priority`, 0) DESC LIMIT 1;

-- next_priority_in_tail
SELECT COALESCE(`Priority`, 0)
FROM `outbox`
WHERE (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
      (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
        (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
            typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
            (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                    INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
            CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
              `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN typeof(`UpdatedInDB`) = 'text'
          THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5
                  AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
          CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5)
            * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
            `UpdatedInDB` END AS INTEGER) END <= 1700000000000 + 1000)))
AND CASE WHEN CASE WHEN `SendingDateTime` = datetime(`SendingDateTime`)
AND NOT (0 OR `CreatorID` = 'smsbridge') THEN `SendingDateTime` <= datetime(CAST((julianday('now') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime') ELSE
    COALESCE(CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN
        typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) *
        86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
        `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
      CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000
      * (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
      CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
          2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` *
        1000 ELSE `SendingDateTime` END AS INTEGER) END END, 0) <= CAST((julianday('now') -
        2440587.5) * 86400000 + 0.5 AS INTEGER) END
AND (COALESCE(CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
            2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN `SendingTimeOut` *
          1000 ELSE `SendingTimeOut` END AS INTEGER), 0) <= CAST((julianday('now') - 2440587.5) *
        86400000 + 0.5 AS INTEGER) OR datetime(`SendingTimeOut`) <= datetime(CAST((julianday('now')
            - 2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime')) THEN 1 ELSE
    0 END = 1
AND (COALESCE(`SendDays`, 127) >> :weekday) & 1 = 1
AND (time('now', 'localtime') BETWEEN `SendAfter` AND `SendBefore` OR (`SendAfter` > `SendBefore`
        AND (time('now', 'localtime') >= `SendAfter` OR time('now', 'localtime') <= `SendBefore`)))
AND (NOT (lower(COALESCE(CAST(`MultiPart` AS TEXT), '')) IN ('true', 't', 'yes', 'y', '1')) OR
      substr(`outbox`.`UDH`, length(`outbox`.`UDH`) - 3) = '0101' OR CASE WHEN typeof(`UpdatedInDB`)
      = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
      + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE
        WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 +
        0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
        INTEGER) END < CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) - 60000 OR 0
      < (SELECT count(*) FROM `outbox_multipart` m WHERE m.`ID` = `outbox`.`ID` AND
        (COALESCE(m.`UDH`, '') = '' OR substr(m.`UDH`, length(m.`UDH`) - 3, 2) = substr(m.`UDH`,
            length(m.`UDH`) - 1, 2))))
AND length(CAST(CAST(`outbox`.`ID` AS TEXT) AS BLOB)) < 80
[[AND `outbox`.`ID` >= :first_key]]
[[AND `outbox`.`ID` <= :last_key]]
[[AND COALESCE(`Priority`, 0) < :below]]
ORDER BY COALESCE(`Priority`, 0) DESC LIMIT 1;

-- next_due_priority
SELECT COALESCE(`Priority`, 0)
FROM `outbox`
WHERE (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
      (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
        (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
            typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
            (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                    INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
            CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
              `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN typeof(`UpdatedInDB`) = 'text'
          THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5
                  AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
          CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5)
            * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
            `UpdatedInDB` END AS INTEGER) END <= 1700000000000 + 1000)))
AND CASE WHEN CASE WHEN `SendingDateTime` = datetime(`SendingDateTime`)
AND NOT (0 OR `CreatorID` = 'smsbridge') THEN `SendingDateTime` <= datetime(CAST((julianday('now') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime') ELSE
    COALESCE(CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN
        typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) *
        86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
        `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
      CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000
      * (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
      CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
          2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` *
        1000 ELSE `SendingDateTime` END AS INTEGER) END END, 0) <= CAST((julianday('now') -
        2440587.5) * 86400000 + 0.5 AS INTEGER) END
AND (COALESCE(CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
            2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN `SendingTimeOut` *
          1000 ELSE `SendingTimeOut` END AS INTEGER), 0) <= CAST((julianday('now') - 2440587.5) *
        86400000 + 0.5 AS INTEGER) OR datetime(`SendingTimeOut`) <= datetime(CAST((julianday('now')
            - 2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime')) THEN 1 ELSE
    0 END = 1
AND (COALESCE(`SendDays`, 127) >> :weekday) & 1 = 1
AND (time('now', 'localtime') BETWEEN `SendAfter` AND `SendBefore` OR (`SendAfter` > `SendBefore`
        AND (time('now', 'localtime') >= `SendAfter` OR time('now', 'localtime') <= `SendBefore`)))
AND (NOT (lower(COALESCE(CAST(`MultiPart` AS TEXT), '')) IN ('true', 't', 'yes', 'y', '1')) OR
      substr(`outbox`.`UDH`, length(`outbox`.`UDH`) - 3) = '0101' OR CASE WHEN typeof(`UpdatedInDB`)
      = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
      + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE
        WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 +
        0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
        INTEGER) END < CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) - 60000 OR 0
      < (SELECT count(*) FROM `outbox_multipart` m WHERE m.`ID` = `outbox`.`ID` AND
        (COALESCE(m.`UDH`, '') = '' OR substr(m.`UDH`, length(m.`UDH`) - 3, 2) = substr(m.`UDH`,
            length(m.`UDH`) - 1, 2))))
AND length(CAST(CAST(`outbox`.`ID` AS TEXT) AS BLOB)) < 80
[[AND `outbox`.`ID` >= :first_key]]
[[AND `outbox`.`ID` <= :last_key]]
[[AND COALESCE(`Priority`, 0) < :below]]
ORDER BY COALESCE(`Priority`, 0) DESC LIMIT 1;

-- newest
SELECT CAST(`outbox`.`ID` AS TEXT) row_key, COALESCE(`Priority`, 0) row_priority, CASE WHEN (NOT
      COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
      (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
        (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
            typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
            (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                    INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
            CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
              `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN typeof(`UpdatedInDB`) = 'text'
          THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5
                  AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
          CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5)
            * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
            `UpdatedInDB` END AS INTEGER) END <= 1700000000000 + 1000)))
AND CASE WHEN CASE WHEN `SendingDateTime` = datetime(`SendingDateTime`)
AND NOT (0 OR `CreatorID` = 'smsbridge') THEN `SendingDateTime` <= datetime(CAST((julianday('now') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime') ELSE
    COALESCE(CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN
        typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) *
        86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
        `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
      CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000
      * (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
      CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
          2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` *
        1000 ELSE `SendingDateTime` END AS INTEGER) END END, 0) <= CAST((julianday('now') -
        2440587.5) * 86400000 + 0.5 AS INTEGER) END
AND (COALESCE(CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
            2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN `SendingTimeOut` *
          1000 ELSE `SendingTimeOut` END AS INTEGER), 0) <= CAST((julianday('now') - 2440587.5) *
        86400000 + 0.5 AS INTEGER) OR datetime(`SendingTimeOut`) <= datetime(CAST((julianday('now')
            - 2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime')) THEN 1 ELSE
    0 END = 1
AND (COALESCE(`SendDays`, 127) >> :weekday) & 1 = 1
AND (time('now', 'localtime') BETWEEN `SendAfter` AND `SendBefore` OR (`SendAfter` > `SendBefore`
        AND (time('now', 'localtime') >= `SendAfter` OR time('now', 'localtime') <= `SendBefore`)))
AND (NOT (lower(COALESCE(CAST(`MultiPart` AS TEXT), '')) IN ('true', 't', 'yes', 'y', '1')) OR
      substr(`outbox`.`UDH`, length(`outbox`.`UDH`) - 3) = '0101' OR CASE WHEN typeof(`UpdatedInDB`)
      = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
      + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE
        WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 +
        0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
        INTEGER) END < CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) - 60000 OR 0
      < (SELECT count(*) FROM `outbox_multipart` m WHERE m.`ID` = `outbox`.`ID` AND
        (COALESCE(m.`UDH`, '') = '' OR substr(m.`UDH`, length(m.`UDH`) - 3, 2) = substr(m.`UDH`,
            length(m.`UDH`) - 1, 2))))
AND length(CAST(CAST(`outbox`.`ID` AS TEXT) AS BLOB)) < 80 THEN 1 ELSE 0 END row_due
FROM `outbox`
WHERE length(CAST(CAST(`outbox`.`ID` AS TEXT) AS BLOB)) < 80
[[AND `outbox`.`ID` > :after_key]]
[[AND `outbox`.`ID` < :before_key]]
ORDER BY `outbox`.`ID` DESC LIMIT :limit;

-- glance
SELECT CAST(`outbox`.`ID` AS TEXT) row_key, COALESCE(`Priority`, 0) row_priority, CASE WHEN (NOT
      COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
      (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
        (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
            typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
            (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                    INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
            CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
              `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN typeof(`UpdatedInDB`) = 'text'
          THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5
                  AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
          CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5)
            * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
            `UpdatedInDB` END AS INTEGER) END <= 1700000000000 + 1000)))
AND CASE WHEN CASE WHEN `SendingDateTime` = datetime(`SendingDateTime`)
AND NOT (0 OR `CreatorID` = 'smsbridge') THEN `SendingDateTime` <= datetime(CAST((julianday('now') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime') ELSE
    COALESCE(CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN
        typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) *
        86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
        `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
      CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000
      * (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
      CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
          2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` *
        1000 ELSE `SendingDateTime` END AS INTEGER) END END, 0) <= CAST((julianday('now') -
        2440587.5) * 86400000 + 0.5 AS INTEGER) END
AND (COALESCE(CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
            2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN `SendingTimeOut` *
          1000 ELSE `SendingTimeOut` END AS INTEGER), 0) <= CAST((julianday('now') - 2440587.5) *
        86400000 + 0.5 AS INTEGER) OR datetime(`SendingTimeOut`) <= datetime(CAST((julianday('now')
            - 2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime')) THEN 1 ELSE
    0 END = 1
AND (COALESCE(`SendDays`, 127) >> :weekday) & 1 = 1
AND (time('now', 'localtime') BETWEEN `SendAfter` AND `SendBefore` OR (`SendAfter` > `SendBefore`
        AND (time('now', 'localtime') >= `SendAfter` OR time('now', 'localtime') <= `SendBefore`)))
AND (NOT (lower(COALESCE(CAST(`MultiPart` AS TEXT), '')) IN ('true', 't', 'yes', 'y', '1')) OR
      substr(`outbox`.`UDH`, length(`outbox`.`UDH`) - 3) = '0101' OR CASE WHEN typeof(`UpdatedInDB`)
      = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
      + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE
        WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 +
        0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
        INTEGER) END < CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) - 60000 OR 0
      < (SELECT count(*) FROM `outbox_multipart` m WHERE m.`ID` = `outbox`.`ID` AND
        (COALESCE(m.`UDH`, '') = '' OR substr(m.`UDH`, length(m.`UDH`) - 3, 2) = substr(m.`UDH`,
            length(m.`UDH`) - 1, 2))))
AND length(CAST(CAST(`outbox`.`ID` AS TEXT) AS BLOB)) < 80 THEN 1 ELSE 0 END row_due
FROM `outbox`
WHERE length(CAST(CAST(`outbox`.`ID` AS TEXT) AS BLOB)) < 80
AND `outbox`.`ID` IN (:list);

-- unscheduled
SELECT CAST(`outbox`.`ID` AS TEXT) row_key, (SELECT c.token FROM smsbridge_claims c WHERE c.row_key
      = CAST(`outbox`.`ID` AS TEXT) AND c.outbox = 'outbox') row_token,
    substr(CAST(`DestinationNumber` AS TEXT), 1, 255) row_recipient, CASE `SenderID` WHEN
    'first phone' THEN 'm' ELSE `SenderID` END row_route, COALESCE(`Priority`, 0) row_priority, NULL
    row_schedule, (CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN
        typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) *
        86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
        `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
      CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000
      * (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
      CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
          2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` *
        1000 ELSE `SendingDateTime` END AS INTEGER) END END + 86400000 * (6 * CASE WHEN
        COALESCE(`SendDays`, 127) <> 127 THEN 1 ELSE 0 END + CASE WHEN (`SendAfter` <> '00:00:00' OR
          `SendBefore` <> '23:59:59') THEN 1 ELSE 0 END)) row_send, NULLIF(CASE WHEN 0 THEN
      CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) *
        86400000 + 0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE
        `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
      CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
      (datetime((CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
            3600000) / 1000, 'unixepoch', 'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN
        typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 +
        0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS
        INTEGER) END END, 0) row_created, (SELECT c.requeued_ms FROM smsbridge_claims c WHERE
      c.row_key = CAST(`outbox`.`ID` AS TEXT) AND c.outbox = 'outbox') row_requeued,
    NULLIF(CAST(NULL AS INTEGER), 0) row_expires, CAST((julianday('now') - 2440587.5) * 86400000 +
      0.5 AS INTEGER) row_now, 0 row_bad_time, (SELECT l.campaign FROM smsbridge_labels l WHERE
      l.row_key = CAST(`outbox`.`ID` AS TEXT) AND l.outbox = 'outbox' AND l.recipient =
      CAST(`DestinationNumber` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CASE WHEN 0 THEN
        CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5)
          * 86400000 + 0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE
          `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
        CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
        (datetime((CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
              + 3600000) / 1000, 'unixepoch', 'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN
          typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 +
          0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END
          AS INTEGER) END END, 0)) row_campaign, (SELECT l.created_by FROM smsbridge_labels l WHERE
      l.row_key = CAST(`outbox`.`ID` AS TEXT) AND l.outbox = 'outbox' AND l.recipient =
      CAST(`DestinationNumber` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CASE WHEN 0 THEN
        CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5)
          * 86400000 + 0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE
          `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
        CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
        (datetime((CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
              + 3600000) / 1000, 'unixepoch', 'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN
          typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 +
          0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END
          AS INTEGER) END END, 0)) row_created_by
FROM `outbox`
WHERE (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
      (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
        (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
            typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
            (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                    INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
            CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
              `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN typeof(`UpdatedInDB`) = 'text'
          THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5
                  AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
          CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5)
            * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
            `UpdatedInDB` END AS INTEGER) END <= 1700000000000 + 1000)))
AND CASE WHEN CASE WHEN `SendingDateTime` = datetime(`SendingDateTime`)
AND NOT (0 OR `CreatorID` = 'smsbridge') THEN `SendingDateTime` <= datetime(CAST((julianday('now') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime') ELSE
    COALESCE(CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN
        typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) *
        86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
        `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
      CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000
      * (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
      CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
          2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` *
        1000 ELSE `SendingDateTime` END AS INTEGER) END END, 0) <= CAST((julianday('now') -
        2440587.5) * 86400000 + 0.5 AS INTEGER) END
AND (COALESCE(CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
            2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN `SendingTimeOut` *
          1000 ELSE `SendingTimeOut` END AS INTEGER), 0) <= CAST((julianday('now') - 2440587.5) *
        86400000 + 0.5 AS INTEGER) OR datetime(`SendingTimeOut`) <= datetime(CAST((julianday('now')
            - 2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime')) THEN 1 ELSE
    0 END = 1
AND (COALESCE(`SendDays`, 127) >> :weekday) & 1 = 1
AND (time('now', 'localtime') BETWEEN `SendAfter` AND `SendBefore` OR (`SendAfter` > `SendBefore`
        AND (time('now', 'localtime') >= `SendAfter` OR time('now', 'localtime') <= `SendBefore`)))
AND (NOT (lower(COALESCE(CAST(`MultiPart` AS TEXT), '')) IN ('true', 't', 'yes', 'y', '1')) OR
      substr(`outbox`.`UDH`, length(`outbox`.`UDH`) - 3) = '0101' OR CASE WHEN typeof(`UpdatedInDB`)
      = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
      + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE
        WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 +
        0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
        INTEGER) END < CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) - 60000 OR 0
      < (SELECT count(*) FROM `outbox_multipart` m WHERE m.`ID` = `outbox`.`ID` AND
        (COALESCE(m.`UDH`, '') = '' OR substr(m.`UDH`, length(m.`UDH`) - 3, 2) = substr(m.`UDH`,
            length(m.`UDH`) - 1, 2))))
AND length(CAST(CAST(`outbox`.`ID` AS TEXT) AS BLOB)) < 80
[[AND `outbox`.`ID` >= :first_key]]
[[AND `outbox`.`ID` <= :last_key]]
[[AND COALESCE(`Priority`, 0) = :exact_priority]]
[[AND COALESCE(`Priority`, 0) >= :least_priority]]
[[AND COALESCE(`Priority`, 0) <= :greatest_priority]]
[[AND `outbox`.`ID` > :after_key]]
[[AND `outbox`.`ID` <= :until_key]]
ORDER BY `outbox`.`ID` LIMIT :limit;

-- lock_claimable
SELECT CAST(`outbox`.`ID` AS TEXT)
FROM `outbox`
WHERE `outbox`.`ID` IN (:list)
AND (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
      (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
        (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
            typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
            (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                    INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
            CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
              `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN typeof(`UpdatedInDB`) = 'text'
          THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5
                  AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
          CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5)
            * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
            `UpdatedInDB` END AS INTEGER) END <= 1700000000000 + 1000)))
AND CASE WHEN CASE WHEN `SendingDateTime` = datetime(`SendingDateTime`)
AND NOT (0 OR `CreatorID` = 'smsbridge') THEN `SendingDateTime` <= datetime(CAST((julianday('now') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime') ELSE
    COALESCE(CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN
        typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) *
        86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
        `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
      CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000
      * (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
      CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
          2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` *
        1000 ELSE `SendingDateTime` END AS INTEGER) END END, 0) <= CAST((julianday('now') -
        2440587.5) * 86400000 + 0.5 AS INTEGER) END
AND (COALESCE(CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
            2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN `SendingTimeOut` *
          1000 ELSE `SendingTimeOut` END AS INTEGER), 0) <= CAST((julianday('now') - 2440587.5) *
        86400000 + 0.5 AS INTEGER) OR datetime(`SendingTimeOut`) <= datetime(CAST((julianday('now')
            - 2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime')) THEN 1 ELSE
    0 END = 1
AND (COALESCE(`SendDays`, 127) >> :weekday) & 1 = 1
AND (time('now', 'localtime') BETWEEN `SendAfter` AND `SendBefore` OR (`SendAfter` > `SendBefore`
        AND (time('now', 'localtime') >= `SendAfter` OR time('now', 'localtime') <= `SendBefore`)))
AND (NOT (lower(COALESCE(CAST(`MultiPart` AS TEXT), '')) IN ('true', 't', 'yes', 'y', '1')) OR
      substr(`outbox`.`UDH`, length(`outbox`.`UDH`) - 3) = '0101' OR CASE WHEN typeof(`UpdatedInDB`)
      = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
      + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE
        WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 +
        0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
        INTEGER) END < CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) - 60000 OR 0
      < (SELECT count(*) FROM `outbox_multipart` m WHERE m.`ID` = `outbox`.`ID` AND
        (COALESCE(m.`UDH`, '') = '' OR substr(m.`UDH`, length(m.`UDH`) - 3, 2) = substr(m.`UDH`,
            length(m.`UDH`) - 1, 2))))
AND length(CAST(CAST(`outbox`.`ID` AS TEXT) AS BLOB)) < 80;

-- note_claim_again
UPDATE smsbridge_claims
SET requeued_ms = CASE WHEN status = 'queued' THEN requeued_ms ELSE CAST((julianday('now') -
        2440587.5) * 86400000 + 0.5 AS INTEGER) END, status = 'sending', node = :node, token =
    :token, claimed_ms = CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER),
    parts_before = (SELECT COALESCE(max(s.`SequencePosition`), 0) FROM `sentitems` s WHERE s.`ID` =
      CAST(row_key AS INTEGER)), modem = NULL, parts = NULL, attempts = NULL, sent_ms = NULL,
    delivered_ms = NULL, error_code = NULL, error_text = NULL
WHERE row_key IN (:list)
AND outbox = 'outbox';

-- note_new_claim
INSERT INTO smsbridge_claims (row_key, outbox, node, token, status, claimed_ms, parts_before)
SELECT CAST(`outbox`.`ID` AS TEXT), 'outbox', :node, :token, 'sending', CAST((julianday('now') -
        2440587.5) * 86400000 + 0.5 AS INTEGER), (SELECT COALESCE(max(s.`SequencePosition`), 0) FROM
      `sentitems` s WHERE s.`ID` = `outbox`.`ID`)
FROM `outbox`
WHERE `outbox`.`ID` IN (:list)
AND (SELECT 1 FROM smsbridge_claims c WHERE c.row_key = CAST(`outbox`.`ID` AS TEXT) AND c.outbox =
      'outbox') IS NULL;

-- claim
UPDATE `outbox`
SET `SendingTimeOut` = '2037-12-31 00:00:00'
WHERE `outbox`.`ID` IN (:list)
AND (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
      (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
        (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
            typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
            (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                    INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
            CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
              `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN typeof(`UpdatedInDB`) = 'text'
          THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5
                  AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
          CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5)
            * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
            `UpdatedInDB` END AS INTEGER) END <= 1700000000000 + 1000)))
AND (SELECT CASE WHEN c.token = :token AND c.status = 'sending' THEN 1 ELSE 0 END FROM
      smsbridge_claims c WHERE c.row_key = CAST(`outbox`.`ID` AS TEXT) AND c.outbox = 'outbox') = 1;

-- fetch
SELECT CAST(`outbox`.`ID` AS TEXT) row_key, (SELECT c.token FROM smsbridge_claims c WHERE c.row_key
      = CAST(`outbox`.`ID` AS TEXT) AND c.outbox = 'outbox') row_token,
    substr(CAST(`DestinationNumber` AS TEXT), 1, 255) row_recipient, CASE `SenderID` WHEN
    'first phone' THEN 'm' ELSE `SenderID` END row_route, COALESCE(`Priority`, 0) row_priority, NULL
    row_schedule, (CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN
        typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) *
        86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
        `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
      CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000
      * (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
      CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
          2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` *
        1000 ELSE `SendingDateTime` END AS INTEGER) END END + 86400000 * (6 * CASE WHEN
        COALESCE(`SendDays`, 127) <> 127 THEN 1 ELSE 0 END + CASE WHEN (`SendAfter` <> '00:00:00' OR
          `SendBefore` <> '23:59:59') THEN 1 ELSE 0 END)) row_send, NULLIF(CASE WHEN 0 THEN
      CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) *
        86400000 + 0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE
        `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
      CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
      (datetime((CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
            3600000) / 1000, 'unixepoch', 'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN
        typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 +
        0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS
        INTEGER) END END, 0) row_created, (SELECT c.requeued_ms FROM smsbridge_claims c WHERE
      c.row_key = CAST(`outbox`.`ID` AS TEXT) AND c.outbox = 'outbox') row_requeued,
    NULLIF(CAST(NULL AS INTEGER), 0) row_expires, CAST((julianday('now') - 2440587.5) * 86400000 +
      0.5 AS INTEGER) row_now, 0 row_bad_time, (SELECT l.campaign FROM smsbridge_labels l WHERE
      l.row_key = CAST(`outbox`.`ID` AS TEXT) AND l.outbox = 'outbox' AND l.recipient =
      CAST(`DestinationNumber` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CASE WHEN 0 THEN
        CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5)
          * 86400000 + 0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE
          `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
        CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
        (datetime((CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
              + 3600000) / 1000, 'unixepoch', 'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN
          typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 +
          0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END
          AS INTEGER) END END, 0)) row_campaign, (SELECT l.created_by FROM smsbridge_labels l WHERE
      l.row_key = CAST(`outbox`.`ID` AS TEXT) AND l.outbox = 'outbox' AND l.recipient =
      CAST(`DestinationNumber` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CASE WHEN 0 THEN
        CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5)
          * 86400000 + 0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE
          `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
        CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
        (datetime((CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
              + 3600000) / 1000, 'unixepoch', 'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN
          typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 +
          0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END
          AS INTEGER) END END, 0)) row_created_by, CASE WHEN `DeliveryReport` = 'yes' THEN 1 ELSE 0
    END, CASE WHEN (lower(COALESCE(CAST(`MultiPart` AS TEXT), '')) IN ('true', 't', 'yes', 'y',
        '1')) THEN 1 ELSE 0 END, `RelativeValidity`, CASE WHEN substr(`CreatorID`, 1, 9) =
    'smsbridge' THEN 1 ELSE 0 END, CASE WHEN CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN
    CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
        2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` *
      1000 ELSE `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text'
    THEN CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
    3600000 * (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
            INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
    CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
        2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` *
      1000 ELSE `SendingDateTime` END AS INTEGER) END END IS NULL THEN 1 ELSE 0 END, CASE WHEN
    (COALESCE(`SendDays`, 127) >> :weekday) & 1 = 1
AND (time('now', 'localtime') BETWEEN `SendAfter` AND `SendBefore` OR (`SendAfter` > `SendBefore`
        AND (time('now', 'localtime') >= `SendAfter` OR time('now', 'localtime') <= `SendBefore`)))
    THEN 1 ELSE 0 END, CAST(time('now', 'localtime') AS TEXT), CASE WHEN (`SendAfter` <> '00:00:00'
      OR `SendBefore` <> '23:59:59') THEN CAST(`SendBefore` AS TEXT) END, COALESCE(`SendDays`, 127),
    more.`SequencePosition`, CASE WHEN `outbox`.`Text` IS NULL THEN '' WHEN
    length(CAST(`outbox`.`Text` AS BLOB)) / 2 <= :body_limit THEN `outbox`.`Text` END, CASE WHEN
    `outbox`.`TextDecoded` IS NULL THEN '' WHEN length(CAST(`outbox`.`TextDecoded` AS BLOB)) <=
    :body_limit THEN `outbox`.`TextDecoded` END, substr(`outbox`.`UDH`, 1, 600), `outbox`.`Coding`,
    `outbox`.`Class`, CASE WHEN more.`Text` IS NULL THEN '' WHEN length(CAST(more.`Text` AS BLOB)) /
    2 <= :body_limit THEN more.`Text` END, CASE WHEN more.`TextDecoded` IS NULL THEN '' WHEN
    length(CAST(more.`TextDecoded` AS BLOB)) <= :body_limit THEN more.`TextDecoded` END,
    substr(more.`UDH`, 1, 600), more.`Coding`, more.`Class`
FROM `outbox`
LEFT JOIN `outbox_multipart` more ON more.`ID` = `outbox`.`ID`
AND (lower(COALESCE(CAST(`MultiPart` AS TEXT), '')) IN ('true', 't', 'yes', 'y', '1'))
AND more.`SequencePosition` > 1
WHERE `outbox`.`ID` IN (:list)
AND COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00'
AND (SELECT CASE WHEN c.node = :node AND (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE
      0 END FROM smsbridge_claims c WHERE c.row_key = CAST(`outbox`.`ID` AS TEXT) AND c.outbox =
      'outbox') = 1
ORDER BY `outbox`.`ID`, more.`SequencePosition`;

-- held
SELECT row_key, token, status
FROM smsbridge_claims
WHERE status IN ('sending', 'unknown')
AND node = :node
AND outbox = 'outbox'
AND (status = 'sending' OR error_code = 'node_lost');

-- has_upkeep
SELECT CASE WHEN EXISTS (SELECT row_key, token, status FROM smsbridge_claims WHERE status IN
      ('sending', 'unknown') AND node = :node AND outbox = 'outbox' AND (status = 'sending' OR
        error_code = 'node_lost')) OR EXISTS (SELECT 1 FROM smsbridge_blocklist WHERE unkeyed = 1)
    THEN 1 ELSE 0 END has_rows, CASE WHEN EXISTS (SELECT 1 FROM smsbridge_campaigns WHERE outbox =
      'outbox') THEN 1 ELSE 0 END has_campaigns
FROM smsbridge_schema
WHERE version = 1;

-- lock_for_result
SELECT c.row_key, c.token, CASE (SELECT CASE WHEN NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >=
      '2037-12-01 00:00:00' THEN 1 ELSE 0 END FROM `outbox` WHERE `outbox`.`ID` = CAST(c.row_key AS
        INTEGER)) WHEN 1 THEN 'queued' WHEN 0 THEN c.status ELSE COALESCE(NULLIF(c.status,
        'sending'), 'cancelled') END
FROM smsbridge_claims c
WHERE c.row_key IN (:list)
AND c.outbox = 'outbox'
AND ((SELECT 1 FROM `outbox` WHERE `outbox`.`ID` = CAST(c.row_key AS INTEGER)) IS NULL OR EXISTS
      (SELECT 1 FROM `outbox` WHERE `outbox`.`ID` = CAST(c.row_key AS INTEGER)));

-- read_for_result
SELECT c.row_key, c.token, CASE (SELECT CASE WHEN NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >=
      '2037-12-01 00:00:00' THEN 1 ELSE 0 END FROM `outbox` WHERE `outbox`.`ID` = CAST(c.row_key AS
        INTEGER)) WHEN 1 THEN 'queued' WHEN 0 THEN c.status ELSE COALESCE(NULLIF(c.status,
        'sending'), 'cancelled') END
FROM smsbridge_claims c
WHERE c.row_key IN (:list)
AND c.outbox = 'outbox';

-- write_result_to_claim
UPDATE smsbridge_claims
SET status = :status, modem = COALESCE(:modem, modem), parts = COALESCE(CAST(:parts AS INTEGER),
      parts), attempts = COALESCE(CAST(:attempts AS INTEGER), attempts), sent_ms = COALESCE(sent_ms,
      CAST(:sent_at AS INTEGER)), delivered_ms = :delivered_at, error_code = :error_code, error_text
    = :error_text
WHERE row_key = :key
AND outbox = 'outbox';

-- give_back_row
UPDATE `outbox`
SET `SendingTimeOut` = '2000-01-01 00:00:00', `Status` = 'Reserved'
WHERE `outbox`.`ID` IN (:list)
AND COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00';

-- give_back_claim
UPDATE smsbridge_claims
SET status = 'queued', error_code = NULL, error_text = NULL
WHERE row_key IN (:list)
AND outbox = 'outbox';

-- queue
INSERT INTO `outbox` (`DestinationNumber`, `TextDecoded`, `SenderID`, `Priority`, `Class`,
      `DeliveryReport`, `Coding`, `CreatorID`, `SendingDateTime`)
VALUES (:recipient, :body, :route, :priority, :flash - 1, CASE WHEN :want_report = 1 THEN 'yes' ELSE
      'default' END, 'Unicode_No_Compression', 'smsbridge VERSION', datetime(COALESCE(CAST(:send_at
            AS INTEGER) + 999, CAST(CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
            AS INTEGER)) / 1000, 'unixepoch', 'localtime'));

-- queue_returning
INSERT INTO `outbox` (`DestinationNumber`, `TextDecoded`, `SenderID`, `Priority`, `Class`,
      `DeliveryReport`, `Coding`, `CreatorID`, `SendingDateTime`)
VALUES (:recipient, :body, :route, :priority, :flash - 1, CASE WHEN :want_report = 1 THEN 'yes' ELSE
      'default' END, 'Unicode_No_Compression', 'smsbridge VERSION', datetime(COALESCE(CAST(:send_at
            AS INTEGER) + 999, CAST(CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
            AS INTEGER)) / 1000, 'unixepoch', 'localtime'))
RETURNING `ID`;

-- add_label
INSERT INTO smsbridge_labels (row_key, outbox, recipient, campaign, created_by, created_ms)
SELECT CAST(`outbox`.`ID` AS TEXT), 'outbox', CAST(`DestinationNumber` AS TEXT), :campaign,
    :created_by, CASE WHEN CASE WHEN 0 THEN CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
      (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` < 100000000000
      THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN
    typeof(`InsertIntoDB`) = 'text' THEN CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) *
      86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`InsertIntoDB`, 'utc') -
              2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') =
      `InsertIntoDB`) ELSE CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
      (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` < 100000000000
      THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) END END >
    CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) THEN CASE WHEN 0 THEN CAST(CASE
      WHEN typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 +
      0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS
      INTEGER) ELSE CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN CAST((julianday(`InsertIntoDB`,
          'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
    (datetime((CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000) / 1000, 'unixepoch', 'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN
      typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5
      WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS
      INTEGER) END END ELSE CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) END
FROM `outbox`
WHERE `outbox`.`ID` IN (:list);

-- mark_replaced
UPDATE smsbridge_labels
SET replaced = 1
WHERE row_key IN (:list)
AND outbox = 'outbox';

-- campaign_next_name
SELECT campaign, place
FROM (SELECT campaign, created_ms place FROM smsbridge_labels WHERE campaign IS NOT NULL AND outbox
      = 'outbox') n
WHERE 1 = 1
[[AND campaign >= :prefix]]
[[AND campaign > :after]]
ORDER BY campaign LIMIT 1;

-- campaign_counts
SELECT status, count(*), min(place)
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN
        typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) *
        86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
        `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
      CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000
      * (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
      CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
          2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` *
        1000 ELSE `SendingDateTime` END AS INTEGER) END END send_ms, NULLIF(CAST(NULL AS INTEGER),
        0) expires_ms, c.sent_ms, l.replaced, CASE WHEN `outbox`.`ID` IS NOT NULL THEN CASE WHEN
      (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
        (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
          (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
              typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
              (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                      INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
              CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                  2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
                `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
              typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5)
                * 86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                          'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                  'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN
                typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) *
                86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
                `UpdatedInDB` END AS INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END <= 1700000000000 + 1000))) THEN 'queued' ELSE COALESCE(c.status,
        'unknown') END WHEN c.status NOT IN ('queued', 'sending') THEN c.status ELSE 'cancelled' END
      status FROM smsbridge_labels l LEFT JOIN `outbox` ON `outbox`.`ID` = CAST(l.row_key AS
        INTEGER) AND l.recipient = CAST(`DestinationNumber` AS TEXT) AND l.created_ms + 60000 >=
      COALESCE(CASE WHEN 0 THEN CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
          (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` <
          100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN
        typeof(`InsertIntoDB`) = 'text' THEN CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) *
          86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`InsertIntoDB`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000, 'unixepoch',
            'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
          (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` <
          100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) END END, 0)
      LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms
      + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'outbox') r
GROUP BY status;

-- campaign_replaced
SELECT status, count(*)
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN
        typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) *
        86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
        `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
      CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000
      * (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
      CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
          2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` *
        1000 ELSE `SendingDateTime` END AS INTEGER) END END send_ms, NULLIF(CAST(NULL AS INTEGER),
        0) expires_ms, c.sent_ms, l.replaced, CASE WHEN `outbox`.`ID` IS NOT NULL THEN CASE WHEN
      (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
        (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
          (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
              typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
              (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                      INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
              CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                  2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
                `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
              typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5)
                * 86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                          'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                  'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN
                typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) *
                86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
                `UpdatedInDB` END AS INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END <= 1700000000000 + 1000))) THEN 'queued' ELSE COALESCE(c.status,
        'unknown') END WHEN c.status NOT IN ('queued', 'sending') THEN c.status ELSE 'cancelled' END
      status FROM smsbridge_labels l LEFT JOIN `outbox` ON `outbox`.`ID` = CAST(l.row_key AS
        INTEGER) AND l.recipient = CAST(`DestinationNumber` AS TEXT) AND l.created_ms + 60000 >=
      COALESCE(CASE WHEN 0 THEN CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
          (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` <
          100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN
        typeof(`InsertIntoDB`) = 'text' THEN CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) *
          86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`InsertIntoDB`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000, 'unixepoch',
            'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
          (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` <
          100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) END END, 0)
      LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms
      + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'outbox') r
WHERE status IN ('failed', 'expired', 'undelivered', 'cancelled')
AND replaced = 1
GROUP BY status;

-- campaign_failures
SELECT status, error_code, count(*) how_many, max(error_text) example
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN
        typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) *
        86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
        `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
      CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000
      * (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
      CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
          2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` *
        1000 ELSE `SendingDateTime` END AS INTEGER) END END send_ms, NULLIF(CAST(NULL AS INTEGER),
        0) expires_ms, c.sent_ms, l.replaced, CASE WHEN `outbox`.`ID` IS NOT NULL THEN CASE WHEN
      (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
        (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
          (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
              typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
              (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                      INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
              CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                  2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
                `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
              typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5)
                * 86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                          'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                  'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN
                typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) *
                86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
                `UpdatedInDB` END AS INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END <= 1700000000000 + 1000))) THEN 'queued' ELSE COALESCE(c.status,
        'unknown') END WHEN c.status NOT IN ('queued', 'sending') THEN c.status ELSE 'cancelled' END
      status FROM smsbridge_labels l LEFT JOIN `outbox` ON `outbox`.`ID` = CAST(l.row_key AS
        INTEGER) AND l.recipient = CAST(`DestinationNumber` AS TEXT) AND l.created_ms + 60000 >=
      COALESCE(CASE WHEN 0 THEN CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
          (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` <
          100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN
        typeof(`InsertIntoDB`) = 'text' THEN CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) *
          86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`InsertIntoDB`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000, 'unixepoch',
            'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
          (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` <
          100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) END END, 0)
      LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms
      + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'outbox') r
WHERE status IN ('failed', 'expired', 'undelivered', 'unknown')
AND (status = 'unknown' OR COALESCE(replaced, 0) <> 1)
GROUP BY status, error_code
ORDER BY count(*) DESC LIMIT 50;

-- campaign_latest
SELECT row_key, parts, send_ms, expires_ms, sent_ms
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN
        typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) *
        86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
        `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
      CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000
      * (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
      CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
          2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` *
        1000 ELSE `SendingDateTime` END AS INTEGER) END END send_ms, NULLIF(CAST(NULL AS INTEGER),
        0) expires_ms, c.sent_ms, l.replaced, CASE WHEN `outbox`.`ID` IS NOT NULL THEN CASE WHEN
      (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
        (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
          (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
              typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
              (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                      INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
              CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                  2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
                `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
              typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5)
                * 86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                          'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                  'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN
                typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) *
                86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
                `UpdatedInDB` END AS INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END <= 1700000000000 + 1000))) THEN 'queued' ELSE COALESCE(c.status,
        'unknown') END WHEN c.status NOT IN ('queued', 'sending') THEN c.status ELSE 'cancelled' END
      status FROM smsbridge_labels l LEFT JOIN `outbox` ON `outbox`.`ID` = CAST(l.row_key AS
        INTEGER) AND l.recipient = CAST(`DestinationNumber` AS TEXT) AND l.created_ms + 60000 >=
      COALESCE(CASE WHEN 0 THEN CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
          (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` <
          100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN
        typeof(`InsertIntoDB`) = 'text' THEN CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) *
          86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`InsertIntoDB`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000, 'unixepoch',
            'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
          (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` <
          100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) END END, 0)
      LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms
      + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'outbox') r
WHERE status = :status
[[AND place = CAST(:place AS INTEGER)]]
ORDER BY place DESC LIMIT :limit;

-- campaign_queued_keys
SELECT row_key
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN
        typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) *
        86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
        `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
      CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000
      * (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
      CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
          2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` *
        1000 ELSE `SendingDateTime` END AS INTEGER) END END send_ms, NULLIF(CAST(NULL AS INTEGER),
        0) expires_ms, c.sent_ms, l.replaced, CASE WHEN `outbox`.`ID` IS NOT NULL THEN CASE WHEN
      (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
        (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
          (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
              typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
              (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                      INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
              CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                  2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
                `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
              typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5)
                * 86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                          'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                  'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN
                typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) *
                86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
                `UpdatedInDB` END AS INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END <= 1700000000000 + 1000))) THEN 'queued' ELSE COALESCE(c.status,
        'unknown') END WHEN c.status NOT IN ('queued', 'sending') THEN c.status ELSE 'cancelled' END
      status FROM smsbridge_labels l LEFT JOIN `outbox` ON `outbox`.`ID` = CAST(l.row_key AS
        INTEGER) AND l.recipient = CAST(`DestinationNumber` AS TEXT) AND l.created_ms + 60000 >=
      COALESCE(CASE WHEN 0 THEN CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
          (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` <
          100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN
        typeof(`InsertIntoDB`) = 'text' THEN CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) *
          86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`InsertIntoDB`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000, 'unixepoch',
            'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
          (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` <
          100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) END END, 0)
      LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms
      + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'outbox') r
WHERE status = 'queued' LIMIT :limit;

-- campaign_recipients
SELECT recipient, status, row_key
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN
        typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) *
        86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
        `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
      CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000
      * (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
      CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
          2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` *
        1000 ELSE `SendingDateTime` END AS INTEGER) END END send_ms, NULLIF(CAST(NULL AS INTEGER),
        0) expires_ms, c.sent_ms, l.replaced, CASE WHEN `outbox`.`ID` IS NOT NULL THEN CASE WHEN
      (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
        (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
          (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
              typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
              (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                      INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
              CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                  2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
                `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
              typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5)
                * 86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                          'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                  'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN
                typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) *
                86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
                `UpdatedInDB` END AS INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END <= 1700000000000 + 1000))) THEN 'queued' ELSE COALESCE(c.status,
        'unknown') END WHEN c.status NOT IN ('queued', 'sending') THEN c.status ELSE 'cancelled' END
      status FROM smsbridge_labels l LEFT JOIN `outbox` ON `outbox`.`ID` = CAST(l.row_key AS
        INTEGER) AND l.recipient = CAST(`DestinationNumber` AS TEXT) AND l.created_ms + 60000 >=
      COALESCE(CASE WHEN 0 THEN CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
          (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` <
          100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN
        typeof(`InsertIntoDB`) = 'text' THEN CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) *
          86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`InsertIntoDB`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000, 'unixepoch',
            'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
          (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` <
          100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) END END, 0)
      LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms
      + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'outbox') r;

-- campaign_of_held
SELECT l.row_key, l.campaign
FROM smsbridge_claims c JOIN smsbridge_labels l ON l.row_key = c.row_key
AND l.outbox = c.outbox
WHERE c.status = 'sending'
AND c.node = :node
AND c.outbox = 'outbox';

-- campaign_first_key
SELECT row_key
FROM smsbridge_labels
WHERE campaign = :name
AND outbox = 'outbox'
ORDER BY length(CAST(row_key AS BLOB)) ASC, row_key ASC LIMIT 1;

-- campaign_last_key
SELECT row_key
FROM smsbridge_labels
WHERE campaign = :name
AND outbox = 'outbox'
ORDER BY length(CAST(row_key AS BLOB)) DESC, row_key DESC LIMIT 1;

-- campaign_live_keys
SELECT CAST(`outbox`.`ID` AS TEXT)
FROM `outbox`
WHERE `outbox`.`ID` IN (:list)
AND ((NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
        (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
          (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
              typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
              (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                      INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
              CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                  2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
                `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
              typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5)
                * 86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                          'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                  'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN
                typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) *
                86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
                `UpdatedInDB` END AS INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END <= 1700000000000 + 1000))) OR (COALESCE(`SendingTimeOut`, `UpdatedInDB`)
        >= '2037-12-01 00:00:00' AND (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status =
                'unknown') THEN 1 ELSE 0 END FROM smsbridge_claims c WHERE c.row_key =
              CAST(`outbox`.`ID` AS TEXT) AND c.outbox = 'outbox'), 0) = 1)));

-- state
SELECT status, modem, parts, error_code, error_text
FROM smsbridge_claims
WHERE row_key = :key
AND outbox = 'outbox'
AND NOT EXISTS (SELECT 1 FROM `outbox` WHERE `outbox`.`ID` = :key AND (NOT
        COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
        (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
          (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
              typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
              (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                      INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
              CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                  2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
                `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
              typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5)
                * 86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                          'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                  'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN
                typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) *
                86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
                `UpdatedInDB` END AS INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END <= 1700000000000 + 1000))))
UNION ALL
SELECT 'queued', NULL, NULL, NULL, NULL
FROM `outbox`
WHERE `outbox`.`ID` = :key
AND (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
      (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
        (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
            typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
            (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                    INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
            CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
              `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN typeof(`UpdatedInDB`) = 'text'
          THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5
                  AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
          CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5)
            * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
            `UpdatedInDB` END AS INTEGER) END <= 1700000000000 + 1000)));

-- count_unknown
SELECT count(*)
FROM smsbridge_claims
WHERE outbox = 'outbox'
AND status = 'unknown';

-- view_key
`outbox`.`ID`;

-- view_from
`outbox`
WHERE 1 = 1;

-- view_select
SELECT `outbox`.`ID` id, CAST(`DestinationNumber` AS TEXT) recipient, CAST(`TextDecoded` AS TEXT)
    body, CASE WHEN (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
      (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
        (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
            typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
            (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                    INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
            CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
              `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN typeof(`UpdatedInDB`) = 'text'
          THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5
                  AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
          CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5)
            * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
            `UpdatedInDB` END AS INTEGER) END <= 1700000000000 + 1000))) THEN 'queued' ELSE
    COALESCE(c.status, 'unknown') END status, COALESCE(`Priority`, 0) priority, CASE `SenderID` WHEN
    'first phone' THEN 'm' ELSE `SenderID` END route, CASE WHEN `DeliveryReport` = 'yes' THEN 1 ELSE
    0 END want_report, CASE WHEN `Class` = 0 THEN 1 ELSE 0 END flash, (SELECT max(r.client_ref) FROM
      smsbridge_refs r WHERE r.row_key = CAST(`outbox`.`ID` AS TEXT) AND r.outbox = 'outbox' AND
      r.created_ms + 60000 >= COALESCE(CASE WHEN 0 THEN CAST(CASE WHEN typeof(`InsertIntoDB`) =
          'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` <
          100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN
        typeof(`InsertIntoDB`) = 'text' THEN CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) *
          86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`InsertIntoDB`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000, 'unixepoch',
            'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
          (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` <
          100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) END END, 0))
    client_ref, CASE WHEN 0 THEN CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
      (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` < 100000000000
      THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN
    typeof(`InsertIntoDB`) = 'text' THEN CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) *
      86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`InsertIntoDB`, 'utc') -
              2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') =
      `InsertIntoDB`) ELSE CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
      (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` < 100000000000
      THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS INTEGER) END END created_ms, CASE WHEN
    (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
      (julianday(`SendingDateTime`) - 2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` <
      100000000000 THEN `SendingDateTime` * 1000 ELSE `SendingDateTime` END AS INTEGER) ELSE CASE
    WHEN typeof(`SendingDateTime`) = 'text' THEN CAST((julianday(`SendingDateTime`, 'utc') -
        2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
    (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE CAST(CASE WHEN
      typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) * 86400000
      + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
      `SendingDateTime` END AS INTEGER) END END send_ms, CAST(NULL AS INTEGER) expires_ms,
    COALESCE(c.sent_ms, NULL) sent_ms, c.delivered_ms, COALESCE(c.modem, NULL) modem, c.parts,
    c.attempts, c.node, c.error_code, c.error_text, (SELECT l.campaign FROM smsbridge_labels l WHERE
      l.row_key = CAST(`outbox`.`ID` AS TEXT) AND l.outbox = 'outbox' AND l.recipient =
      CAST(`DestinationNumber` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CASE WHEN 0 THEN
        CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5)
          * 86400000 + 0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE
          `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
        CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
        (datetime((CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
              + 3600000) / 1000, 'unixepoch', 'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN
          typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 +
          0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END
          AS INTEGER) END END, 0)) campaign, (SELECT l.created_by FROM smsbridge_labels l WHERE
      l.row_key = CAST(`outbox`.`ID` AS TEXT) AND l.outbox = 'outbox' AND l.recipient =
      CAST(`DestinationNumber` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CASE WHEN 0 THEN
        CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5)
          * 86400000 + 0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE
          `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
        CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
        (datetime((CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
              + 3600000) / 1000, 'unixepoch', 'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN
          typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 +
          0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END
          AS INTEGER) END END, 0)) created_by, COALESCE((SELECT l.replaced FROM smsbridge_labels l
        WHERE l.row_key = CAST(`outbox`.`ID` AS TEXT) AND l.outbox = 'outbox' AND l.recipient =
        CAST(`DestinationNumber` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CASE WHEN 0 THEN
          CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) -
              2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` *
            1000 ELSE `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN typeof(`InsertIntoDB`) = 'text'
          THEN CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000 * (datetime((CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5
                  AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `InsertIntoDB`) ELSE
          CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) -
              2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` *
            1000 ELSE `InsertIntoDB` END AS INTEGER) END END, 0)), 0) replaced, NULL sender
FROM `outbox`
LEFT JOIN smsbridge_claims c ON c.row_key = CAST(`outbox`.`ID` AS TEXT)
AND c.outbox = 'outbox'
WHERE 1 = 1;

-- finished_view_key
s.`ID`;

-- finished_view_from
`sentitems` s
WHERE 1 = 1;

-- finished_view_select
SELECT s.`ID`, CAST(s.`DestinationNumber` AS TEXT), CAST(s.`TextDecoded` AS TEXT),
    COALESCE(c.status, CASE WHEN s.`Status` = 'DeliveryOK' THEN 'delivered' WHEN s.`Status` =
      'DeliveryFailed' THEN 'undelivered' WHEN s.`Status` IN ('SendingError', 'Error') THEN 'failed'
      ELSE 'sent' END), 0, NULL, CASE WHEN s.`Status` <> 'SendingOKNoReport' THEN 1 ELSE 0 END, CASE
    WHEN s.`Class` = 0 THEN 1 ELSE 0 END, (SELECT max(r.client_ref) FROM smsbridge_refs r WHERE
      r.row_key = CAST(s.`ID` AS TEXT) AND r.outbox = 'outbox' AND r.created_ms + 60000 >=
      COALESCE(CASE WHEN typeof(s.`InsertIntoDB`) = 'text' THEN CAST((julianday(s.`InsertIntoDB`,
              'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
        (datetime((CAST((julianday(s.`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = s.`InsertIntoDB`) ELSE
        CAST(CASE WHEN typeof(s.`InsertIntoDB`) = 'text' THEN (julianday(s.`InsertIntoDB`) -
            2440587.5) * 86400000 + 0.5 WHEN s.`InsertIntoDB` < 100000000000 THEN s.`InsertIntoDB` *
          1000 ELSE s.`InsertIntoDB` END AS INTEGER) END, 0)), CASE WHEN typeof(s.`InsertIntoDB`) =
    'text' THEN CAST((julianday(s.`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
    3600000 * (datetime((CAST((julianday(s.`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
            INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = s.`InsertIntoDB`) ELSE CAST(CASE
      WHEN typeof(s.`InsertIntoDB`) = 'text' THEN (julianday(s.`InsertIntoDB`) - 2440587.5) *
      86400000 + 0.5 WHEN s.`InsertIntoDB` < 100000000000 THEN s.`InsertIntoDB` * 1000 ELSE
      s.`InsertIntoDB` END AS INTEGER) END, NULL, NULL, CASE WHEN c.status IS NULL THEN CASE WHEN
    typeof(s.`SendingDateTime`) = 'text' THEN CAST((julianday(s.`SendingDateTime`, 'utc') -
        2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
    (datetime((CAST((julianday(s.`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
          + 3600000) / 1000, 'unixepoch', 'localtime') = s.`SendingDateTime`) ELSE CAST(CASE WHEN
      typeof(s.`SendingDateTime`) = 'text' THEN (julianday(s.`SendingDateTime`) - 2440587.5) *
      86400000 + 0.5 WHEN s.`SendingDateTime` < 100000000000 THEN s.`SendingDateTime` * 1000 ELSE
      s.`SendingDateTime` END AS INTEGER) END ELSE c.sent_ms END, COALESCE(c.delivered_ms, CASE WHEN
      typeof(s.`DeliveryDateTime`) = 'text' THEN CAST((julianday(s.`DeliveryDateTime`, 'utc') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
      (datetime((CAST((julianday(s.`DeliveryDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
              INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = s.`DeliveryDateTime`) ELSE
      CAST(CASE WHEN typeof(s.`DeliveryDateTime`) = 'text' THEN (julianday(s.`DeliveryDateTime`) -
          2440587.5) * 86400000 + 0.5 WHEN s.`DeliveryDateTime` < 100000000000 THEN
        s.`DeliveryDateTime` * 1000 ELSE s.`DeliveryDateTime` END AS INTEGER) END),
    COALESCE(c.modem, NULLIF(CAST(s.`SenderID` AS TEXT), '')), c.parts, c.attempts, c.node,
    c.error_code, c.error_text, (SELECT l.campaign FROM smsbridge_labels l WHERE l.row_key =
      CAST(s.`ID` AS TEXT) AND l.outbox = 'outbox' AND l.created_ms + 60000 >= COALESCE(CASE WHEN
        typeof(s.`InsertIntoDB`) = 'text' THEN CAST((julianday(s.`InsertIntoDB`, 'utc') - 2440587.5)
          * 86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(s.`InsertIntoDB`,
                    'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000, 'unixepoch',
            'localtime') = s.`InsertIntoDB`) ELSE CAST(CASE WHEN typeof(s.`InsertIntoDB`) = 'text'
          THEN (julianday(s.`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN s.`InsertIntoDB` <
          100000000000 THEN s.`InsertIntoDB` * 1000 ELSE s.`InsertIntoDB` END AS INTEGER) END, 0)),
    (SELECT l.created_by FROM smsbridge_labels l WHERE l.row_key = CAST(s.`ID` AS TEXT) AND l.outbox
      = 'outbox' AND l.created_ms + 60000 >= COALESCE(CASE WHEN typeof(s.`InsertIntoDB`) = 'text'
        THEN CAST((julianday(s.`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
        3600000 * (datetime((CAST((julianday(s.`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5
                AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = s.`InsertIntoDB`) ELSE
        CAST(CASE WHEN typeof(s.`InsertIntoDB`) = 'text' THEN (julianday(s.`InsertIntoDB`) -
            2440587.5) * 86400000 + 0.5 WHEN s.`InsertIntoDB` < 100000000000 THEN s.`InsertIntoDB` *
          1000 ELSE s.`InsertIntoDB` END AS INTEGER) END, 0)), (SELECT l.replaced FROM
      smsbridge_labels l WHERE l.row_key = CAST(s.`ID` AS TEXT) AND l.outbox = 'outbox' AND
      l.created_ms + 60000 >= COALESCE(CASE WHEN typeof(s.`InsertIntoDB`) = 'text' THEN
        CAST((julianday(s.`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000
        * (datetime((CAST((julianday(s.`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = s.`InsertIntoDB`) ELSE
        CAST(CASE WHEN typeof(s.`InsertIntoDB`) = 'text' THEN (julianday(s.`InsertIntoDB`) -
            2440587.5) * 86400000 + 0.5 WHEN s.`InsertIntoDB` < 100000000000 THEN s.`InsertIntoDB` *
          1000 ELSE s.`InsertIntoDB` END AS INTEGER) END, 0)), NULL
FROM `sentitems` s
LEFT JOIN smsbridge_claims c ON c.row_key = CAST(s.`ID` AS TEXT)
AND c.outbox = 'outbox'
WHERE (SELECT 1 FROM `outbox` o WHERE o.`ID` = s.`ID`) IS NULL
AND s.`SequencePosition` = COALESCE(c.parts_before, 0) + 1;

-- more_text
SELECT `ID`, `TextDecoded`, `SequencePosition`
FROM `outbox_multipart`
WHERE `ID` IN (:list)
UNION ALL
SELECT s.`ID`, s.`TextDecoded`, s.`SequencePosition`
FROM `sentitems` s
LEFT JOIN smsbridge_claims c ON c.row_key = CAST(s.`ID` AS TEXT)
AND c.outbox = 'outbox'
WHERE (SELECT 1 FROM `outbox` o WHERE o.`ID` = s.`ID`) IS NULL
AND s.`ID` IN (:list)
AND s.`SequencePosition` > COALESCE(c.parts_before, 0) + 1
ORDER BY 1, 3;

-- keys_held
SELECT row_key
FROM smsbridge_claims
WHERE status = :status
AND outbox = 'outbox';

-- keys_by_ref
SELECT client_ref, row_key
FROM smsbridge_refs
WHERE client_ref IN (:list)
AND outbox = 'outbox';

-- due_queued
SELECT CASE WHEN CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN
      typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) * 86400000
      + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
      `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
    CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
    (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE CAST(CASE WHEN
      typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) * 86400000
      + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
      `SendingDateTime` END AS INTEGER) END END > COALESCE(CASE WHEN 0 THEN CAST(CASE WHEN
        typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 +
        0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS
        INTEGER) ELSE CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN CAST((julianday(`InsertIntoDB`,
            'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
      (datetime((CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
            3600000) / 1000, 'unixepoch', 'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN
        typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 +
        0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS
        INTEGER) END END, 0) THEN CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN
      typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) * 86400000
      + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
      `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
    CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
    (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE CAST(CASE WHEN
      typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) * 86400000
      + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
      `SendingDateTime` END AS INTEGER) END END ELSE NULLIF(CASE WHEN 0 THEN CAST(CASE WHEN
        typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 +
        0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS
        INTEGER) ELSE CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN CAST((julianday(`InsertIntoDB`,
            'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
      (datetime((CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
            3600000) / 1000, 'unixepoch', 'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN
        typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 +
        0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS
        INTEGER) END END, 0) END due_ms
FROM `outbox`
WHERE (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
      (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
        (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
            typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
            (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                    INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
            CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
              `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN typeof(`UpdatedInDB`) = 'text'
          THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5
                  AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
          CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5)
            * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
            `UpdatedInDB` END AS INTEGER) END <= 1700000000000 + 1000)))
AND ((SELECT count(*) FROM smsbridge_campaigns WHERE outbox = 'outbox' AND state <> 'running') = 0
      OR (SELECT count(*) FROM smsbridge_campaigns WHERE outbox = 'outbox' AND state <> 'running'
        AND name = (SELECT l.campaign FROM smsbridge_labels l WHERE l.row_key = CAST(`outbox`.`ID`
            AS TEXT) AND l.outbox = 'outbox' AND l.recipient = CAST(`DestinationNumber` AS TEXT) AND
          l.created_ms + 60000 >= COALESCE(CASE WHEN 0 THEN CAST(CASE WHEN typeof(`InsertIntoDB`) =
              'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END AS
              INTEGER) ELSE CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
            CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
            3600000 * (datetime((CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 +
                    0.5 AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `InsertIntoDB`)
            ELSE CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) -
                2440587.5) * 86400000 + 0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` *
              1000 ELSE `InsertIntoDB` END AS INTEGER) END END, 0))) = 0)
[[AND `outbox`.`ID` >= :floor]];

-- due_sending
SELECT claimed_ms due_ms
FROM smsbridge_claims
WHERE status = 'sending'
AND outbox = 'outbox';

-- cancel
DELETE
FROM `outbox`
WHERE `outbox`.`ID` IN (:list);

-- after_cancel
DELETE
FROM `outbox_multipart`
WHERE `ID` IN (:list);

-- resend
UPDATE `outbox`
SET `SendingTimeOut` = '2000-01-01 00:00:00', `Status` = 'Reserved'
WHERE `outbox`.`ID` IN (:list)
AND NOT (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
      (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
        (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
            typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
            (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                    INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
            CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
              `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN typeof(`UpdatedInDB`) = 'text'
          THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5
                  AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
          CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5)
            * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
            `UpdatedInDB` END AS INTEGER) END <= 1700000000000 + 1000)))
AND COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = CAST(`outbox`.`ID` AS TEXT)
        AND c.outbox = 'outbox'), '') <> 'sending';

-- resend_anew
INSERT INTO `outbox` (`ID`, `DestinationNumber`, `TextDecoded`, `Class`, `Coding`, `CreatorID`,
      `RelativeValidity`, `SendingDateTime`, `InsertIntoDB`, `DeliveryReport`)
SELECT s.`ID`, s.`DestinationNumber`, :body, s.`Class`, s.`Coding`, s.`CreatorID`,
    s.`RelativeValidity`, datetime(CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
      / 1000, 'unixepoch', 'localtime'), datetime((CASE WHEN CASE WHEN typeof(s.`InsertIntoDB`) =
        'text' THEN CAST((julianday(s.`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
          INTEGER) + 3600000 * (datetime((CAST((julianday(s.`InsertIntoDB`, 'utc') - 2440587.5) *
                86400000 + 0.5 AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') =
          s.`InsertIntoDB`) ELSE CAST(CASE WHEN typeof(s.`InsertIntoDB`) = 'text' THEN
          (julianday(s.`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN s.`InsertIntoDB` <
          100000000000 THEN s.`InsertIntoDB` * 1000 ELSE s.`InsertIntoDB` END AS INTEGER) END + 1000
        > CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) THEN CASE WHEN
        typeof(s.`InsertIntoDB`) = 'text' THEN CAST((julianday(s.`InsertIntoDB`, 'utc') - 2440587.5)
          * 86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(s.`InsertIntoDB`,
                    'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000, 'unixepoch',
            'localtime') = s.`InsertIntoDB`) ELSE CAST(CASE WHEN typeof(s.`InsertIntoDB`) = 'text'
          THEN (julianday(s.`InsertIntoDB`) - 2440587.5) * 86400000 + 0.5 WHEN s.`InsertIntoDB` <
          100000000000 THEN s.`InsertIntoDB` * 1000 ELSE s.`InsertIntoDB` END AS INTEGER) END + 1000
        ELSE CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) END) / 1000,
      'unixepoch', 'localtime'), CASE WHEN s.`Status` = 'SendingOKNoReport' THEN 'no' ELSE 'yes' END
FROM `sentitems` s
LEFT JOIN smsbridge_claims c ON c.row_key = CAST(s.`ID` AS TEXT)
AND c.outbox = 'outbox'
WHERE (SELECT 1 FROM `outbox` o WHERE o.`ID` = s.`ID`) IS NULL
AND s.`SequencePosition` = COALESCE(c.parts_before, 0) + 1
AND s.`ID` = :key
AND s.`Coding` <> '8bit'
AND s.`TextDecoded` <> '';

-- keys_from
SELECT CAST(`outbox`.`ID` AS TEXT)
FROM `outbox`
WHERE length(CAST(CAST(`outbox`.`ID` AS TEXT) AS BLOB)) < 80
[[AND `outbox`.`ID` >= :first_key]]
ORDER BY `outbox`.`ID` LIMIT :limit;

-- waiting_keys
SELECT CAST(`outbox`.`ID` AS TEXT)
FROM `outbox`
WHERE (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
      (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
        (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
            typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
            (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                    INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
            CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
              `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN typeof(`UpdatedInDB`) = 'text'
          THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5
                  AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
          CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5)
            * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
            `UpdatedInDB` END AS INTEGER) END <= 1700000000000 + 1000)))
AND length(CAST(CAST(`outbox`.`ID` AS TEXT) AS BLOB)) < 80
[[AND `outbox`.`ID` >= :first_key]]
ORDER BY `outbox`.`ID` LIMIT :limit;

-- live_priorities
SELECT row_priority, count(*), max(row_due), min(row_send) - CAST((julianday('now') - 2440587.5) *
      86400000 + 0.5 AS INTEGER)
FROM (SELECT COALESCE(`Priority`, 0) row_priority, CASE WHEN COALESCE(`SendingTimeOut`,
        `UpdatedInDB`) >= '2037-12-01 00:00:00' OR (CASE WHEN CASE WHEN `SendingDateTime` =
        datetime(`SendingDateTime`) AND NOT (0 OR `CreatorID` = 'smsbridge') THEN `SendingDateTime`
        <= datetime(CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000,
          'unixepoch', 'localtime') ELSE COALESCE(CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN
          CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
              2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN
            `SendingDateTime` * 1000 ELSE `SendingDateTime` END AS INTEGER) ELSE CASE WHEN
          typeof(`SendingDateTime`) = 'text' THEN CAST((julianday(`SendingDateTime`, 'utc') -
              2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
          (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                  INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
          CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
              2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN
            `SendingDateTime` * 1000 ELSE `SendingDateTime` END AS INTEGER) END END, 0) <=
        CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) END AND (COALESCE(CAST(CASE
              WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) - 2440587.5)
              * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN `SendingTimeOut` * 1000
              ELSE `SendingTimeOut` END AS INTEGER), 0) <= CAST((julianday('now') - 2440587.5) *
            86400000 + 0.5 AS INTEGER) OR datetime(`SendingTimeOut`) <=
          datetime(CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000,
            'unixepoch', 'localtime')) THEN 1 ELSE 0 END = 1 AND (COALESCE(`SendDays`, 127) >>
          :weekday) & 1 = 1 AND (time('now', 'localtime') BETWEEN `SendAfter` AND `SendBefore` OR
          (`SendAfter` > `SendBefore` AND (time('now', 'localtime') >= `SendAfter` OR time('now',
                'localtime') <= `SendBefore`))) AND (NOT (lower(COALESCE(CAST(`MultiPart` AS TEXT),
                '')) IN ('true', 't', 'yes', 'y', '1')) OR substr(`outbox`.`UDH`,
            length(`outbox`.`UDH`) - 3) = '0101' OR CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN
          CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000
          * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                  INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
          CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5)
            * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
            `UpdatedInDB` END AS INTEGER) END < CAST((julianday('now') - 2440587.5) * 86400000 + 0.5
            AS INTEGER) - 60000 OR 0 < (SELECT count(*) FROM `outbox_multipart` m WHERE m.`ID` =
            `outbox`.`ID` AND (COALESCE(m.`UDH`, '') = '' OR substr(m.`UDH`, length(m.`UDH`) - 3, 2)
              = substr(m.`UDH`, length(m.`UDH`) - 1, 2))))) THEN 1 ELSE 0 END row_due, CASE WHEN (0
        OR `CreatorID` = 'smsbridge') THEN CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
        (julianday(`SendingDateTime`) - 2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` <
        100000000000 THEN `SendingDateTime` * 1000 ELSE `SendingDateTime` END AS INTEGER) ELSE CASE
      WHEN typeof(`SendingDateTime`) = 'text' THEN CAST((julianday(`SendingDateTime`, 'utc') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
      (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
            + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE CAST(CASE WHEN
        typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) *
        86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
        `SendingDateTime` END AS INTEGER) END END row_send FROM `outbox` WHERE ((NOT
          COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
          (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
            (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
                typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                    2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
                (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                        INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`)
                ELSE CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN
                  (julianday(`SendingTimeOut`) - 2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` <
                  100000000000 THEN `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER)
                END - CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`,
                      'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
                (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                        INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
                CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) -
                    2440587.5) * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB`
                  * 1000 ELSE `UpdatedInDB` END AS INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE
              WHEN typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
              (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                      INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
              CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) -
                  2440587.5) * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` *
                1000 ELSE `UpdatedInDB` END AS INTEGER) END <= 1700000000000 + 1000))) OR
        (COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND (COALESCE((SELECT
                CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END FROM
                smsbridge_claims c WHERE c.row_key = CAST(`outbox`.`ID` AS TEXT) AND c.outbox =
                'outbox'), 0) = 1))) AND length(CAST(CAST(`outbox`.`ID` AS TEXT) AS BLOB)) < 80
      [[AND `outbox`.`ID` >= :first_key]] [[AND `outbox`.`ID` <= :last_key]]) live
GROUP BY row_priority;

-- first_live
SELECT CAST(`outbox`.`ID` AS TEXT)
FROM `outbox`
WHERE ((NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
        (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
          (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
              typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
              (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                      INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
              CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                  2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
                `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
              typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5)
                * 86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                          'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                  'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN
                typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) *
                86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
                `UpdatedInDB` END AS INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END <= 1700000000000 + 1000))) OR (COALESCE(`SendingTimeOut`, `UpdatedInDB`)
        >= '2037-12-01 00:00:00' AND (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status =
                'unknown') THEN 1 ELSE 0 END FROM smsbridge_claims c WHERE c.row_key =
              CAST(`outbox`.`ID` AS TEXT) AND c.outbox = 'outbox'), 0) = 1)))
AND length(CAST(CAST(`outbox`.`ID` AS TEXT) AS BLOB)) < 80
[[AND `outbox`.`ID` >= :first_key]]
[[AND `outbox`.`ID` <= :last_key]]
ORDER BY `outbox`.`ID` LIMIT 1;

-- last_live
SELECT CAST(`outbox`.`ID` AS TEXT)
FROM `outbox`
WHERE ((NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
        (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
          (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
              typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
              (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                      INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
              CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                  2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
                `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
              typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5)
                * 86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                          'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                  'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN
                typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) *
                86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
                `UpdatedInDB` END AS INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END <= 1700000000000 + 1000))) OR (COALESCE(`SendingTimeOut`, `UpdatedInDB`)
        >= '2037-12-01 00:00:00' AND (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status =
                'unknown') THEN 1 ELSE 0 END FROM smsbridge_claims c WHERE c.row_key =
              CAST(`outbox`.`ID` AS TEXT) AND c.outbox = 'outbox'), 0) = 1)))
AND length(CAST(CAST(`outbox`.`ID` AS TEXT) AS BLOB)) < 80
[[AND `outbox`.`ID` >= :first_key]]
[[AND `outbox`.`ID` <= :last_key]]
ORDER BY `outbox`.`ID` DESC LIMIT 1;

-- count_abandoned
SELECT count(*)
FROM `outbox`
WHERE ((COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
        (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
            typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
            (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                    INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
            CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
              `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN typeof(`UpdatedInDB`) = 'text'
          THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5
                  AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
          CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5)
            * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
            `UpdatedInDB` END AS INTEGER) END <= 1700000000000 + 1000)) OR
      (COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' [[AND :has_claims = 1 AND
        NOT (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0
              END FROM smsbridge_claims c WHERE c.row_key = CAST(`outbox`.`ID` AS TEXT) AND c.outbox
              = 'outbox'), 0) = 1)]]))
[[AND `outbox`.`ID` >= :first_key]]
[[AND `outbox`.`ID` <= :last_key]];

-- count_waiting
SELECT count(*), sum(CASE WHEN CASE WHEN NULLIF(CAST(NULL AS INTEGER), 0) IS NOT NULL THEN CAST(NULL
        AS INTEGER) ELSE CAST(:max_age AS INTEGER) + CASE WHEN (CASE WHEN (0 OR `CreatorID` =
          'smsbridge') THEN CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
          (julianday(`SendingDateTime`) - 2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` <
          100000000000 THEN `SendingDateTime` * 1000 ELSE `SendingDateTime` END AS INTEGER) ELSE
        CASE WHEN typeof(`SendingDateTime`) = 'text' THEN CAST((julianday(`SendingDateTime`, 'utc')
            - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
        (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
        CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
            2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime`
          * 1000 ELSE `SendingDateTime` END AS INTEGER) END END + 86400000 * (6 * CASE WHEN
          COALESCE(`SendDays`, 127) <> 127 THEN 1 ELSE 0 END + CASE WHEN (`SendAfter` <> '00:00:00'
            OR `SendBefore` <> '23:59:59') THEN 1 ELSE 0 END)) > COALESCE(CASE WHEN 0 THEN CAST(CASE
          WHEN typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) *
          86400000 + 0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE
          `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
        CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
        (datetime((CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
              + 3600000) / 1000, 'unixepoch', 'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN
          typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 +
          0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END
          AS INTEGER) END END, 0) THEN (CASE WHEN (0 OR `CreatorID` = 'smsbridge') THEN CAST(CASE
          WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) - 2440587.5) *
          86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime` * 1000 ELSE
          `SendingDateTime` END AS INTEGER) ELSE CASE WHEN typeof(`SendingDateTime`) = 'text' THEN
        CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
        3600000 * (datetime((CAST((julianday(`SendingDateTime`, 'utc') - 2440587.5) * 86400000 + 0.5
                AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingDateTime`) ELSE
        CAST(CASE WHEN typeof(`SendingDateTime`) = 'text' THEN (julianday(`SendingDateTime`) -
            2440587.5) * 86400000 + 0.5 WHEN `SendingDateTime` < 100000000000 THEN `SendingDateTime`
          * 1000 ELSE `SendingDateTime` END AS INTEGER) END END + 86400000 * (6 * CASE WHEN
          COALESCE(`SendDays`, 127) <> 127 THEN 1 ELSE 0 END + CASE WHEN (`SendAfter` <> '00:00:00'
            OR `SendBefore` <> '23:59:59') THEN 1 ELSE 0 END)) ELSE NULLIF(CASE WHEN 0 THEN
        CAST(CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5)
          * 86400000 + 0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE
          `InsertIntoDB` END AS INTEGER) ELSE CASE WHEN typeof(`InsertIntoDB`) = 'text' THEN
        CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
        (datetime((CAST((julianday(`InsertIntoDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
              + 3600000) / 1000, 'unixepoch', 'localtime') = `InsertIntoDB`) ELSE CAST(CASE WHEN
          typeof(`InsertIntoDB`) = 'text' THEN (julianday(`InsertIntoDB`) - 2440587.5) * 86400000 +
          0.5 WHEN `InsertIntoDB` < 100000000000 THEN `InsertIntoDB` * 1000 ELSE `InsertIntoDB` END
          AS INTEGER) END END, 0) END END < CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS
        INTEGER) THEN 1 ELSE 0 END), sum(CASE WHEN length(CAST(CAST(`outbox`.`ID` AS TEXT) AS BLOB))
      < 80 THEN 0 ELSE 1 END)
FROM `outbox`
WHERE (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
      (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
        (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
            typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
            (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                    INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
            CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
              `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN typeof(`UpdatedInDB`) = 'text'
          THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) +
          3600000 * (datetime((CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) * 86400000 + 0.5
                  AS INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `UpdatedInDB`) ELSE
          CAST(CASE WHEN typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5)
            * 86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
            `UpdatedInDB` END AS INTEGER) END <= 1700000000000 + 1000)));

-- count_routes
SELECT route, count(*)
FROM (SELECT CASE `SenderID` WHEN 'first phone' THEN 'm' ELSE `SenderID` END route FROM `outbox`
      WHERE (NOT COALESCE(`SendingTimeOut`, `UpdatedInDB`) >= '2037-12-01 00:00:00' AND NOT
        (COALESCE(`outbox`.`Status`, '') IN ('SendingOK', 'SendingOKNoReport') OR
          (COALESCE(`SendingTimeOut`, `UpdatedInDB`) <> `UpdatedInDB` AND COALESCE(CASE WHEN
              typeof(`SendingTimeOut`) = 'text' THEN CAST((julianday(`SendingTimeOut`, 'utc') -
                  2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000 *
              (datetime((CAST((julianday(`SendingTimeOut`, 'utc') - 2440587.5) * 86400000 + 0.5 AS
                      INTEGER) + 3600000) / 1000, 'unixepoch', 'localtime') = `SendingTimeOut`) ELSE
              CAST(CASE WHEN typeof(`SendingTimeOut`) = 'text' THEN (julianday(`SendingTimeOut`) -
                  2440587.5) * 86400000 + 0.5 WHEN `SendingTimeOut` < 100000000000 THEN
                `SendingTimeOut` * 1000 ELSE `SendingTimeOut` END AS INTEGER) END - CASE WHEN
              typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5)
                * 86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                          'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                  'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN
                typeof(`UpdatedInDB`) = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) *
                86400000 + 0.5 WHEN `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE
                `UpdatedInDB` END AS INTEGER) END, 0) BETWEEN 10000 AND 90000 AND CASE WHEN
            typeof(`UpdatedInDB`) = 'text' THEN CAST((julianday(`UpdatedInDB`, 'utc') - 2440587.5) *
              86400000 + 0.5 AS INTEGER) + 3600000 * (datetime((CAST((julianday(`UpdatedInDB`,
                        'utc') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 3600000) / 1000,
                'unixepoch', 'localtime') = `UpdatedInDB`) ELSE CAST(CASE WHEN typeof(`UpdatedInDB`)
              = 'text' THEN (julianday(`UpdatedInDB`) - 2440587.5) * 86400000 + 0.5 WHEN
              `UpdatedInDB` < 100000000000 THEN `UpdatedInDB` * 1000 ELSE `UpdatedInDB` END AS
              INTEGER) END <= 1700000000000 + 1000))) [[AND `outbox`.`ID` >= :first_key]] [[AND
      `outbox`.`ID` <= :last_key]]) named
WHERE route IS NOT NULL
GROUP BY route;

-- how_to_resend
`SendingTimeOut` = '2000-01-01 00:00:00', `Status` = 'Reserved';

-- insert_inbox
INSERT INTO `inbox` (`ReceivingDateTime`, `Text`, `SenderNumber`, `Coding`, `UDH`, `SMSCNumber`,
      `Class`, `TextDecoded`, `RecipientID`, `Status`, `InsertIntoDB`, `MessageID`,
      `SequencePosition`, `PartCount`, `Processed`)
VALUES (datetime(:sent_at / 1000, 'unixepoch', 'localtime'), :hex, :sender, :coding, :udh,
      substr(:centre, 1, 20), :class, :body, :modem, 0, datetime(CAST((julianday('now') - 2440587.5)
          * 86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime'), :message_id, :position,
      :parts, :processed)
RETURNING `ID`;

-- gammu_file_as_sent
INSERT INTO `sentitems` (`ID`, `SequencePosition`, `InsertIntoDB`, `SendingDateTime`,
      `DestinationNumber`, `Class`, `CreatorID`, `RelativeValidity`, `SenderID`, `Status`,
      `StatusCode`, `Text`, `TextDecoded`, `Coding`, `UDH`)
SELECT `ID`, (0 [[+ (SELECT parts_before FROM smsbridge_claims WHERE row_key = :claim AND outbox =
        'outbox')]]) + :position, `InsertIntoDB`, datetime(COALESCE(:sent_at,
        CAST(CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) AS INTEGER)) / 1000,
      'unixepoch', 'localtime'), CASE WHEN substr(`DestinationNumber`, 1, 2) = '00' THEN
    replace('+#', '#', substr(`DestinationNumber`, 3)) ELSE `DestinationNumber` END,
    COALESCE(`Class`, -1), `CreatorID`, COALESCE(`RelativeValidity`, -1), :modem, :status, :code,
    :hex, :text, :coding, :udh
FROM `outbox`
WHERE `ID` = :key;

-- gammu_file_as_written
INSERT INTO `sentitems` (`ID`, `SequencePosition`, `InsertIntoDB`, `SendingDateTime`,
      `DestinationNumber`, `Class`, `CreatorID`, `RelativeValidity`, `SenderID`, `Status`,
      `StatusCode`, `Text`, `TextDecoded`, `Coding`, `UDH`)
SELECT `ID`, (0 [[+ (SELECT parts_before FROM smsbridge_claims WHERE row_key = :claim AND outbox =
        'outbox')]]) + :position, `InsertIntoDB`, datetime(COALESCE(:sent_at,
        CAST(CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) AS INTEGER)) / 1000,
      'unixepoch', 'localtime'), CASE WHEN substr(`DestinationNumber`, 1, 2) = '00' THEN
    replace('+#', '#', substr(`DestinationNumber`, 3)) ELSE `DestinationNumber` END,
    COALESCE(`Class`, -1), `CreatorID`, COALESCE(`RelativeValidity`, -1), :modem, :status, :code,
    COALESCE(`Text`, ''), `TextDecoded`, `Coding`, COALESCE(`UDH`, '')
FROM `outbox`
WHERE `ID` = :key;

-- gammu_delete_filed
DELETE
FROM `sentitems`
WHERE `ID` = :key
AND `SequencePosition` > (0 [[+ (SELECT parts_before FROM smsbridge_claims WHERE row_key = :claim
        AND outbox = 'outbox')]]);

-- gammu_delete_row
DELETE
FROM `outbox`
WHERE `ID` = :key;

-- gammu_delete_parts
DELETE
FROM `outbox_multipart`
WHERE `ID` = :key
AND NOT EXISTS (SELECT 1 FROM `outbox` WHERE `ID` = :key);

-- gammu_write_outcome
UPDATE `sentitems`
SET `Status` = :status, `StatusError` = :report, `TPMR` = :reference, `DeliveryDateTime` =
    datetime(:delivered_at / 1000, 'unixepoch', 'localtime')
WHERE `ID` = :key
AND `SequencePosition` = (0 [[+ (SELECT parts_before FROM smsbridge_claims WHERE row_key = :claim
        AND outbox = 'outbox')]]) + :position;

-- gammu_finish_received
UPDATE `inbox`
SET `MessageID` = `ID`, `Processed` = 'false'
WHERE `ID` = :id
AND `MessageID` = 0;

-- gammu_phone_is_fresh
SELECT count(*)
FROM `phones`
WHERE `IMEI` = substr(:imei, 1, 35)
AND `ID` = :name
AND `Send` = :sends
AND `Sent` = :sent
AND `Received` = :received
AND `TimeOut` > datetime((CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + 15000)
      / 1000, 'unixepoch', 'localtime');

-- gammu_update_phone
UPDATE `phones`
SET `InsertIntoDB` = CASE WHEN `TimeOut` < datetime(CAST((julianday('now') - 2440587.5) * 86400000 +
        0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime') THEN datetime(CAST((julianday('now') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime') ELSE
    `InsertIntoDB` END, `ID` = :name, `UpdatedInDB` = datetime(CAST((julianday('now') - 2440587.5) *
        86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime'), `TimeOut` =
    datetime((CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) + CAST(:life AS
          INTEGER)) / 1000, 'unixepoch', 'localtime'), `Send` = :sends, `Receive` = :receives,
    `IMSI` = :imsi, `NetCode` = :code, `NetName` = substr(:network, 1, 35), `Client` = :client,
    `Battery` = -1, `Signal` = :signal, `Sent` = :sent, `Received` = :received
WHERE `IMEI` = substr(:imei, 1, 35);

-- gammu_insert_phone
INSERT INTO `phones` (`ID`, `IMEI`, `IMSI`, `Client`, `InsertIntoDB`)
VALUES (:name, substr(:imei, 1, 35), :imsi, :client, datetime(CAST((julianday('now') - 2440587.5) *
          86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch', 'localtime'));

-- tries the rights SELECT, UPDATE on "outbox"
UPDATE `outbox`
SET `CreatorID` = `CreatorID`
WHERE 1 = 0;

-- tries the rights SELECT, DELETE on "outbox"
DELETE
FROM `outbox`
WHERE `CreatorID` <> `CreatorID`
AND 1 = 0;

-- tries the rights SELECT, DELETE on "outbox_multipart"
DELETE
FROM `outbox_multipart`
WHERE `UDH` <> `UDH`
AND 1 = 0;

-- tries the rights SELECT, UPDATE on "sentitems"
UPDATE `sentitems`
SET `CreatorID` = `CreatorID`
WHERE 1 = 0;

-- tries the rights SELECT, INSERT on "sentitems"
INSERT INTO `sentitems` (`CreatorID`)
SELECT `CreatorID`
FROM `sentitems`
WHERE 1 = 0;

-- tries the rights SELECT, DELETE on "sentitems"
DELETE
FROM `sentitems`
WHERE `CreatorID` <> `CreatorID`
AND 1 = 0;

-- tries the rights SELECT, UPDATE on "inbox"
UPDATE `inbox`
SET `UDH` = `UDH`
WHERE 1 = 0;

-- tries the rights SELECT, INSERT on "inbox"
INSERT INTO `inbox` (`UDH`)
SELECT `UDH`
FROM `inbox`
WHERE 1 = 0;

-- tries the rights SELECT, UPDATE on "phones"
UPDATE `phones`
SET `Client` = `Client`
WHERE 1 = 0;

-- tries the rights SELECT, INSERT on "phones"
INSERT INTO `phones` (`Client`)
SELECT `Client`
FROM `phones`
WHERE 1 = 0;

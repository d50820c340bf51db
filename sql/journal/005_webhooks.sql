-- A row's client_ref and recipient as JSON, for the events that come after it has been deleted.
ALTER TABLE messages ADD COLUMN row_fields TEXT;

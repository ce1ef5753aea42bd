-- The step from format 1 (schema.sql) to format 2. It runs in one transaction, for both apps.

-- Format 1 kept replies in the clear. Sealing them needs the key, so this leaves word for the first unlock.
INSERT INTO documents (key, value)
    SELECT 'replies-unsealed', CAST('true' AS BLOB) WHERE EXISTS (SELECT 1 FROM requests);

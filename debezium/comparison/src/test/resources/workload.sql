USE shop;

-- One transaction over several tables, part of which is undone, and one that is undone in full.
BEGIN TRANSACTION;
INSERT dbo.account (id, name) VALUES (1000, N'new');
UPDATE dbo.account SET balance += 10 WHERE id % 7 = 0;
SAVE TRANSACTION part;
DELETE sales.order_line;
ROLLBACK TRANSACTION part;
DELETE sales.order_line WHERE order_id = 2;
UPDATE dbo.account SET seen = NULL WHERE id = 1000;
DELETE dbo.account WHERE id = 1000;
COMMIT;
BEGIN TRANSACTION;
DELETE dbo.account;
ROLLBACK;

-- Keys.
UPDATE dbo.account SET id = 2000 WHERE id = 1;
UPDATE sales.order_line SET code = 'other' WHERE code = 'c1';
UPDATE dbo.locker SET zone = 'b' WHERE code = 7;
UPDATE dbo.locker SET code = 9 WHERE code = 7;
DELETE TOP (1) dbo.tally;
UPDATE TOP (1) dbo.tally SET note = 'y';

MERGE dbo.account AS target
USING (VALUES (2, 5.55), (3, NULL), (3000, 1)) AS source (id, balance) ON source.id = target.id
WHEN MATCHED AND source.balance IS NULL THEN DELETE
WHEN MATCHED THEN UPDATE SET balance = source.balance
WHEN NOT MATCHED THEN INSERT (id, name, balance) VALUES (source.id, N'merged', source.balance);

-- Each type in each kind of change row.
INSERT dbo.sample (
    id, flag, tiny, small, big, exact, cash, coins, single, wide, fixed, latin, padded, words, bytes,
    blob, guid, day, clock, coarse, classic, fine, zoned)
  SELECT 3, flag, tiny, small, big, exact, cash, coins, single, wide, fixed, latin, padded, words, bytes,
    blob, guid, day, clock, coarse, classic, fine, zoned FROM dbo.sample WHERE id = 2;
UPDATE dbo.sample SET flag = 0, latin = '', zoned = NULL WHERE id IN (1, 3);
DELETE dbo.sample WHERE id = 2;

INSERT dbo.memo VALUES (1, N'short');
UPDATE dbo.memo SET body = body + N'!' WHERE id = 1;
UPDATE dbo.memo SET body = N'filled' WHERE id = 2;
DELETE dbo.memo WHERE id = 1;

-- More transactions than Debezium reads at once.
DECLARE @turn int = 0;
WHILE @turn < 600
BEGIN
  UPDATE dbo.account SET balance = balance - 0.01 WHERE id = 10 + @turn % 150;
  SET @turn += 1;
END;

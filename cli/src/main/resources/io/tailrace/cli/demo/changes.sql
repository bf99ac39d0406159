USE shop;
GO
BEGIN TRANSACTION;
INSERT INTO dbo.orders
SELECT value, value * 37 % 500 + 1, SYSDATETIME(), 'open' FROM GENERATE_SERIES(5001, 5040);
INSERT INTO dbo.order_lines
SELECT o.order_id, 1, p.product_id, 2, p.price
FROM dbo.orders AS o JOIN dbo.products AS p ON p.product_id = o.order_id % 8 + 1
WHERE o.order_id > 5000;
COMMIT;

UPDATE dbo.orders SET status = 'shipped' WHERE order_id BETWEEN 4901 AND 4950;

BEGIN TRANSACTION;
DELETE FROM dbo.order_lines WHERE order_id BETWEEN 4991 AND 4995;
DELETE FROM dbo.orders WHERE order_id BETWEEN 4991 AND 4995;
COMMIT;

UPDATE dbo.customers SET city = N'Lisbon' WHERE customer_id = 1;
UPDATE dbo.products SET price = 6.50 WHERE product_id = 3;

-- The capture job would get to these in a moment. The demo should not depend on when.
EXEC sys.sp_cdc_scan;

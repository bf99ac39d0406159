USE shop;

-- A second capture instance takes over while the first still has unread changes.
UPDATE sales.order_line SET quantity = 99 WHERE order_id = 4;
EXEC sys.sp_cdc_enable_table 'sales', 'order_line', 'order_line_2', @role_name = NULL;
UPDATE sales.order_line SET quantity = 100 WHERE order_id = 4;
INSERT sales.order_line VALUES (500, 1, 'late', 1);

UPDATE dbo.account SET id = id + 1 WHERE id BETWEEN 190 AND 200;

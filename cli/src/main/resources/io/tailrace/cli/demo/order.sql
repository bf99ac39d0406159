USE shop;
GO
DECLARE @id int = (SELECT MAX(order_id) + 1 FROM dbo.orders);
BEGIN TRANSACTION;
INSERT INTO dbo.orders (order_id, customer_id, placed_at, status)
VALUES (@id, @id * 37 % 500 + 1, SYSDATETIME(), 'open');
INSERT INTO dbo.order_lines (order_id, line, product_id, quantity, price)
SELECT @id, 1, product_id, @id % 4 + 1, price FROM dbo.products WHERE product_id = @id % 8 + 1;
UPDATE dbo.orders SET status = 'shipped' WHERE order_id = @id - 90;
COMMIT;

CREATE DATABASE shop;
GO
ALTER DATABASE shop SET ALLOW_SNAPSHOT_ISOLATION ON;
GO
USE shop;
GO
CREATE TABLE dbo.customers (
  customer_id int NOT NULL PRIMARY KEY,
  name nvarchar(60) NOT NULL,
  city nvarchar(40) NOT NULL);
CREATE TABLE dbo.products (
  product_id int NOT NULL PRIMARY KEY,
  name nvarchar(60) NOT NULL,
  price decimal(9, 2) NOT NULL);
CREATE TABLE dbo.orders (
  order_id int NOT NULL PRIMARY KEY,
  customer_id int NOT NULL,
  placed_at datetime2(3) NOT NULL,
  status varchar(10) NOT NULL);
CREATE TABLE dbo.order_lines (
  order_id int NOT NULL,
  line int NOT NULL,
  product_id int NOT NULL,
  quantity int NOT NULL,
  price decimal(9, 2) NOT NULL,
  PRIMARY KEY (order_id, line));
GO
INSERT INTO dbo.customers
SELECT value,
  CONCAT(
    CHOOSE(value % 7 + 1, N'Noor', N'Inês', N'Kenji', N'Amara', N'Lars', N'Priya', N'Mateo'), N' ',
    CHOOSE(value % 5 + 1, N'Okafor', N'Costa', N'Lindqvist', N'Tanaka', N'Haddad')),
  CHOOSE(value % 6 + 1, N'Oslo', N'Porto', N'Kraków', N'Leeds', N'Lyon', N'Turin')
FROM GENERATE_SERIES(1, 500);

INSERT INTO dbo.products VALUES
  (1, N'Kettle', 34.90), (2, N'Teapot', 22.50), (3, N'Mug', 7.25), (4, N'Grinder', 59.00),
  (5, N'Green tea', 4.80), (6, N'Coffee beans', 11.40), (7, N'Filter', 3.15), (8, N'Scale', 27.75);

INSERT INTO dbo.orders
SELECT value, value * 37 % 500 + 1, DATEADD(minute, (value - 5000) * 9, SYSDATETIME()),
  CASE WHEN value > 4900 THEN 'open' ELSE 'shipped' END
FROM GENERATE_SERIES(1, 5000);

INSERT INTO dbo.order_lines
SELECT o.order_id, l.value, p.product_id, (o.order_id + l.value) % 4 + 1, p.price
FROM dbo.orders AS o
JOIN GENERATE_SERIES(1, 3) AS l ON l.value <= o.order_id % 3 + 1
JOIN dbo.products AS p ON p.product_id = (o.order_id * 5 + l.value) % 8 + 1;
GO
CREATE VIEW dbo.open_orders AS
SELECT o.order_id, c.name AS customer, o.placed_at
FROM dbo.orders AS o JOIN dbo.customers AS c ON c.customer_id = o.customer_id
WHERE o.status = 'open';
GO
ALTER DATABASE shop SET CHANGE_TRACKING = ON;
ALTER TABLE dbo.products ENABLE CHANGE_TRACKING;
GO
EXEC sys.sp_cdc_enable_db;
EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'customers', @role_name = NULL;
EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'orders', @role_name = NULL;
EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'order_lines', @role_name = NULL;
EXEC sys.sp_cdc_scan;

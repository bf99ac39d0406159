CREATE DATABASE shop;
GO
USE shop;
EXEC sys.sp_cdc_enable_db;
GO
CREATE SCHEMA sales;
GO
CREATE TABLE dbo.account (
  id int PRIMARY KEY, name nvarchar(40) NOT NULL, balance decimal(12, 2) NOT NULL DEFAULT 0,
  opened date NOT NULL DEFAULT '2024-02-29', seen datetime2(3) NULL DEFAULT '2024-03-10 02:30:00.125');
CREATE TABLE sales.order_line (
  order_id bigint, line smallint, code varchar(12) NOT NULL UNIQUE, quantity int,
  PRIMARY KEY (order_id, line));
CREATE TABLE dbo.locker (code int NOT NULL, zone char(3));
CREATE UNIQUE INDEX locker_code ON dbo.locker (code);
CREATE TABLE dbo.tally (gate int, note varchar(5));
CREATE TABLE dbo.memo (id int IDENTITY PRIMARY KEY, state int, body nvarchar(max));
CREATE TABLE dbo.sample (
  id int PRIMARY KEY, flag bit, tiny tinyint, small smallint, big bigint, exact numeric(38, 10),
  cash money, coins smallmoney, single real, wide float, fixed char(4), latin varchar(20),
  padded nchar(3), words nvarchar(20), bytes binary(3), blob varbinary(20), guid uniqueidentifier,
  day date, clock time(6), coarse smalldatetime, classic datetime, fine datetime2(6),
  zoned datetimeoffset(6), stamp rowversion);

INSERT dbo.account (id, name, balance)
  SELECT value, CONCAT(N'Größe ', value), value * 1.25 FROM GENERATE_SERIES(1, 200);
INSERT sales.order_line
  SELECT value / 3, value % 3, CONCAT('c', value), NULLIF(value % 5, 0) FROM GENERATE_SERIES(1, 30);
INSERT dbo.locker VALUES (7, 'a'), (8, NULL);
INSERT dbo.tally VALUES (1, 'x'), (1, 'x'), (1, 'x');
INSERT dbo.memo VALUES (0, REPLICATE(CAST(N'ж' AS nvarchar(max)), 20000)), (0, NULL);
INSERT dbo.sample (id) VALUES (1);
INSERT dbo.sample VALUES (
  2, 1, 255, -32768, 9007199254740993, -9999999999999999999999999999.9999999999,
  -922337203685477.5808, 214748.3647, 0.1, 1.7e308, 'ab', 'café €', N'é', N'🚂 "a"' + NCHAR(10),
  0x01, 0x00FF10, '01020304-0506-0708-090A-0B0C0D0E0FFF', '1900-03-01', '23:59:59.123456',
  '2079-06-06 23:59', '2024-02-29 23:59:59.997', '1969-12-31 23:59:59.999999',
  '2024-06-01 00:15:00.120000 +05:45', DEFAULT);

EXEC sys.sp_cdc_enable_table 'dbo', 'account', @role_name = NULL;
EXEC sys.sp_cdc_enable_table 'sales', 'order_line', @role_name = NULL;
EXEC sys.sp_cdc_enable_table 'dbo', 'locker', @role_name = NULL, @index_name = 'locker_code';
EXEC sys.sp_cdc_enable_table 'dbo', 'tally', @role_name = NULL;
EXEC sys.sp_cdc_enable_table 'dbo', 'memo', @role_name = NULL;
EXEC sys.sp_cdc_enable_table 'dbo', 'sample', @role_name = NULL;
EXEC sys.sp_cdc_scan;

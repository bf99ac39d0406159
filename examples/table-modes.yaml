# yaml-language-server: $schema=../docs/pipeline.schema.json
name: table-modes
connection:
  url: ${env:SHOP_URL}
  user: ${env:SHOP_USER}
  password: ${env:SHOP_PASSWORD}
storage: ${env:SHOP_LAKE}/table-modes
ingestion_definition:
  objects:
    - table:  # the rows as they are now
        source_table: dbo.orders
    - table:  # every change of the same table, once
        source_table: dbo.orders
        destination_table: orders_changes
        table_configuration:
          scd_type: APPEND_ONLY
    - table:  # a row for each version of a customer, whose name never leaves the server
        source_table: dbo.customers
        destination_table: customers_history
        table_configuration:
          scd_type: SCD_TYPE_2
          exclude_columns: [name]

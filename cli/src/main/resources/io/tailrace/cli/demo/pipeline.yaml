name: shop
connection:
  url: @URL@
  user: sa
  password: @PASSWORD@  # for a real server, write ${env:SHOP_PASSWORD}
storage: lake
ingestion_definition:
  objects:
    - schema:  # every table in it that has one of these methods, later ones included
        source_schema: dbo
        table_configuration:
          replication_method: [CDC, CHANGE_TRACKING]  # products has only change tracking
    - table:
        source_schema: dbo
        source_table: open_orders
        table_configuration:
          replication_method: FULL_TABLE  # a view: it is read whole, and its differences are written
          primary_keys: [order_id]
    - table:
        source_schema: dbo
        source_table: customers
        destination_table: customers_history
        table_configuration:
          scd_type: SCD_TYPE_2  # one row for each version of a customer
smart_closure:
  min_runtime: 1s  # the default, 10s, suits a real capture job, which scans every 5s
schedule:
  every: 15s

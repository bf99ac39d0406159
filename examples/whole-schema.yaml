# yaml-language-server: $schema=../docs/pipeline.schema.json
name: whole-schema
connection:
  url: ${env:SHOP_URL}  # such as jdbc:sqlserver://db.example.com:1433;databaseName=shop
  user: ${env:SHOP_USER}
  password: ${env:SHOP_PASSWORD}
storage: ${env:SHOP_LAKE}/whole-schema
ingestion_definition:
  table_configuration:
    # A table that only a new snapshot can mend gets one, in the window below.
    auto_full_refresh_policy: {enabled: true}
  full_refresh_window: {start_hour: 2, time_zone_id: Europe/Lisbon}
  objects:
    - schema:  # tables that get CDC later are taken up too
        source_schema: dbo
        exclude_tables: ["tmp_*"]
smart_closure:
  max_runtime: 10m  # ends before the next trigger
schedule:
  quartz_cron_expression: "0 0/15 * * * ?"
  timezone_id: Europe/Lisbon

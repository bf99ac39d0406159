/** The formats mssql_cdc and mssql_cdc_snapshot, which stand in for those of mssql-cdc-pyspark. */
package io.tailrace.spark.source;

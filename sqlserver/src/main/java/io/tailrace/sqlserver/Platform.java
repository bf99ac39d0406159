package io.tailrace.sqlserver;

import java.time.Duration;
import java.util.Optional;

/** Where the server runs. CDC is enabled and run differently on each. */
public enum Platform {
  SQL_SERVER,
  AZURE_SQL_DATABASE,
  AMAZON_RDS,
  CLOUD_SQL;

  /** Gives the name of one. Each service keeps a database of its own on the server. */
  static final String QUERY =
      """
      CASE WHEN CAST(SERVERPROPERTY('EngineEdition') AS int) = 5 THEN 'AZURE_SQL_DATABASE'
        WHEN DB_ID(N'rdsadmin') IS NOT NULL THEN 'AMAZON_RDS'
        WHEN DB_ID(N'gcloud_cloudsqladmin') IS NOT NULL THEN 'CLOUD_SQL' ELSE 'SQL_SERVER' END""";

  /** The call that enables CDC on the database. */
  public String enableCdc(String database) {
    return Sqlcmd.safe(
        wrapper()
            .map(name -> "EXEC %s %s;".formatted(name, SqlBatch.text(database)))
            .orElse("EXEC sys.sp_cdc_enable_db;"));
  }

  /** The procedure that stands in where no login is a sysadmin. */
  Optional<String> wrapper() {
    return switch (this) {
      case AMAZON_RDS -> Optional.of("msdb.dbo.rds_cdc_enable_db");
      case CLOUD_SQL -> Optional.of("msdb.dbo.gcloudsql_cdc_enable_db");
      case SQL_SERVER, AZURE_SQL_DATABASE -> Optional.empty();
    };
  }

  /** Two scans of the log, which come every 5 seconds, or every 20 on Azure SQL Database. */
  Duration minRuntime() {
    return Duration.ofSeconds(this == AZURE_SQL_DATABASE ? 45 : 10);
  }

  String stallCure() {
    return this == AZURE_SQL_DATABASE
        ? "Azure runs capture itself: look for its errors in sys.dm_cdc_errors. If the database is only quiet, raise smart_closure.capture_stall_after."
        : "Check that SQL Server Agent runs, and ask a DBA to run: EXEC sys.sp_cdc_start_job @job_type = N'capture';"
            + " If there is no such job, as after a failover: EXEC sys.sp_cdc_add_job N'capture'; EXEC sys.sp_cdc_add_job N'cleanup';";
  }
}

package io.tailrace.spark.source;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.model.ConnectionSpec;
import io.tailrace.core.time.ZoneNames;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.slf4j.LoggerFactory;

/**
 * The options of both formats, checked. Each format accepts the other's, so that one map serves
 * both.
 *
 * @param zone empty for {@code auto}
 * @param partitions empty for {@code auto}
 */
record SourceOptions(
    String captureInstance,
    ConnectionSpec connection,
    Optional<ZoneId> zone,
    Optional<StructType> columns,
    boolean includeCommandId,
    Optional<Integer> partitions,
    OfStream stream,
    OfSnapshot snapshot) {

  /** The start is {@link #EARLIEST}, {@link #LATEST} or an LSN. */
  record OfStream(
      String start,
      long maxRows,
      Optional<Long> maxCommits,
      boolean failOnDataLoss,
      boolean failOnDdl) {}

  /** A lock timeout of -1 waits for ever. */
  record OfSnapshot(
      Optional<Lsn> lsn,
      Optional<String> keys,
      Optional<String> chunks,
      boolean snapshotIsolation,
      int lockTimeoutMillis) {}

  static final String EARLIEST = "earliest";
  static final String LATEST = "latest";

  private static final long DEFAULT_MAX_ROWS = 1_000_000;
  private static final long MOST_PER_BATCH = 999_999_999_999_999_999L;
  private static final int MOST_PARTITIONS = 100_000;

  static SourceOptions parse(Map<String, String> given) {
    Options options = new Options(given);
    passOverPython(options);
    SourceOptions parsed =
        new SourceOptions(
            captureInstance(options),
            Login.parse(options),
            zone(options),
            options.text("columns").map(ddl -> columns(ddl, options)),
            options.flag("includeCommandId", true),
            options.isAuto("numPartitions")
                ? Optional.empty()
                : options.number("numPartitions", 1, MOST_PARTITIONS).map(Long::intValue),
            new OfStream(
                start(options),
                options.number("maxRowsPerBatch", 1, MOST_PER_BATCH).orElse(DEFAULT_MAX_ROWS),
                options.number("maxCommitsPerBatch", 1, MOST_PER_BATCH),
                options.flag("failOnDataLoss", true),
                options.choice("schemaChangePolicy", "classify", "fail").equals("fail")),
            new OfSnapshot(
                lsn(options, "snapshotLsn", "is not an LSN of up to 20 hex digits"),
                options.text("snapshotKeys"),
                options.text("snapshotChunks"),
                options.choice("isolationLevel", "readCommitted", "snapshot").equals("snapshot"),
                options.number("lockTimeoutMs", 0, Integer.MAX_VALUE).orElse(-1L).intValue()));
    options.warnOfUnread();
    return parsed;
  }

  int partitions(SparkSession session) {
    return partitions.orElseGet(() -> session.sparkContext().defaultParallelism());
  }

  private static void passOverPython(Options options) {
    if (options.text("tokenProvider").isPresent()) {
      throw options.bad(
          "tokenProvider",
          "names a Python function, which the JVM cannot call. Give accessToken, or let the"
              + " driver fetch tokens with Authentication=ActiveDirectoryMsi or ActiveDirectoryServicePrincipal in connectionString");
    }
    if (options.choice("backend", "mssql-python", "arrow-odbc", "fake").equals("fake")) {
      throw options.bad(
          "backend",
          "does not exist here. Leave it out, and for a test point connectionString at 'tailrace sim'");
    }
    options.number("arrowBatchSize", 1, MOST_PER_BATCH);
    for (String name : List.of("backend", "fakePath", "arrowBatchSize", "metricsPath")) {
      if (options.text(name).isPresent()) {
        LoggerFactory.getLogger(SourceOptions.class)
            .warn(
                "The option {} is for the Python package, and is ignored.{}",
                name,
                name.equals("metricsPath") ? " The metrics are in the query's progress." : "");
      }
    }
  }

  private static String captureInstance(Options options) {
    String name =
        options.required("captureInstance", "the name of a capture instance, such as dbo_orders");
    if (name.chars().anyMatch(character -> character == ']' || Character.isISOControl(character))) {
      throw options.bad("captureInstance", "holds ] or a control character");
    }
    return name;
  }

  private static Optional<ZoneId> zone(Options options) {
    return options
        .text("sourceTimeZone")
        .filter(name -> !options.isAuto("sourceTimeZone"))
        .map(
            name ->
                ZoneNames.parse(name)
                    .orElseThrow(
                        () ->
                            options.bad(
                                "sourceTimeZone",
                                "is neither auto nor a Windows or IANA zone name")));
  }

  private static StructType columns(String ddl, Options options) {
    try {
      return StructType.fromDDL(ddl);
    } catch (Exception unreadable) { // Scala throws its checked exceptions undeclared.
      throw options.bad(
          "columns",
          "is not a list like 'id INT, amount DECIMAL(18,2)': "
              + String.valueOf(unreadable.getMessage())
                  .strip()
                  .lines()
                  .findFirst()
                  .orElse("")
                  .replaceFirst("\\.? SQLSTATE.*", ""));
    }
  }

  private static String start(Options options) {
    String word = options.text("startingLsn").orElse(EARLIEST).toLowerCase(Locale.ROOT);
    return word.equals(EARLIEST) || word.equals(LATEST)
        ? word
        : lsn(options, "startingLsn", "is not earliest, latest or an LSN of up to 20 hex digits")
            .orElseThrow()
            .toString();
  }

  private static Optional<Lsn> lsn(Options options, String name, String problem) {
    try {
      return options.text(name).map(Lsn::parse);
    } catch (IllegalArgumentException unreadable) {
      throw options.bad(name, problem);
    }
  }
}

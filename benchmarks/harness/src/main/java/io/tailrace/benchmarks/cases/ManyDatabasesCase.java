package io.tailrace.benchmarks.cases;

import io.tailrace.benchmarks.Bench;
import io.tailrace.benchmarks.lake.DeltaRows;
import io.tailrace.benchmarks.lake.Lake;
import io.tailrace.benchmarks.lake.Mode;
import io.tailrace.benchmarks.report.Cost;
import io.tailrace.benchmarks.report.Figure;
import io.tailrace.benchmarks.report.Result;
import io.tailrace.benchmarks.report.Side;
import io.tailrace.benchmarks.source.Source;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The same number of tables in many databases and in one, each in a pipeline with a small heap. */
public record ManyDatabasesCase(Bench bench, Result result) {
  private static final int DATABASES = 100;
  private static final int TABLES_EACH = 50;
  private static final String HEAP = "512m";

  /** Databases that have the same number of tables, and their pipeline. */
  private record Estate(List<String> databases, int tablesEach, Lake lake) {
    @Override
    public String toString() {
      return "%,d tables in %s, `-Xmx%s`"
          .formatted(
              databases.size() * tablesEach,
              databases.size() == 1 ? "one database" : databases.size() + " databases",
              HEAP);
    }
  }

  public void run() throws Exception {
    int count = Math.max(2, bench.scaled(DATABASES));
    try (Source source = bench.source(1000)) {
      Estate many =
          load(
              source,
              "tenant_*",
              IntStream.range(0, count).mapToObj(i -> "tenant_" + i).toList(),
              TABLES_EACH);
      Estate one = load(source, Source.DATABASE, List.of(Source.DATABASE), count * TABLES_EACH);
      change(source, many);
      change(source, one);

      List<Cost> ofMany = new ArrayList<>();
      List<Cost> ofOne = new ArrayList<>();
      for (int i = 0; i < bench.runs(); i++) {
        ofMany.add(many.lake().run());
        ofOne.add(one.lake().run());
      }
      Side spread = result.add("A run with nothing to do, " + many, Lake.PROGRAM, ofMany);
      Side single = result.add("A run with nothing to do, " + one, Lake.PROGRAM, ofOne);
      result.add(
          Figure.ratio(
                  "Wall time of an idle run, over one database's", spread.wall(), single.wall())
              .mustNotPass(2));
      result.add(
          Figure.ratio("CPU time of an idle run, over one database's", spread.cpu(), single.cpu())
              .mustNotPass(2));
      check(source, many);
      check(source, one);
    }
  }

  /** Each row names its database and its table, so that one in the wrong place shows. */
  private Estate load(Source source, String pattern, List<String> databases, int tablesEach)
      throws Exception {
    for (String database : databases) {
      if (!database.equals(Source.DATABASE)) {
        source.create(database);
      }
      source.execute("USE " + database);
      for (int table = 0; table < tablesEach; table++) {
        source.execute(
            """
            CREATE TABLE dbo.t%1$d (id int PRIMARY KEY, amount int, note varchar(30));
            INSERT dbo.t%1$d VALUES (1, 0, '%2$s'), (2, 0, 't%1$d')"""
                .formatted(table, database));
        source.track("t" + table);
      }
      source.capture();
    }
    Lake lake =
        new Lake(
            bench.programs(),
            source,
            Mode.COPY_ON_WRITE,
            "schema: {source_catalog: '%s', source_schema: dbo, destination_catalog: '{source_catalog}'}"
                .formatted(pattern));
    lake.limitHeap(HEAP);
    Estate estate = new Estate(databases, tablesEach, lake);
    result.add("First load, " + estate, Lake.PROGRAM, List.of(lake.run()));
    return estate;
  }

  /** Changes every fiftieth table, and so one in each of the many databases. */
  private void change(Source source, Estate estate) throws Exception {
    for (String database : estate.databases()) {
      source.execute("USE " + database);
      for (int table = 0; table < estate.tablesEach(); table += TABLES_EACH) {
        source.execute("UPDATE dbo.t%d SET amount = 1 WHERE id = 1".formatted(table));
      }
      source.capture();
    }
    result.add(
        "A change in every fiftieth of " + estate, Lake.PROGRAM, List.of(estate.lake().run()));
  }

  private static void check(Source source, Estate estate) throws SQLException {
    for (String database : estate.databases()) {
      source.execute("USE " + database);
      for (int table = 0; table < estate.tablesEach(); table++) {
        DeltaRows.check(
            estate.lake().storage().resolve(database + "/dbo/t" + table),
            source,
            "SELECT * FROM dbo.t" + table);
      }
    }
  }
}

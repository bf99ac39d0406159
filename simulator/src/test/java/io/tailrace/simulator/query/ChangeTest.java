package io.tailrace.simulator.query;

import org.junit.jupiter.api.Test;

class ChangeTest extends SqlTest {
  @Test
  void fillsDefaultsIdentitiesAndComputedColumns() {
    sql.does(
        "CREATE TABLE t (id int IDENTITY(10, 5) PRIMARY KEY, qty int NOT NULL DEFAULT 4, twice AS qty * 2, note char(3))");
    sql.gives(
        "INSERT t VALUES (1, 'a'), (DEFAULT, NULL); INSERT t DEFAULT VALUES; SELECT * FROM t",
        "10,1,2,a   15,4,8,null 20,4,8,null");
    sql.gives(
        "UPDATE t SET qty += 1 WHERE id = 10; SELECT twice, @@IDENTITY FROM t WHERE id = 10",
        "4,20");
    sql.fails("INSERT t (id) VALUES (1)", 544);
    sql.fails("UPDATE t SET id = 1", 8102);
    sql.fails("UPDATE t SET twice = 1", 271);
    sql.gives(
        "SET IDENTITY_INSERT t ON; INSERT t (id) VALUES (100); SET IDENTITY_INSERT t OFF; INSERT t (qty) VALUES (0); SELECT MAX(id) FROM t",
        "105");
  }

  @Test
  void stampsEveryWriteWithANewRowVersion() {
    sql.gives(
        """
        CREATE TABLE t (id int PRIMARY KEY, v int, stamp rowversion);
        INSERT t (id) VALUES (1), (2);
        UPDATE t SET v = 1 WHERE id = 1;
        SELECT id FROM t ORDER BY stamp;
        """,
        "2 1");
    sql.fails("INSERT t VALUES (3, 3, 0x01)", 273);
  }

  @Test
  void aRefusedStatementLeavesNothingAndKeepsTheTransaction() {
    sql.does(
        "CREATE TABLE t (id int PRIMARY KEY, code varchar(3) UNIQUE, qty int NOT NULL CHECK (qty >= 0))");
    sql.does("BEGIN TRAN; INSERT t VALUES (1, 'a', 0), (2, NULL, 0)");
    sql.fails("INSERT t VALUES (3, 'b', 0), (1, 'c', 0)", 2627);
    sql.fails("INSERT t VALUES (3, 'A ', 0)", 2627);
    sql.fails("INSERT t VALUES (3, NULL, 0)", 2627);
    sql.fails("INSERT t VALUES (3, 'b', 0), (4, 'c', NULL)", 515);
    sql.fails("INSERT t VALUES (3, 'long', 0)", 2628);
    sql.fails("UPDATE t SET qty = 1 - id", 547);
    sql.fails("UPDATE t SET id = 7", 2627);
    sql.fails("INSERT t VALUES (3)", 213);
    sql.gives("COMMIT; SELECT * FROM t ORDER BY id", "1,a,0 2,null,0");
  }

  @Test
  void checksKeysAtTheEndOfTheStatement() {
    sql.does(
        "CREATE TABLE seat (id int PRIMARY KEY, tag char(1)); INSERT seat VALUES (1, 'a'), (2, 'b'), (3, 'c')");
    sql.gives("UPDATE seat SET id = id + 1; SELECT * FROM seat", "2,a 3,b 4,c");
    sql.gives("UPDATE seat SET id = 6 - id WHERE id IN (2, 4); SELECT * FROM seat", "2,c 3,b 4,a");
  }

  @Test
  void aFilteredIndexIsUniqueOnlyWithinItsFilter() {
    sql.does(
        "CREATE TABLE t (id int PRIMARY KEY, code int, live bit); CREATE UNIQUE INDEX one ON t (code) WHERE live = 1");
    sql.does("INSERT t VALUES (1, 7, 0), (2, 7, 0), (3, 7, 1)");
    sql.fails("UPDATE t SET live = 1 WHERE id = 1", 2601);
    sql.gives("SELECT COUNT(*) FROM t WHERE code = 7", "3");
  }

  @Test
  void changesOneOfSeveralIdenticalRows() {
    sql.does(
        "CREATE TABLE tally (gate int, note varchar(5)); INSERT tally VALUES (1, 'x'), (1, 'x'), (1, 'x')");
    sql.gives(
        "DELETE TOP (1) FROM tally; UPDATE TOP (1) tally SET note = 'y'; SELECT * FROM tally ORDER BY note",
        "1,x 1,y");
  }

  @Test
  void aStatementDoesNotSeeItsOwnWrites() {
    sql.does("CREATE TABLE t (a int PRIMARY KEY, b int); INSERT t VALUES (1, 5), (2, 6)");
    sql.gives("INSERT t SELECT a + 2, b FROM t; SELECT @@ROWCOUNT", "2");
    sql.gives(
        "UPDATE t SET b = (SELECT SUM(b) FROM t u WHERE u.a <= t.a); SELECT b FROM t",
        "5 11 16 22");
    sql.gives("UPDATE t SET a = b, b = a WHERE a = 1; SELECT * FROM t WHERE a = 5", "5,1");
  }

  @Test
  void changesEachJoinedRowOnce() {
    sql.does("CREATE TABLE t (id int PRIMARY KEY, v int); INSERT t VALUES (1, 0), (2, 0), (3, 0)");
    sql.gives(
        "UPDATE x SET v += 1 FROM t x JOIN (VALUES (1), (1), (2)) k(id) ON k.id = x.id; SELECT @@ROWCOUNT; SELECT v FROM t",
        "2 1 1 0");
    sql.gives(
        "UPDATE t SET v = k.v FROM (VALUES (3, 9)) k(id, v) WHERE k.id = t.id; SELECT v FROM t",
        "1 1 9");
    sql.gives(
        "DELETE t FROM t LEFT JOIN (VALUES (2)) k(id) ON k.id = t.id WHERE k.id IS NULL; SELECT id FROM t",
        "2");
  }

  @Test
  void outputsTheRowsBeforeAndAfter() {
    sql.does("CREATE TABLE t (id int IDENTITY PRIMARY KEY, v int)");
    sql.gives("INSERT t OUTPUT inserted.* VALUES (5), (6)", "1,5 2,6");
    sql.gives("UPDATE t SET v = v * 2 OUTPUT deleted.v, inserted.v WHERE id = 2", "6,12");
    sql.gives(
        "DECLARE @gone TABLE (v int); DELETE t OUTPUT deleted.v INTO @gone; SELECT v FROM @gone",
        "5 12");
  }

  @Test
  void mergesAllThreeKindsOfMatch() {
    sql.does("CREATE TABLE t (id int PRIMARY KEY, v int); INSERT t VALUES (1, 0), (2, 0), (3, 0)");
    sql.gives(
        """
        MERGE t AS x USING (VALUES (2, 20), (3, 0), (4, 40)) AS s(id, v) ON s.id = x.id
        WHEN MATCHED AND s.v <> x.v THEN UPDATE SET v = s.v
        WHEN NOT MATCHED THEN INSERT (id, v) VALUES (id, v)
        WHEN NOT MATCHED BY SOURCE THEN DELETE
        OUTPUT $action, deleted.id, s.id;
        SELECT * FROM t;
        """,
        "DELETE,1,null UPDATE,2,2 INSERT,null,4 2,20 3,0 4,40");
    sql.fails(
        "MERGE t USING (VALUES (2), (2)) AS s(id) ON s.id = t.id WHEN MATCHED THEN DELETE;", 8672);
  }

  @Test
  void foreignKeysRefuseOrCascade() {
    sql.does(
        """
        CREATE TABLE parent (id int PRIMARY KEY);
        CREATE TABLE strict (parent int REFERENCES parent (id));
        CREATE TABLE follower (parent int REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);
        INSERT parent VALUES (1), (2), (3);
        INSERT strict VALUES (1), (NULL);
        INSERT follower VALUES (1), (2), (3);
        """);
    sql.fails("INSERT strict VALUES (9)", 547);
    sql.fails("DELETE parent", 547);
    sql.gives(
        "UPDATE parent SET id = 7 WHERE id = 3; DELETE parent WHERE id = 2; SELECT * FROM follower",
        "1 7");
  }

  @Test
  void aTableVariableOutlivesARollback() {
    sql.gives(
        """
        CREATE TABLE #t (n int);
        DECLARE @t TABLE (n int);
        BEGIN TRAN; INSERT @t EXEC ('SELECT 1'); INSERT #t SELECT n FROM @t; UPDATE @t SET n += 1; ROLLBACK;
        SELECT (SELECT n FROM @t), (SELECT n FROM #t);
        """,
        "2,null");
  }

  @Test
  void alteringCarriesRowsOverOrRefuses() {
    sql.does(
        "CREATE TABLE t (id int PRIMARY KEY, n int, memo varchar(5)); INSERT t VALUES (1, 7, 'x'), (2, 7, NULL)");
    sql.fails("ALTER TABLE t ADD must int NOT NULL", 4901);
    sql.fails("ALTER TABLE t ALTER COLUMN memo varchar(5) NOT NULL", 515);
    sql.fails("ALTER TABLE t ADD CHECK (n < 7)", 547);
    sql.fails("CREATE UNIQUE INDEX u ON t (n)", 1505);
    sql.does("BEGIN TRAN; DELETE t WHERE id = 1; ALTER TABLE t DROP COLUMN n; ROLLBACK");
    sql.does(
        "ALTER TABLE t ADD doors int NOT NULL DEFAULT 4; ALTER TABLE t ALTER COLUMN n decimal(4,1); ALTER TABLE t DROP COLUMN memo");
    sql.gives("SELECT * FROM t", "1,7.0,4 2,7.0,4");
  }

  @Test
  void refusesALargeValueOnlyInACapturedColumn() {
    String insert = "INSERT t VALUES (%d, REPLICATE(CAST('x' AS varchar(max)), 65537))";
    sql.does("CREATE TABLE t (id int PRIMARY KEY, body varchar(max)); " + insert.formatted(1));
    sql.does(
        "EXEC sys.sp_cdc_enable_db; EXEC sys.sp_cdc_enable_table 'dbo', 't', @role_name = NULL");
    sql.fails(insert.formatted(2), 7139);
    sql.does("UPDATE t SET id = 3");
  }
}

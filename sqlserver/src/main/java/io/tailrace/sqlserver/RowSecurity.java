package io.tailrace.sqlserver;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.TableName;
import io.tailrace.sqlserver.schema.Concealment;
import io.tailrace.sqlserver.schema.TableDescription;
import java.sql.ResultSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Row-level security filters a table for every login, with no sign of it. Many logins cannot see
 * the policy, and a policy may let this one read all. So the rows that it can count are compared
 * with those that the catalog has.
 */
public final class RowSecurity {

  /** A count of a larger table takes too long to be made on the mere chance of a policy. */
  private static final long MOST_ROWS_ON_CHANCE = 10_000_000;

  private static final int TRIES = 3;

  static final String SEES_POLICIES =
      "ISNULL(HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION'), 0)";

  /** The rows that the login counts, between two looks at the catalog. */
  record Count(long before, long seen, long after, Optional<String> policy) {

    /** Writers can make a count come out low. With no policy in sight, it must be clearly so. */
    boolean isShort() {
      long lacking = Math.min(before, after) - seen;
      return lacking
          > (policy.isPresent() || before == after ? 0 : Math.abs(after - before) + before / 100);
    }
  }

  private final Queries queries;

  RowSecurity(Queries queries) {
    this.queries = queries;
  }

  /**
   * Selects the id of each of these tables that has a filter, and its policy's name. That is a scan
   * of the catalog, which would wait for any open DDL.
   */
  static String policies(String objectIds) {
    return """
        SELECT p.target_object_id, s.name FROM sys.security_predicates AS p WITH (NOLOCK)
        JOIN sys.security_policies AS s WITH (NOLOCK) ON s.object_id = p.object_id
        WHERE p.target_object_id IN (%s) AND p.predicate_type = 0 AND s.is_enabled = 1;"""
        .formatted(objectIds);
  }

  /**
   * As {@link #requireAllRows}, for a table that has not been read.
   *
   * @return false if that was not tested, although the table may have a policy
   */
  public boolean test(TableDescription table) {
    Concealment hidden = table.concealment();
    if (hidden.policy().isEmpty() && table.estimatedRows() > MOST_ROWS_ON_CHANCE) {
      return hidden.seesPolicies();
    }
    if (hidden.mayHideRows()) {
      table.columns().stream()
          .filter(column -> table.captured(column.id()).isPresent())
          .filter(column -> !column.computed() && !hidden.maskedColumns().contains(column.name()))
          .findFirst()
          .ifPresent(column -> requireAllRows(table.name(), table.objectId(), column.name()));
    }
    return true;
  }

  /**
   * Throws if the login reads fewer rows than the table has.
   *
   * @param column one that it may read. A count that named none would need a grant on them all.
   */
  public void requireAllRows(TableName table, int objectId, String column) {
    for (int tries = 1; ; tries++) {
      Count count = count(table, objectId, column);
      if (!count.isShort()) {
        return;
      }
      if (tries == TRIES) {
        throw hidden(table, count);
      }
    }
  }

  public static String grant(@Nullable String user) {
    return Grants.grant("VIEW DEFINITION", user);
  }

  /** It counts uncommitted rows, as the catalog does, and so it takes no lock either. */
  private Count count(TableName table, int objectId, String column) {
    String name = SqlBatch.name(table);
    String catalog =
        "SELECT ISNULL(SUM([rows]), 0), ISNULL(%s, 0) FROM sys.partitions WHERE object_id = %s AND index_id IN (0, 1);"
            .formatted(SqlBatch.objectId(name), objectId);
    SqlBatch batch =
        SqlBatch.of(catalog)
            .add(
                "SELECT COUNT_BIG(ISNULL(DATALENGTH(c.%s), 0)) FROM %s AS c WITH (READUNCOMMITTED);"
                    .formatted(SqlBatch.name(column), name))
            .add(catalog)
            .add(policies(String.valueOf(objectId)));
    return queries.read(
        name,
        batch,
        results -> {
          long before = results.row().getLong(1);
          long seen = results.row().getLong(1);
          ResultSet after = results.row();
          if (after.getInt(2) != objectId) {
            throw new SchemaDrift("the name %s passed to another table".formatted(table));
          }
          return new Count(
              before,
              seen,
              after.getLong(1),
              results.list(row -> row.getString(2)).stream().findFirst());
        });
  }

  private TailraceException hidden(TableName table, Count count) {
    String user = queries.connections().errors().user();
    String exempt =
        "Ask a DBA to let the policy's predicate pass every row%s."
            .formatted(user == null ? "" : " for the user " + user);
    return new TailraceException(
        ErrorCode.PERMISSION_MISSING,
        "The login reads %s of the %s rows of %s: %s."
            .formatted(
                count.seen(),
                count.after(),
                table,
                count
                    .policy()
                    .map("the row-level security policy %s hides the rest"::formatted)
                    .orElse("a row-level security policy seems to hide the rest")),
        count.policy().isPresent()
            ? exempt
            : "%s If the table has no policy, this lets Tailrace see that: %s"
                .formatted(exempt, grant(user)));
  }
}

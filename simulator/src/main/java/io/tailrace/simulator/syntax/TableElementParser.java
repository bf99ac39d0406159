package io.tailrace.simulator.syntax;

import io.tailrace.simulator.syntax.Ddl.CheckDefinition;
import io.tailrace.simulator.syntax.Ddl.ColumnDefinition;
import io.tailrace.simulator.syntax.Ddl.Constraint;
import io.tailrace.simulator.syntax.Ddl.DefaultDefinition;
import io.tailrace.simulator.syntax.Ddl.ForeignKeyDefinition;
import io.tailrace.simulator.syntax.Ddl.Identity;
import io.tailrace.simulator.syntax.Ddl.IndexDefinition;
import io.tailrace.simulator.syntax.Ddl.IndexKind;
import io.tailrace.simulator.syntax.Ddl.KeyPart;
import io.tailrace.simulator.syntax.Ddl.Period;
import io.tailrace.simulator.syntax.Ddl.Stored;
import io.tailrace.simulator.syntax.Ddl.TableElements;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses the columns, constraints and indexes of a table. */
final class TableElementParser {
  private static final Set<String> CONSTRAINT_WORDS =
      Set.of(
          "CONSTRAINT", "PRIMARY", "UNIQUE", "CHECK", "DEFAULT", "FOREIGN", "REFERENCES", "INDEX");

  private final Tokens tokens;
  private final ExpressionParser expressions;

  TableElementParser(Tokens tokens, ExpressionParser expressions) {
    this.tokens = tokens;
    this.expressions = expressions;
  }

  TableElements elements() {
    List<ColumnDefinition> columns = new ArrayList<>();
    List<Constraint> constraints = new ArrayList<>();
    do {
      if (tokens.accept("PERIOD", "FOR", "SYSTEM_TIME")) {
        // The two columns have already said which end of the period each is.
        tokens.skipParenthesized();
      } else if (atConstraint()) {
        constraints.add(constraint(null));
      } else {
        columns.add(column(constraints));
      }
    } while (tokens.accept(",") && !tokens.at(")"));
    return new TableElements(columns, constraints);
  }

  /** Adds the constraints that are written on the column to the list. */
  ColumnDefinition column(List<Constraint> constraints) {
    String name = tokens.identifier();
    Stored computed = tokens.accept("AS") ? expressions.stored(expressions::scalar) : null;
    TypeName type = computed == null ? TypeParser.type(tokens) : null;
    String collation = null;
    Boolean nullable = null;
    Identity identity = null;
    Period period = Period.NONE;
    Set<String> flags = new HashSet<>();
    while (true) {
      if (tokens.accept("COLLATE")) {
        collation = tokens.identifier();
      } else if (tokens.accept("NULL")) {
        nullable = true;
      } else if (tokens.accept("NOT", "NULL")) {
        nullable = false;
      } else if (tokens.accept("IDENTITY")) {
        identity = tokens.at("(") ? tokens.parenthesized(this::identity) : new Identity(1, 1);
      } else if (tokens.accept("GENERATED", "ALWAYS", "AS", "ROW")) {
        period = tokens.word().equals("START") ? Period.ROW_START : Period.ROW_END;
      } else if (tokens.accept("COLUMN_SET", "FOR", "ALL_SPARSE_COLUMNS")) {
        flags.add("COLUMN_SET");
      } else if (tokens.at("PERSISTED") || tokens.at("SPARSE") || tokens.at("HIDDEN")) {
        flags.add(tokens.word());
      } else if (tokens.accept("MASKED")) {
        mask();
        flags.add("MASKED");
      } else if (tokens.at("ENCRYPTED") || tokens.at("FILESTREAM")) {
        throw tokens.notImplemented(tokens.word() + " columns");
      } else if (atConstraint()) {
        constraints.add(constraint(name));
      } else if (!tokens.accept("ROWGUIDCOL") && !tokens.accept("NOT", "FOR", "REPLICATION")) {
        return new ColumnDefinition(
            name,
            type,
            computed,
            flags.contains("PERSISTED"),
            collation,
            nullable,
            identity,
            flags.contains("SPARSE"),
            flags.contains("COLUMN_SET"),
            period,
            flags.contains("HIDDEN"),
            flags.contains("MASKED"));
      }
    }
  }

  /** What follows MASKED. */
  void mask() {
    tokens.expect("WITH", "(", "FUNCTION", "=");
    if (!tokens.string().equalsIgnoreCase("default()")) {
      throw tokens.notImplemented("masks other than default()");
    }
    tokens.expect(")");
  }

  private Identity identity() {
    long seed = tokens.integer();
    tokens.expect(",");
    return new Identity(seed, tokens.integer());
  }

  private boolean atConstraint() {
    return CONSTRAINT_WORDS.contains(tokens.peek().key());
  }

  private Constraint constraint(@Nullable String column) {
    String name = tokens.accept("CONSTRAINT") ? tokens.identifier() : null;
    if (tokens.accept("PRIMARY", "KEY")) {
      return index(name, IndexKind.PRIMARY_KEY, clustered(), column);
    }
    if (tokens.accept("UNIQUE")) {
      return index(name, IndexKind.UNIQUE_CONSTRAINT, clustered(), column);
    }
    if (tokens.accept("INDEX")) {
      String indexName = tokens.identifier();
      IndexKind kind = tokens.accept("UNIQUE") ? IndexKind.UNIQUE_INDEX : IndexKind.INDEX;
      Boolean clustered = clustered();
      return index(
          indexName,
          tokens.accept("COLUMNSTORE") ? IndexKind.COLUMNSTORE : kind,
          clustered,
          column);
    }
    if (tokens.accept("CHECK")) {
      return new CheckDefinition(
          name, expressions.stored(() -> tokens.parenthesized(expressions::condition)));
    }
    if (tokens.accept("DEFAULT")) {
      Stored value = expressions.stored(expressions::scalar);
      if (column == null) {
        tokens.expect("FOR");
      }
      return new DefaultDefinition(
          name,
          column == null ? tokens.identifier() : column,
          value,
          tokens.accept("WITH", "VALUES"));
    }
    return foreignKey(name, column);
  }

  private Constraint foreignKey(@Nullable String name, @Nullable String column) {
    tokens.accept("FOREIGN", "KEY");
    List<String> columns =
        column == null || tokens.at("(")
            ? tokens.parenthesizedList(tokens::identifier)
            : List.of(column);
    tokens.expect("REFERENCES");
    Name parent = tokens.name();
    List<String> parentColumns = tokens.optionalColumns();
    Map<String, String> actions = new HashMap<>();
    while (tokens.accept("ON")) {
      actions.put(
          tokens.word(),
          tokens.accept("CASCADE") ? "CASCADE" : tokens.word() + " " + tokens.word());
    }
    return new ForeignKeyDefinition(
        name,
        columns,
        parent,
        parentColumns,
        actions.getOrDefault("DELETE", "NO ACTION"),
        actions.getOrDefault("UPDATE", "NO ACTION"));
  }

  @Nullable Boolean clustered() {
    if (tokens.accept("CLUSTERED")) {
      return true;
    }
    return tokens.accept("NONCLUSTERED") ? Boolean.FALSE : null;
  }

  /** The part of an index from its key on. */
  IndexDefinition index(
      @Nullable String name, IndexKind kind, @Nullable Boolean clustered, @Nullable String column) {
    List<KeyPart> key;
    if (column != null && !tokens.at("(")) {
      key = List.of(new KeyPart(column, false));
    } else if (kind == IndexKind.COLUMNSTORE && !tokens.at("(")) {
      key = List.of();
    } else {
      key =
          tokens.parenthesizedList(
              () ->
                  new KeyPart(tokens.identifier(), !tokens.accept("ASC") && tokens.accept("DESC")));
    }
    List<String> included =
        tokens.accept("INCLUDE") ? tokens.parenthesizedList(tokens::identifier) : List.of();
    Stored filter = tokens.accept("WHERE") ? expressions.stored(expressions::condition) : null;
    storageOptions();
    return new IndexDefinition(name, kind, clustered, key, included, filter);
  }

  /** Passes over options and filegroups, and refuses those that would change behaviour. */
  void storageOptions() {
    while (true) {
      if (tokens.at("WITH", "(")) {
        tokens.next();
        for (int ahead = 1; !tokens.peek(ahead).key().matches("\\)|"); ahead++) {
          String option = tokens.peek(ahead).key();
          if (option.matches("IGNORE_DUP_KEY|SYSTEM_VERSIONING|MEMORY_OPTIMIZED|DROP_EXISTING")
              && tokens.peek(ahead + 2).key().equals("ON")) {
            throw tokens.notImplemented(option);
          }
        }
        tokens.skipParenthesized();
      } else if (tokens.acceptAny("ON", "TEXTIMAGE_ON")) {
        tokens.next();
        if (tokens.at("(")) {
          throw tokens.notImplemented("partition schemes");
        }
      } else {
        return;
      }
    }
  }
}

package io.tailrace.simulator.syntax;

import io.tailrace.simulator.syntax.Ddl.AddToTable;
import io.tailrace.simulator.syntax.Ddl.AlterColumn;
import io.tailrace.simulator.syntax.Ddl.AlterDatabase;
import io.tailrace.simulator.syntax.Ddl.AlterIndex;
import io.tailrace.simulator.syntax.Ddl.ColumnDefinition;
import io.tailrace.simulator.syntax.Ddl.Constraint;
import io.tailrace.simulator.syntax.Ddl.CreateDatabase;
import io.tailrace.simulator.syntax.Ddl.CreateIndex;
import io.tailrace.simulator.syntax.Ddl.CreateSchema;
import io.tailrace.simulator.syntax.Ddl.CreateTable;
import io.tailrace.simulator.syntax.Ddl.CreateType;
import io.tailrace.simulator.syntax.Ddl.Drop;
import io.tailrace.simulator.syntax.Ddl.DropFromTable;
import io.tailrace.simulator.syntax.Ddl.DropIndex;
import io.tailrace.simulator.syntax.Ddl.Dropped;
import io.tailrace.simulator.syntax.Ddl.IndexKind;
import io.tailrace.simulator.syntax.Ddl.ObjectKind;
import io.tailrace.simulator.syntax.Ddl.SwitchTable;
import io.tailrace.simulator.syntax.Ddl.TransferObject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Parses what follows CREATE, ALTER and DROP. */
final class DdlParser {
  private final Tokens tokens;
  private final TableElementParser tables;
  private final DclParser principals;
  private final PolicyParser policies;

  DdlParser(Tokens tokens, TableElementParser tables, DclParser principals, PolicyParser policies) {
    this.policies = policies;
    this.tokens = tokens;
    this.tables = tables;
    this.principals = principals;
  }

  Statement create() {
    if (tokens.accept("TABLE")) {
      var create = new CreateTable(tokens.name(), tokens.parenthesized(tables::elements));
      tables.storageOptions();
      return create;
    }
    if (tokens.accept("DATABASE")) {
      return new CreateDatabase(
          tokens.identifier(), tokens.accept("COLLATE") ? tokens.identifier() : null);
    }
    if (tokens.accept("SCHEMA")) {
      var create = new CreateSchema(tokens.identifier());
      if (tokens.accept("AUTHORIZATION") && !tokens.identifier().equalsIgnoreCase("dbo")) {
        throw tokens.notImplemented("schemas with an owner other than dbo");
      }
      return create;
    }
    if (tokens.accept("TYPE")) {
      Name name = tokens.name();
      if (tokens.at("AS")) {
        throw tokens.notImplemented("table types");
      }
      tokens.expect("FROM");
      return new CreateType(
          name, TypeParser.type(tokens), tokens.accept("NULL") || !tokens.accept("NOT", "NULL"));
    }
    if (tokens.peek().key().matches("UNIQUE|CLUSTERED|NONCLUSTERED|COLUMNSTORE|INDEX")) {
      return createIndex();
    }
    if (tokens.accept("FUNCTION")) {
      return policies.function();
    }
    if (tokens.accept("SECURITY", "POLICY")) {
      return policies.create();
    }
    if (tokens.accept("AVAILABILITY", "GROUP")) {
      String name = tokens.identifier();
      tokens.expect("FOR", "DATABASE");
      return new Ddl.CreateAvailabilityGroup(name, tokens.identifier());
    }
    return principals.create();
  }

  private Ddl createIndex() {
    IndexKind kind = tokens.accept("UNIQUE") ? IndexKind.UNIQUE_INDEX : IndexKind.INDEX;
    Boolean clustered = tables.clustered();
    if (tokens.accept("COLUMNSTORE")) {
      kind = IndexKind.COLUMNSTORE;
    }
    tokens.expect("INDEX");
    String name = tokens.identifier();
    tokens.expect("ON");
    return new CreateIndex(tokens.name(), tables.index(name, kind, clustered, null));
  }

  Statement alter() {
    if (tokens.accept("TABLE")) {
      return alterTable(tokens.name());
    }
    if (tokens.accept("DATABASE")) {
      return alterDatabase();
    }
    if (tokens.accept("SCHEMA")) {
      String schema = tokens.identifier();
      tokens.expect("TRANSFER");
      tokens.accept("OBJECT", "::");
      return new TransferObject(schema, tokens.name());
    }
    if (tokens.at("INDEX", "ALL")) {
      throw tokens.notImplemented("ALTER INDEX ALL");
    }
    if (tokens.accept("INDEX")) {
      String index = tokens.identifier();
      tokens.expect("ON");
      Name table = tokens.name();
      boolean disable = tokens.accept("DISABLE");
      if (!disable && !tokens.acceptAny("REBUILD", "REORGANIZE")) {
        throw tokens.unexpected();
      }
      tables.storageOptions();
      return new AlterIndex(table, index, disable);
    }
    if (tokens.accept("SECURITY", "POLICY")) {
      return policies.alter();
    }
    if (tokens.accept("AVAILABILITY", "GROUP")) {
      String name = tokens.identifier();
      if (!tokens.accept("FAILOVER")) {
        throw tokens.notImplemented("ALTER AVAILABILITY GROUP ... " + tokens.word());
      }
      return new Ddl.FailOver(name);
    }
    return principals.alter();
  }

  private Ddl alterTable(Name table) {
    boolean validate = tokens.accept("WITH", "CHECK") || !tokens.accept("WITH", "NOCHECK");
    if (tokens.accept("ADD")) {
      return new AddToTable(table, tables.elements(), validate);
    }
    if (tokens.accept("ALTER", "COLUMN")) {
      int mark = tokens.mark();
      String name = tokens.identifier();
      if (tokens.accept("DROP", "MASKED")) {
        return new Ddl.SetMask(table, name, false);
      }
      if (tokens.accept("ADD", "MASKED")) {
        tables.mask();
        return new Ddl.SetMask(table, name, true);
      }
      tokens.reset(mark);
      List<Constraint> constraints = new ArrayList<>();
      ColumnDefinition column = tables.column(constraints);
      if (!constraints.isEmpty() || column.type() == null || column.identity() != null) {
        tokens.reset(mark + 2);
        throw tokens.unexpected();
      }
      tables.storageOptions();
      return new AlterColumn(table, column);
    }
    if (tokens.at("ENABLE", "CHANGE_TRACKING") || tokens.at("DISABLE", "CHANGE_TRACKING")) {
      return TrackingParser.table(tokens, table);
    }
    if (tokens.accept("SWITCH", "TO")) {
      return new SwitchTable(table, tokens.name());
    }
    if (!tokens.accept("DROP")) {
      if (tokens.peek().key().matches("SWITCH|SET|CHECK|NOCHECK|ENABLE|DISABLE|REBUILD")) {
        throw tokens.notImplemented("this form of ALTER TABLE ... " + tokens.word());
      }
      throw tokens.unexpected();
    }
    List<Dropped> dropped = new ArrayList<>();
    boolean column = false;
    do {
      column = tokens.accept("COLUMN") || (!tokens.accept("CONSTRAINT") && column);
      boolean ifExists = tokens.accept("IF", "EXISTS");
      dropped.add(new Dropped(tokens.identifier(), column, ifExists));
    } while (tokens.accept(","));
    return new DropFromTable(table, dropped);
  }

  private Ddl alterDatabase() {
    String name = tokens.accept("CURRENT") ? null : tokens.identifier();
    if (tokens.at("COLLATE") || tokens.at("MODIFY") || tokens.at("ADD")) {
      throw tokens.notImplemented("ALTER DATABASE ... " + tokens.word());
    }
    tokens.expect("SET");
    if (tokens.accept("CHANGE_TRACKING")) {
      return TrackingParser.database(tokens, name);
    }
    Map<String, String> settings = new LinkedHashMap<>();
    do {
      if (tokens.at("CHANGE_TRACKING")) {
        throw TrackingParser.notAlone(tokens);
      }
      String option = tokens.word();
      boolean bare = option.matches("\\w+_USER|READ_ONLY|READ_WRITE|ONLINE|OFFLINE");
      tokens.accept("=");
      settings.put(option, bare ? "" : tokens.next().text().toUpperCase(Locale.ROOT));
    } while (tokens.accept(","));
    if (tokens.accept("WITH", "ROLLBACK", "IMMEDIATE")) {
      settings.put("ROLLBACK", "IMMEDIATE");
    }
    tokens.accept("WITH", "NO_WAIT");
    return new AlterDatabase(name, settings);
  }

  Statement drop() {
    for (ObjectKind kind : ObjectKind.values()) {
      if (tokens.accept(kind.name().split("_"))) {
        boolean ifExists = tokens.accept("IF", "EXISTS");
        return new Drop(kind, tokens.commaList(tokens::name), ifExists);
      }
    }
    if (!tokens.accept("INDEX")) {
      return principals.drop();
    }
    boolean ifExists = tokens.accept("IF", "EXISTS");
    List<String> parts = tokens.parts();
    int last = parts.size() - 1;
    if (last > 0) {
      return new DropIndex(tokens.name(parts.subList(0, last)), parts.get(last), ifExists);
    }
    tokens.expect("ON");
    return new DropIndex(tokens.name(), parts.get(0), ifExists);
  }
}

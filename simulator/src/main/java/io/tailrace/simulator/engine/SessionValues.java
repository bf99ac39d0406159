package io.tailrace.simulator.engine;

import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.SystemFunction;
import io.tailrace.simulator.engine.ddl.TemporaryTables;
import io.tailrace.simulator.engine.system.SchemaObject;
import io.tailrace.simulator.engine.system.ServerFunctions;
import io.tailrace.simulator.engine.system.Versions;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypedValue;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@code @@} variables, and the functions that read the session or its frame. */
record SessionValues(Frame frame) {
  private static final SqlType IDENTITY = SqlType.numeric(38, 0);

  Optional<TypedValue> global(String name) {
    SessionState session = frame.session;
    return Optional.ofNullable(
        switch (name.toUpperCase(Locale.ROOT)) {
          case "@@ROWCOUNT" -> integer((int) session.rowCount);
          case "@@ERROR" -> integer(session.lastErrorNumber);
          case "@@TRANCOUNT" -> integer(session.transactions().count());
          case "@@NESTLEVEL" -> integer(frame.depth);
          case "@@LOCK_TIMEOUT" -> integer(session.settings().lockTimeoutMillis());
          case "@@TEXTSIZE" -> integer(Integer.MAX_VALUE);
          case "@@MAX_CONNECTIONS" -> integer(32_767);
          case "@@SPID" -> new TypedValue(SqlType.SMALLINT, session.client().sessionId());
          case "@@DATEFIRST" -> new TypedValue(SqlType.TINYINT, 7);
          case "@@MAX_PRECISION" -> new TypedValue(SqlType.TINYINT, 38);
          case "@@IDENTITY" -> new TypedValue(IDENTITY, identity(session.lastIdentity));
          case "@@VERSION" ->
              new TypedValue(SqlType.nvarchar(300), Versions.banner(session.engine().server()));
          case "@@SERVERNAME" -> new TypedValue(SqlType.SYSNAME, ServerFunctions.SERVER_NAME);
          case "@@SERVICENAME" -> new TypedValue(SqlType.SYSNAME, "MSSQLSERVER");
          case "@@LANGUAGE" -> new TypedValue(SqlType.SYSNAME, "us_english");
          case "@@DBTS" ->
              new TypedValue(
                  SqlType.varbinary(8),
                  ByteBuffer.allocate(8)
                      .putLong(session.catalog().database().lastRowVersion())
                      .array());
          default -> null;
        });
  }

  Optional<SystemFunction> function(Name name) {
    SessionState session = frame.session;
    return Optional.ofNullable(
        switch (name.schema() == null ? name.object().toUpperCase(Locale.ROOT) : "") {
          case "ERROR_NUMBER" -> ofError(SqlType.INT, caught -> caught.error.number());
          case "ERROR_SEVERITY" -> ofError(SqlType.INT, caught -> caught.error.severity());
          case "ERROR_STATE" -> ofError(SqlType.INT, caught -> caught.error.state());
          case "ERROR_LINE" -> ofError(SqlType.INT, caught -> caught.line);
          case "ERROR_MESSAGE" ->
              ofError(SqlType.nvarchar(4000), caught -> cut(caught.error.text()));
          case "ERROR_PROCEDURE" ->
              ofError(
                  SqlType.SYSNAME, caught -> caught.procedure.isEmpty() ? null : caught.procedure);
          case "XACT_STATE" ->
              of(
                  SqlType.SMALLINT,
                  () ->
                      session.transactions().isUncommittable()
                          ? -1
                          : Math.min(1, session.transactions().count()));
          case "ROWCOUNT_BIG" -> of(SqlType.BIGINT, () -> session.rowCount);
          case "SCOPE_IDENTITY" -> of(IDENTITY, () -> identity(frame.lastIdentity()));
          case "APP_NAME" -> of(SqlType.SYSNAME, () -> session.login().program());
          case "HOST_NAME" -> of(SqlType.SYSNAME, () -> session.login().host());
          case "OBJECT_ID" ->
              SystemFunction.strict(
                  SqlType.INT, "@name nvarchar(776), @type char(2) = NULL", this::objectId);
          default -> null;
        });
  }

  private @Nullable Integer objectId(Caller caller, @Nullable Object[] values) {
    Name name = Name.parse((String) values[0]).orElse(Name.of(""));
    Predicate<String> wanted =
        type -> values[1] == null || type.equalsIgnoreCase((String) values[1]);
    if (TemporaryTables.isTemporary(name)) {
      return frame
          .temporaryTables
          .find(name.object())
          .filter(table -> "tempdb".equalsIgnoreCase(name.database()) && wanted.test("U "))
          .map(Table::objectId)
          .orElse(null);
    }
    MemoryEngine engine = frame.session.engine();
    return caller
        .at(name)
        .flatMap(
            inside ->
                SchemaObject.find(inside, name)
                    .filter(object -> wanted.test(object.type()))
                    .map(SchemaObject::id)
                    .or(
                        () ->
                            engine
                                .capture()
                                .tableFunctionId(inside, name)
                                .filter(id -> wanted.test("IF")))
                    .or(
                        () ->
                            engine
                                .system()
                                .objectId(name)
                                .filter(id -> !"U ".equalsIgnoreCase((String) values[1]))))
        .orElse(null);
  }

  private SystemFunction ofError(SqlType type, Function<Unwind.Caught, @Nullable Object> read) {
    return of(type, () -> frame.session.handled == null ? null : read.apply(frame.session.handled));
  }

  private static SystemFunction of(SqlType type, Supplier<@Nullable Object> value) {
    return new SystemFunction(type, "", (caller, values) -> value.get());
  }

  private static String cut(String text) {
    return text.substring(0, Math.min(text.length(), 4000));
  }

  private static TypedValue integer(int value) {
    return new TypedValue(SqlType.INT, value);
  }

  private static @Nullable BigDecimal identity(@Nullable Long value) {
    return value == null ? null : BigDecimal.valueOf(value);
  }
}

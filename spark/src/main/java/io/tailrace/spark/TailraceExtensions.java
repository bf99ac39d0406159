package io.tailrace.spark;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.spark.eventlog.EventLogTable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Function1;
import scala.Option;
import scala.Tuple3;
import scala.collection.immutable.Seq;
import scala.runtime.BoxedUnit;

/**
 * Adds {@code event_log('<pipeline id>')} to Spark SQL, when {@code spark.sql.extensions} lists it.
 */
public final class TailraceExtensions implements SparkSessionExtensionsProvider {
  private static final String NAME = "event_log";

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    Function1<Seq<Expression>, LogicalPlan> function = TailraceExtensions::eventLog;
    extensions.injectTableFunction(
        new Tuple3<>(
            new FunctionIdentifier(NAME),
            new ExpressionInfo(getClass().getName(), NAME),
            function));
    return BoxedUnit.UNIT;
  }

  private static LogicalPlan eventLog(Seq<Expression> arguments) {
    if (arguments.size() == 1
        && arguments.head().foldable()
        && arguments.head().eval(null) instanceof UTF8String id) {
      return DataSourceV2Relation.create(
          new EventLogTable(SparkSession.active(), id.toString()), Option.empty(), Option.empty());
    }
    throw new TailraceException(
        ErrorCode.INVALID_USAGE,
        "event_log() takes one constant text, the name of a pipeline.",
        "Write it like event_log('shop').");
  }
}

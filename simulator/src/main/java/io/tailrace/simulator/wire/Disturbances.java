package io.tailrace.simulator.wire;

import io.tailrace.simulator.endpoint.Cancelled;
import io.tailrace.simulator.value.SqlError;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/** Carries out what an interceptor asks for. */
record Disturbances(
    Response response, CountDownLatch cancelled, CountDownLatch closed, Runnable closeConnection)
    implements Exchange {
  @Override
  public void refuse(SqlError error) {
    throw error;
  }

  @Override
  public void hang() {
    endAfter(cancelled);
  }

  @Override
  public void fallSilent() {
    endAfter(closed);
  }

  @Override
  public void disconnect() {
    closeConnection.run();
    throw new Cancelled();
  }

  @Override
  public void afterRows(long rows, Runnable action) {
    response.afterRows(rows, action);
  }

  @Override
  public void beforeStatement(Consumer<String> action) {
    response.beforeStatement(action);
  }

  private static void endAfter(CountDownLatch event) {
    try {
      event.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new Cancelled();
  }
}

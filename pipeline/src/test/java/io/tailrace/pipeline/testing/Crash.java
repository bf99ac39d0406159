package io.tailrace.pipeline.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.Cancellation;
import io.tailrace.pipeline.update.UpdateRequest;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Ends an update as a kill would: from that moment on nothing more reaches the storage. */
public final class Crash {
  private final Cancellation cancellation = new Cancellation();
  private Predicate<String> before = call -> false;
  private Predicate<String> after = call -> false;

  public void now() {
    cancellation.cancel();
  }

  public Crash before(Predicate<String> call) {
    before = call;
    return this;
  }

  public Crash after(Predicate<String> call) {
    after = call;
    return this;
  }

  /** Runs an update into the crash. */
  public void run(Rig rig) {
    rig.storage(Intercepted.by(this::around))
        .update(UpdateRequest.of(UpdateRequest.Cause.API_CALL), cancellation);
    rig.storage(UnaryOperator.identity());
    assertThat(cancellation.isCancelled()).as("the crash happened").isTrue();
  }

  private Object around(String call, Callable<Object> proceed) throws Exception {
    if (before.test(call)) {
      now();
    }
    if (cancellation.isCancelled()) {
      throw new IOException("killed");
    }
    Object result = proceed.call();
    if (after.test(call)) {
      now();
    }
    return result;
  }
}

package io.tailrace.simulator.endpoint;

/** Unwinds a request whose client has cancelled it or gone. TRY/CATCH does not see it. */
public final class Cancelled extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Cancelled() {
    super("The request was cancelled.", null, false, false);
  }
}

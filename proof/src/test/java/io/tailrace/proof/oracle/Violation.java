package io.tailrace.proof.oracle;

/** A guarantee that was broken. It is an error, so that the product cannot catch it. */
public final class Violation extends AssertionError {
  private static final long serialVersionUID = 1L;

  public Violation(String message, Throwable cause) {
    super(message, cause);
  }

  public static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new Violation(otherwise, null);
    }
  }
}

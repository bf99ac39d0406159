package io.tailrace.core.error;

/** The source is not as its catalog was read: the caller reads that again and starts over. */
public final class SchemaDrift extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public SchemaDrift(String what) {
    super(what);
  }
}

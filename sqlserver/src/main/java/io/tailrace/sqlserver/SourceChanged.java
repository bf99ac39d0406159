package io.tailrace.sqlserver;

/** The source is not as its catalog was read: the caller reads that again and starts over. */
public final class SourceChanged extends RuntimeException {
  private static final long serialVersionUID = 1L;

  SourceChanged(String what) {
    super(what);
  }
}

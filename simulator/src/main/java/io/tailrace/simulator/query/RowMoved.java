package io.tailrace.simulator.query;

/**
 * Another transaction changed a row between its reading and its claim. The statement runs again.
 */
final class RowMoved extends RuntimeException {
  private static final long serialVersionUID = 1L;

  RowMoved() {
    super("A row changed after it was read.", null, false, false);
  }
}

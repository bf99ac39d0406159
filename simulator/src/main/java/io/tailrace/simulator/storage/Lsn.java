package io.tailrace.simulator.storage;

import java.nio.ByteBuffer;

/** Log sequence numbers. Inside the simulator one is a positive {@code long}. */
public final class Lsn {
  private static final int RECORDS_PER_BLOCK = 200;
  private static final int BLOCKS_PER_FILE = 500;
  private static final int FIRST_FILE = 0x27;

  private Lsn() {}

  /** The {@code binary(10)} form: log file, block and record. It keeps the order. */
  public static byte[] bytes(long lsn) {
    long block = lsn / RECORDS_PER_BLOCK;
    return ByteBuffer.allocate(10)
        .putInt((int) (FIRST_FILE + block / BLOCKS_PER_FILE))
        .putInt((int) (0x10 + block % BLOCKS_PER_FILE * 8))
        .putShort((short) (1 + lsn % RECORDS_PER_BLOCK))
        .array();
  }
}

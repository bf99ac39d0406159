package io.tailrace.engine.task;

import io.tailrace.core.model.HashKey;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.SnapshotSplit;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts the bounds of a snapshot's splits, if the table hashes any column. The bounds are values
 * of its rows and are staged, but the source needs them back, so a hash would not do.
 */
record BoundCipher(Optional<HashKey> key) {
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;

  static BoundCipher of(TableLayout layout, @Nullable HashKey key) {
    return new BoundCipher(HashingSink.keyFor(layout, key));
  }

  List<String> encrypt(List<String> bound) {
    return key.map(own -> bound.stream().map(value -> encrypt(own, value)).toList()).orElse(bound);
  }

  SnapshotSplit decrypt(SnapshotSplit split) {
    return new SnapshotSplit(decrypt(split.after()), decrypt(split.through()));
  }

  private List<String> decrypt(List<String> bound) {
    return key.map(own -> bound.stream().map(value -> decrypt(own, value)).toList()).orElse(bound);
  }

  /** The nonce comes from the value, because a planner compares bounds for equality. */
  private static String encrypt(HashKey key, String value) {
    byte[] nonce = Arrays.copyOf(key.derive("nonce " + value), NONCE_BYTES);
    byte[] sealed = run(Cipher.ENCRYPT_MODE, key, nonce, value.getBytes(StandardCharsets.UTF_8));
    return HexFormat.of().formatHex(nonce) + HexFormat.of().formatHex(sealed);
  }

  private static String decrypt(HashKey key, String text) {
    byte[] nonce = HexFormat.of().parseHex(text, 0, 2 * NONCE_BYTES);
    byte[] sealed = HexFormat.of().parseHex(text.substring(2 * NONCE_BYTES));
    return new String(run(Cipher.DECRYPT_MODE, key, nonce, sealed), StandardCharsets.UTF_8);
  }

  private static byte[] run(int mode, HashKey key, byte[] nonce, byte[] input) {
    try {
      Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
      cipher.init(
          mode,
          new SecretKeySpec(key.derive("bounds"), "AES"),
          new GCMParameterSpec(TAG_BITS, nonce));
      return cipher.doFinal(input);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("A split's bound could not be converted", e);
    }
  }
}

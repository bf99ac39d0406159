package io.tailrace.core.model;

import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** The secret {@code hash_key}. It travels to executors, but is never stored or shown. */
public final class HashKey implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String ALGORITHM = "HmacSHA256";
  private static final int ID_BYTES = 8;

  private final String secret;
  private final String id;

  public HashKey(String secret) {
    this.secret = secret;
    this.id = HexFormat.of().formatHex(derive("id"), 0, ID_BYTES);
  }

  /** What a table stores to tell this key from another. The key cannot be had from it. */
  public String id() {
    return id;
  }

  /** For one thread. */
  public Mac newMac() {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(secret.getBytes(StandardCharsets.UTF_8), ALGORITHM));
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has " + ALGORITHM, e);
    }
  }

  /** 32 secret bytes for another use. No UTF-8 holds 0xFF, so they are never a value's hash. */
  public byte[] derive(String use) {
    Mac mac = newMac();
    mac.update((byte) 0xFF);
    return mac.doFinal(use.getBytes(StandardCharsets.UTF_8));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof HashKey key && secret.equals(key.secret);
  }

  @Override
  public int hashCode() {
    return id.hashCode();
  }

  @Override
  public String toString() {
    return "hash_key";
  }
}

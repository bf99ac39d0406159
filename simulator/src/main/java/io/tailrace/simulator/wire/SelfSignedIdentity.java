package io.tailrace.simulator.wire;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/**
 * A key and a certificate for localhost, made when the first client asks for TLS and kept only in
 * memory. The JDK has no public way to issue a certificate, so the few fields are encoded here.
 */
record SelfSignedIdentity(SSLContext context, String pem) {
  static final SelfSignedIdentity INSTANCE = generate();

  private static final int INTEGER = 0x02;
  private static final int BITS = 0x03;
  private static final int OCTETS = 0x04;
  private static final int OBJECT_ID = 0x06;
  private static final int UTF8_TEXT = 0x0C;
  private static final int UTC_TIME = 0x17;
  private static final int GENERAL_TIME = 0x18;
  private static final int SEQUENCE = 0x30;
  private static final int SET = 0x31;
  private static final int DNS_NAME = 0x82;
  private static final int IP_ADDRESS = 0x87;
  private static final int VERSION = 0xA0;
  private static final int EXTENSIONS = 0xA3;
  private static final String ECDSA_WITH_SHA256 = "2a8648ce3d040302";
  private static final String COMMON_NAME = "550403";
  private static final String ALTERNATIVE_NAMES = "551d11";

  private static SelfSignedIdentity generate() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(256);
      KeyPair keys = generator.generateKeyPair();
      byte[] encoded = certificate(keys);
      Certificate certificate =
          CertificateFactory.getInstance("X.509")
              .generateCertificate(new ByteArrayInputStream(encoded));
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setKeyEntry("server", keys.getPrivate(), new char[0], new Certificate[] {certificate});
      KeyManagerFactory managers =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      managers.init(store, new char[0]);
      SSLContext context = SSLContext.getInstance("TLS");
      // Clients present no certificates, so there is no trust store to load.
      context.init(managers.getKeyManagers(), new TrustManager[0], null);
      String base64 = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(encoded);
      return new SelfSignedIdentity(
          context, "-----BEGIN CERTIFICATE-----\n" + base64 + "\n-----END CERTIFICATE-----\n");
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("This JDK cannot make a TLS certificate.", e);
    }
  }

  private static byte[] certificate(KeyPair keys) throws GeneralSecurityException {
    byte[] algorithm = field(SEQUENCE, objectId(ECDSA_WITH_SHA256));
    byte[] name =
        field(
            SEQUENCE,
            field(SET, field(SEQUENCE, objectId(COMMON_NAME), text(UTF8_TEXT, "localhost"))));
    byte[] hosts =
        field(SEQUENCE, text(DNS_NAME, "localhost"), field(IP_ADDRESS, new byte[] {127, 0, 0, 1}));
    byte[] content =
        field(
            SEQUENCE,
            field(VERSION, field(INTEGER, new byte[] {2})),
            field(INTEGER, new BigInteger(63, ThreadLocalRandom.current()).toByteArray()),
            algorithm,
            name,
            field(SEQUENCE, text(UTC_TIME, "200101000000Z"), text(GENERAL_TIME, "20991231235959Z")),
            name,
            keys.getPublic().getEncoded(),
            field(
                EXTENSIONS,
                field(
                    SEQUENCE, field(SEQUENCE, objectId(ALTERNATIVE_NAMES), field(OCTETS, hosts)))));
    Signature signer = Signature.getInstance("SHA256withECDSA");
    signer.initSign(keys.getPrivate());
    signer.update(content);
    return field(SEQUENCE, content, algorithm, field(BITS, new byte[1], signer.sign()));
  }

  private static byte[] objectId(String hex) {
    return field(OBJECT_ID, HexFormat.of().parseHex(hex));
  }

  private static byte[] text(int tag, String text) {
    return field(tag, text.getBytes(StandardCharsets.UTF_8));
  }

  /** A DER field: the tag, the length in its shortest form, and the content. */
  private static byte[] field(int tag, byte[]... content) {
    int length = Arrays.stream(content).mapToInt(part -> part.length).sum();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    if (length > 0xFF) {
      out.write(0x82);
      out.write(length >> 8);
    } else if (length > 0x7F) {
      out.write(0x81);
    }
    out.write(length);
    Arrays.stream(content).forEach(out::writeBytes);
    return out.toByteArray();
  }
}

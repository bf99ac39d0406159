package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.net.BindException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosPrincipal;
import javax.security.auth.kerberos.KeyTab;
import org.apache.kerby.kerberos.kerb.server.SimpleKdcServer;
import org.ietf.jgss.GSSContext;
import org.ietf.jgss.GSSCredential;
import org.ietf.jgss.GSSManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each way to log in, through the real driver and its libraries, against stand-ins on 127.0.0.1.
 */
class LoginTest {
  private static final String REALM = "SHOP.TEST";
  private static final String SERVICE = "MSSQLSvc/db.shop.test:1433@" + REALM;

  private static TestKeys keys;

  @TempDir Path folder;
  private TestShop shop;
  private LoginGateway gateway;
  private String hostLines = "";
  private final List<String> javaOptions = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();

  @BeforeAll
  static void makeKeys(@TempDir Path shared) throws Exception {
    keys = TestKeys.in(shared);
  }

  @BeforeEach
  void start() throws IOException {
    shop = new TestShop(folder);
    gateway = new LoginGateway(shop.server.port(), keys.server());
    gateway.validToken = TokenService.TOKEN;
  }

  @AfterEach
  void stop() throws IOException {
    gateway.close();
    shop.close();
  }

  @Test
  void anAccessTokenLogsInAndAStaleOneIsExplained() throws IOException {
    Path token = Files.writeString(folder.resolve("token"), "expired.token\n");
    Path pipeline = pipeline(viaGateway(""), "properties: {accessToken: '${file:token}'}");
    assertRefused(Result.of("run", pipeline), "expired.token", "new access token");

    Files.writeString(token, TokenService.TOKEN + "\n");
    assertLoaded(Result.of("run", pipeline), pipeline);
  }

  @Test
  void aTokenBesideAPasswordIsExplained() throws IOException {
    Path pipeline = pipeline(viaGateway("accessToken=some.token"), "user: a, password: hunter22");

    assertRefused(Result.of("run", pipeline), "some.token", "AccessToken");
  }

  @Test
  @Tag("interop")
  void aServicePrincipalLogsInByItsSecretOrItsCertificate() throws Exception {
    try (TokenService entra = tokenService()) {
      String ado =
          "Server=tcp:127.0.0.1,%d;Database=shop;Encrypt=strict;Authentication=Active Directory Service Principal"
              .formatted(gateway.port());
      String login =
          "properties: {trustStore: '%s', trustStorePassword: %s}, user: app-id, password: "
              .formatted(keys.file(), TestKeys.PASSWORD);
      assertRefused(
          runApart(pipeline(ado, login + "not-the-secret")),
          "not-the-secret",
          "Invalid client secret");

      entra.requests.clear();
      Path bySecret = pipeline(ado, login + TokenService.SECRET);
      assertLoaded(runApart(bySecret), bySecret);
      assertThat(entra.requests).singleElement().asString().contains("client_id=app-id");

      entra.requests.clear();
      Path byCertificate =
          pipeline(
              viaGateway(
                  "authentication=ActiveDirectoryServicePrincipalCertificate;clientCertificate="
                      + keys.file()),
              "user: app-id, password: " + TestKeys.PASSWORD);
      assertLoaded(runApart(byCertificate), byCertificate);
      assertThat(entra.requests).singleElement().asString().contains("client_assertion=");
    }
  }

  @ParameterizedTest
  @Tag("interop")
  @ValueSource(strings = {"ActiveDirectoryManagedIdentity", "ActiveDirectoryDefault"})
  void aManagedIdentityLogsIn(String authentication) throws Exception {
    try (TokenService host = tokenService()) {
      // As App Service sets them. They also keep the library from the instance metadata address.
      environment.put("IDENTITY_ENDPOINT", "http://127.0.0.1:%d/token".formatted(host.plainPort()));
      environment.put("IDENTITY_HEADER", TokenService.SECRET);
      Path pipeline = pipeline(viaGateway("authentication=" + authentication), "");

      assertLoaded(runApart(pipeline), pipeline);
      assertThat(host.requests).isNotEmpty().allMatch(request -> request.contains("/token?"));

      environment.put("IDENTITY_HEADER", "not-the-header");
      assertRefused(runApart(pipeline), "not-the-header", "Entra identity");
    }
  }

  @Test
  @Tag("interop")
  void kerberosLogsInByPasswordTicketOrKeytab() throws Exception {
    SimpleKdcServer kdc = startKdc();
    try {
      String url =
          "Server=127.0.0.1,%d;Database=shop;Encrypt=false;Integrated Security=SSPI;ServerSPN=%s"
              .formatted(gateway.port(), SERVICE);
      String user = "user: robot@" + REALM;
      Path ticket = folder.resolve("ticket");
      environment.put("KRB5CCNAME", "FILE:" + ticket);
      Path anonymous = pipeline(url, "");
      assertRefused(runApart(anonymous), "hunter22", "kinit");
      assertRefused(runApart(pipeline(url, user + ", password: hunter23")), "hunter23", "kinit");
      assertRefused(
          runApart(pipeline(url.replace("db.shop", "other.shop"), user + ", password: hunter22")),
          "hunter22",
          "serverSpn");

      Path byPassword = pipeline(url, user + ", password: hunter22");
      assertLoaded(runApart(byPassword), byPassword);

      ProcessBuilder kinit = new ProcessBuilder("sh", "-c", "echo hunter22 | kinit robot@" + REALM);
      kinit.environment().putAll(environment);
      kinit.environment().put("KRB5_CONFIG", folder.resolve("krb5.conf").toString());
      try (Program signedIn = new Program(folder, kinit)) {
        signedIn.result().exits(0);
      }
      assertLoaded(runApart(anonymous), anonymous);
      Files.delete(ticket);

      Path keytab = folder.resolve("robot.keytab");
      kdc.exportPrincipal("robot@" + REALM, keytab.toFile());
      Path jaas =
          Files.writeString(
              folder.resolve("jaas.conf"),
              """
              SQLJDBCDriver {
                com.sun.security.auth.module.Krb5LoginModule required
                useKeyTab=true keyTab="%s" principal="robot@%s" doNotPrompt=true;
              };
              """
                  .formatted(keytab, REALM));
      javaOptions.add("-Djava.security.auth.login.config=" + jaas);
      assertLoaded(runApart(anonymous), anonymous);
    } finally {
      kdc.stop();
    }
  }

  /** The first address is a socket that does not listen, as is a listener's in the other subnet. */
  @Test
  @Tag("slow")
  void aNameWithTwoAddressesIsReachedAtTheOneThatAnswers() throws Exception {
    try (Socket deaf = new Socket()) {
      deaf.bind(new InetSocketAddress("127.0.0.2", shop.server.port()));
      hostLines = "127.0.0.2 listener\n127.0.0.1 listener\n";
      Path pipeline =
          pipeline(
              shop.server.jdbcUrl("shop").replace("127.0.0.1", "listener"),
              "user: sa, password: '%s'".formatted(TestShop.PASSWORD));

      assertLoaded(runApart(pipeline), pipeline);
    }
  }

  @Test
  void readOnlyIntentFollowsTheListenerToItsReplica() throws IOException {
    gateway.replicaPort = shop.server.port();
    String login = "user: sa, password: '%s'".formatted(TestShop.PASSWORD);
    String url = "Server=127.0.0.1,%d;Database=shop;Encrypt=false".formatted(gateway.port());
    assertRefused(Result.of("run", pipeline(url, login)), TestShop.PASSWORD, "18456");

    Path pipeline = pipeline(url + ";ApplicationIntent=ReadOnly;MultiSubnetFailover=True", login);
    assertLoaded(Result.of("run", pipeline), pipeline);
  }

  @Test
  @Tag("interop")
  void aNamedInstanceIsFoundThroughTheBrowser() throws Exception {
    String login = "user: sa, password: '%s'".formatted(TestShop.PASSWORD);
    String url = "Server=127.0.0.1\\%s;Database=shop;Encrypt=false;Connect Timeout=3";
    try (DatagramSocket browser = new DatagramSocket(1434, InetAddress.getLoopbackAddress())) {
      new Thread(() -> answerForSales(browser)).start();

      Path pipeline = pipeline(url.formatted("SALES"), login);
      assertLoaded(Result.of("run", pipeline), pipeline);
      assertThat(Result.of("run", pipeline(url.formatted("OTHER"), login)).exits(1).toString())
          .contains("SERVER_UNREACHABLE", "HOST:PORT");
    } catch (BindException taken) {
      abort("Another program has the browser's port.");
    }
  }

  private void answerForSales(DatagramSocket browser) {
    byte[] answer =
        "\5\0\0ServerName;DB;InstanceName;SALES;IsClustered;No;Version;16.0.1000.6;tcp;%d;;"
            .formatted(shop.server.port())
            .getBytes(StandardCharsets.US_ASCII);
    answer[1] = (byte) (answer.length - 3);
    try {
      while (true) {
        DatagramPacket question = new DatagramPacket(new byte[100], 100);
        browser.receive(question);
        if (new String(question.getData(), StandardCharsets.US_ASCII)
            .toUpperCase(Locale.ROOT)
            .contains("SALES")) {
          browser.send(new DatagramPacket(answer, answer.length, question.getSocketAddress()));
        }
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private SimpleKdcServer startKdc() throws Exception {
    SimpleKdcServer kdc = new SimpleKdcServer();
    kdc.setWorkDir(folder.toFile());
    kdc.setKdcRealm(REALM);
    kdc.setKdcHost("127.0.0.1");
    kdc.setAllowUdp(false);
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      kdc.setKdcTcpPort(free.getLocalPort());
    }
    kdc.init();
    kdc.start();
    kdc.createPrincipal("robot@" + REALM, "hunter22");
    Path keytab = folder.resolve("service.keytab");
    kdc.createAndExportPrincipals(keytab.toFile(), SERVICE);
    javaOptions.add("-Djava.security.krb5.conf=" + folder.resolve("krb5.conf"));

    KerberosPrincipal service = new KerberosPrincipal(SERVICE);
    Subject server =
        new Subject(
            false, Set.of(service), Set.of(), Set.of(KeyTab.getInstance(service, keytab.toFile())));
    gateway.kerberos =
        ticket ->
            Subject.doAs(
                server,
                (PrivilegedExceptionAction<byte[]>)
                    () -> {
                      GSSContext context =
                          GSSManager.getInstance().createContext((GSSCredential) null);
                      byte[] proof = context.acceptSecContext(ticket, 0, ticket.length);
                      assertThat(context.getSrcName()).hasToString("robot@" + REALM);
                      return proof;
                    });
    return kdc;
  }

  private TokenService tokenService() throws Exception {
    TokenService service = new TokenService(keys.server());
    gateway.tokenService = service.authority();
    javaOptions.add("-Djavax.net.ssl.trustStore=" + keys.file());
    javaOptions.add("-Djavax.net.ssl.trustStorePassword=" + TestKeys.PASSWORD);
    // A request for any host but this one would end at the stand-in too.
    for (String scheme : List.of("http", "https")) {
      javaOptions.add("-D%s.proxyHost=127.0.0.1".formatted(scheme));
      javaOptions.add("-D%s.proxyPort=%d".formatted(scheme, service.plainPort()));
    }
    return service;
  }

  /** In a process that inherits no credentials, and in which no other host's name resolves. */
  private Result runApart(Path pipeline) throws Exception {
    Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost\n" + hostLines);
    ProcessBuilder command = Program.builder("run", pipeline, "--verbose");
    List<String> words = new ArrayList<>(command.command());
    words.addAll(1, List.of("-Djdk.net.hosts.file=" + hosts, "-Duser.home=" + folder));
    words.addAll(1, javaOptions);
    command.command(words);
    command.environment().clear();
    command.environment().putAll(environment);
    command.environment().put("PATH", folder.toString());
    try (Program program = new Program(folder, command)) {
      return program.result();
    }
  }

  private String viaGateway(String properties) {
    return "jdbc:sqlserver://127.0.0.1:%d;databaseName=shop;encrypt=strict;trustStore=%s;trustStorePassword=%s;%s"
        .formatted(gateway.port(), keys.file(), TestKeys.PASSWORD, properties);
  }

  /** Each has a lake of its own. */
  private Path pipeline(String url, String login) throws IOException {
    Path file = Files.createTempFile(folder, "pipeline", ".yaml");
    return Files.writeString(
        file,
        """
        name: shop
        connection: {url: '%s', %s}
        storage: %s.lake
        ingestion_definition: {objects: [{schema: {source_schema: dbo}}]}
        %s
        """
            .formatted(url, login, file.getFileName(), TestShop.QUICK));
  }

  private static void assertLoaded(Result run, Path pipeline) {
    assertThat(run.exits(0) + TestShop.csv(pipeline, "FROM event_log('shop')"))
        .doesNotContain(TokenService.TOKEN, TokenService.SECRET, "hunter22");
    assertThat(TestShop.csv(pipeline, "SELECT count(*) AS n FROM dbo.orders")).isEqualTo("n\n3\n");
  }

  private static void assertRefused(Result run, String secret, String advice) {
    assertThat(run.exits(1).toString()).contains("LOGIN_REFUSED", advice).doesNotContain(secret);
  }
}

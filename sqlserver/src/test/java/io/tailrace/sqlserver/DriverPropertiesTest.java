package io.tailrace.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.model.ConnectionSpec;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DriverPropertiesTest {
  @ParameterizedTest
  @CsvSource({
    "db.example.com:1433, 30",
    "shop.database.windows.net, 60",
    "SHOP.database.windows.net:1433;databaseName=shop, 60",
    ";serverName=shop.database.windows.net, 60",
    "shop.database.windows.net;LOGINTIMEOUT=5,"
  })
  void aLoginGetsLongerOnAzureUnlessThePipelineSetsItsOwnLimit(String url, String seconds) {
    assertThat(DriverProperties.of(spec(url), host -> List.of()).getProperty("loginTimeout"))
        .isEqualTo(seconds);
  }

  @ParameterizedTest
  @CsvSource({"127.0.0.1, false", "127.0.0.1 ::1, false", "127.0.0.2 127.0.0.1, true"})
  void furtherAddressesAreTriedOnlyIfOneFamilyHasSeveral(String addresses, String tried) {
    Map<String, List<InetAddress>> names =
        Map.of(
            "listener",
            Stream.of(addresses.split(" "))
                .flatMap(literal -> DriverProperties.resolve(literal).stream())
                .toList());

    assertThat(DriverProperties.of(spec("listener\\SALES:1433"), names::get))
        .containsEntry("TransparentNetworkIPResolution", tried);
  }

  private static ConnectionSpec spec(String url) {
    return new ConnectionSpec("jdbc:sqlserver://" + url, null, null, null, 1, Map.of());
  }
}

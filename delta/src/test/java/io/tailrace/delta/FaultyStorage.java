package io.tailrace.delta;

import io.tailrace.core.spi.Storage;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.function.Predicate;

/** A storage whose calls fail on request. A call is named like {@code open dbo/orders/file}. */
final class FaultyStorage {
  private FaultyStorage() {}

  static Storage failing(Storage real, Predicate<String> before, Predicate<String> after) {
    return (Storage)
        Proxy.newProxyInstance(
            Storage.class.getClassLoader(),
            new Class<?>[] {Storage.class},
            (proxy, method, arguments) -> {
              String call = method.getName() + " " + arguments[0];
              if (before.test(call)) {
                throw new IOException("injected before " + call);
              }
              Object result;
              try {
                result = method.invoke(real, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
              if (after.test(call)) {
                throw new IOException("injected after " + call);
              }
              return result;
            });
  }
}

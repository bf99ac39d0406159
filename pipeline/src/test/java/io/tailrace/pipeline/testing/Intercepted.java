package io.tailrace.pipeline.testing;

import io.tailrace.core.spi.Storage;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Stands between the product and its storage. */
public interface Intercepted {
  /**
   * Handles one call.
   *
   * @param call the method's name and its path, as in {@code replace a/b}
   */
  Object around(String call, Callable<Object> proceed) throws Exception;

  static Predicate<String> commitOf(String folder) {
    return call -> call.matches("createExclusively " + folder + "/_delta_log/\\d+\\.json");
  }

  static UnaryOperator<Storage> by(Intercepted handler) {
    return storage ->
        (Storage)
            Proxy.newProxyInstance(
                Storage.class.getClassLoader(),
                new Class<?>[] {Storage.class},
                (proxy, method, arguments) -> {
                  Callable<Object> proceed =
                      () -> {
                        try {
                          return method.invoke(storage, arguments);
                        } catch (InvocationTargetException failure) {
                          throw (Exception) failure.getCause();
                        }
                      };
                  return method.getExceptionTypes().length == 0
                      ? proceed.call()
                      : handler.around(method.getName() + " " + arguments[0], proceed);
                });
  }
}

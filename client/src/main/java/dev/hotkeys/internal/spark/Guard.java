package dev.hotkeys.internal.spark;

import dev.hotkeys.HotKeysException;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.SparkException;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The boundary between our code and a query. Whatever goes wrong inside it, from a fault of ours to
 * a Spark build with other signatures, the query goes on with less of our code. Only two things
 * pass: a cancellation, and the {@link HotKeysException} that {@code onMissing=fail} asks for.
 */
public final class Guard {
  private static final Logger LOG = LoggerFactory.getLogger(Guard.class);
  private static final Pattern CANCELLED_JOB = Pattern.compile("Job \\d+ cancelled");
  private static final int MAX_CAUSES = 20;

  private static final Map<SparkSession, Set<String>> WARNED =
      Collections.synchronizedMap(new WeakHashMap<>());

  private Guard() {}

  /** The result of {@code action} or, if that fails, of {@code otherwise}, given the cause. */
  public static <T> T run(Supplier<T> action, Function<String, T> otherwise) {
    try {
      return action.get();
    } catch (HotKeysException stop) {
      throw stop;
    } catch (Exception | LinkageError | AssertionError | StackOverflowError failure) {
      // Scala throws checked exceptions undeclared, and javac lets them be thrown on as such.
      if (isCancellation(failure)) {
        throw failure;
      }
      return otherwise.apply(describe(failure));
    }
  }

  /** The same with a warning, which says that {@code step} failed and the query runs as it is. */
  public static <T> T orPlain(
      SparkSession spark, String step, Supplier<T> action, Supplier<T> plain) {
    return run(
        action,
        cause -> {
          warnOnce(spark, "Running as plain Spark, because %s failed: %s".formatted(step, cause));
          return plain.get();
        });
  }

  /** Logs a warning, unless this Spark session has had the same one. */
  public static void warnOnce(SparkSession spark, String warning) {
    if (WARNED.computeIfAbsent(spark, unused -> ConcurrentHashMap.newKeySet()).add(warning)) {
      LOG.warn("{}", warning);
    }
  }

  /** Whether the user cancelled the query's jobs, or interrupted its thread. */
  public static boolean isCancellation(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .anyMatch(
            cause ->
                cause instanceof InterruptedException
                    || cause instanceof java.nio.channels.ClosedByInterruptException
                    // Its subclasses are timeouts.
                    || cause.getClass() == InterruptedIOException.class
                    || (cause instanceof SparkException
                        && CANCELLED_JOB.matcher(String.valueOf(cause.getMessage())).find()));
  }

  /** Only a link error's message is shown. Any other may quote a key or a literal. */
  private static String describe(Throwable failure) {
    return failure instanceof LinkageError
        ? failure.toString()
        : Arrays.stream(failure.getStackTrace())
            .filter(frame -> frame.getClassName().startsWith("dev.hotkeys."))
            .findFirst()
            .map(frame -> failure.getClass().getName() + " at " + frame)
            .orElse(failure.getClass().getName());
  }
}

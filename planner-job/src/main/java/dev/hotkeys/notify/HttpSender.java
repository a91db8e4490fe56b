package dev.hotkeys.notify;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Sends one run's HTTP requests, with retries and within a time limit. It follows no redirect. It
 * reports a failure by its status or its exception's class alone, since a response or an
 * exception's message may repeat the URL.
 */
final class HttpSender {
  private static final int ATTEMPTS = 3;
  private static final Duration FIRST_DELAY = Duration.ofMillis(500);

  /** No attempt starts once a run has spent this long on requests. */
  private static final Duration BUDGET = Duration.ofMinutes(2);

  /** What a failure says about the request and the receiver. */
  enum Cause {
    /** The same request would fail again. */
    REFUSED,
    /** Status 5xx, which either the request's body or the receiver may have caused. */
    SERVER_ERROR,
    /** The receiver takes no request at present. */
    UNAVAILABLE
  }

  record Failure(String reason, Cause cause) {
    boolean retryable() {
      return cause != Cause.REFUSED;
    }
  }

  /**
   * The last failure of each receiver that has used up its attempts in this run. After a server
   * error each further request gets one attempt. An unavailable receiver gets none.
   */
  private final Map<SecretUrl, Failure> failing = new HashMap<>();

  private @Nullable HttpClient client;
  private Duration spent = Duration.ZERO;

  /** Returns why the request was not accepted, or nothing if it was. */
  Optional<Failure> send(SecretUrl address, HttpRequest.Builder request, Duration timeout) {
    Failure earlier = failing.get(address);
    if (earlier != null && earlier.cause() == Cause.UNAVAILABLE) {
      return Optional.of(earlier);
    }
    HttpRequest timed = request.timeout(timeout).build();
    RetryPolicy<Optional<Failure>> retries =
        RetryPolicy.<Optional<Failure>>builder()
            .handleResultIf(
                result -> result != null && result.filter(Failure::retryable).isPresent())
            .withMaxAttempts(earlier == null ? ATTEMPTS : 1)
            .withBackoff(FIRST_DELAY, FIRST_DELAY.multipliedBy(ATTEMPTS))
            .build();
    Optional<Failure> failure = Failsafe.with(retries).get(() -> attempt(timed));
    failure.filter(Failure::retryable).ifPresent(last -> failing.put(address, last));
    return failure;
  }

  private Optional<Failure> attempt(HttpRequest request) {
    if (spent.compareTo(BUDGET) > 0) {
      return Optional.of(new Failure("this run's time for deliveries is used up", Cause.REFUSED));
    }
    long start = System.nanoTime();
    try {
      // As a stream, so that a body that never ends cannot outlast the timeout.
      HttpResponse<InputStream> response =
          client().send(request, HttpResponse.BodyHandlers.ofInputStream());
      response.body().close();
      int status = response.statusCode();
      if (status / 100 == 2) {
        return Optional.empty();
      }
      String hint = status / 100 == 3 ? ", a redirect, which is never followed" : "";
      Cause cause = status == 408 || status == 429 ? Cause.UNAVAILABLE : Cause.REFUSED;
      return Optional.of(
          new Failure("HTTP status " + status + hint, status >= 500 ? Cause.SERVER_ERROR : cause));
    } catch (IOException | RuntimeException e) {
      return Optional.of(new Failure(e.getClass().getSimpleName(), Cause.UNAVAILABLE));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.of(new Failure("interrupted", Cause.REFUSED));
    } finally {
      spent = spent.plusNanos(System.nanoTime() - start);
    }
  }

  private HttpClient client() {
    if (client == null) {
      client =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .followRedirects(HttpClient.Redirect.NEVER)
              .build();
    }
    return client;
  }
}

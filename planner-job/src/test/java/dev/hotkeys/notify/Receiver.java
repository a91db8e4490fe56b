package dev.hotkeys.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.hotkeys.internal.format.PlanJson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A webhook on loopback. */
public final class Receiver implements AutoCloseable {
  public static final String SECRET = "T000/B000/hush";
  static final int NO_ANSWER = 0;

  record Request(String path, String authorization, String body) {}

  final List<Request> requests = new CopyOnWriteArrayList<>();
  public final List<JsonNode> accepted = new CopyOnWriteArrayList<>();
  public volatile int status = 200;

  /** A body that holds this text gets {@link #refusal} for its status. */
  volatile String refusedText = "nothing is refused";

  volatile int refusal = 400;
  private final HttpServer server;

  public Receiver() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext(
        "/",
        exchange -> {
          String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
          String authorization = exchange.getRequestHeaders().getFirst("Authorization");
          requests.add(new Request(exchange.getRequestURI().toString(), authorization, body));
          int answer = body.contains(refusedText) ? refusal : status;
          if (answer == 200 && exchange.getRequestMethod().equals("POST")) {
            accepted.add(PlanJson.MAPPER.readTree(body));
          }
          if (answer != NO_ANSWER) {
            exchange.getResponseHeaders().add("Location", "/elsewhere");
            exchange.sendResponseHeaders(answer, 0);
            exchange.getResponseBody().write(SECRET.getBytes(UTF_8));
            exchange.close();
          }
        });
    server.start();
  }

  String host() {
    return "127.0.0.1:" + server.getAddress().getPort();
  }

  /** The setting that names it. */
  public String setting() {
    return "webhook = \"http://" + host() + "/" + SECRET + "\"\n";
  }

  /** Each accepted notification as its status, rule and date. */
  public List<String> heard() {
    return accepted.stream()
        .map(
            json ->
                String.join(
                    " ",
                    json.get("status").asText(),
                    json.get("rule").asText(),
                    json.get("date").asText()))
        .toList();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}

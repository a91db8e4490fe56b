package dev.hotkeys.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import com.typesafe.config.Config;
import dev.hotkeys.HotKeysException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a configuration may not make the planner do. */
class LimitsTest {
  private static final Configuration HADOOP = new Configuration();

  @TempDir Path folder;

  @Test
  void noIncludeIsFetched() throws IOException {
    AtomicInteger requests = new AtomicInteger();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          requests.incrementAndGet();
          exchange.sendResponseHeaders(200, -1);
        });
    server.start();
    try {
      String url = "\"http://127.0.0.1:" + server.getAddress().getPort() + "/a.conf\"";
      for (String form : new String[] {"%s", "url(%s)", "required(url(%s))", "file(%s)"}) {
        assertRefused("include " + form.formatted(url), "includes a URL");
      }
      assertRefused("include classpath(\"reference.conf\")", "includes a classpath resource");
      assertThat(requests).hasValue(0);
    } finally {
      server.stop(0);
    }
  }

  @Test
  void includesAreBounded() throws IOException {
    Files.writeString(folder.resolve("back.conf"), "include \"./test.conf\"");
    assertRefused("include \"back.conf\"", "test.conf includes itself");
    Files.writeString(folder.resolve("small.conf"), "a = 1");
    assertThat(load("include file(\"small.conf\")").getInt("a")).isEqualTo(1);
    Files.writeString(folder.resolve("half.conf"), "#".repeat(TextFile.MAX_BYTES / 2));
    assertRefused("include \"half.conf\"\n".repeat(2), "with its includes is larger than 4.0 MiB");
  }

  @Test
  void circularSubstitutionsAreRefused() {
    assertRefused("a = ${b}, b = ${a}", "a value of its own");
    assertRefused("a { b = ${a} }", "a value of its own");
  }

  @Test
  void ordinarySubstitutionsAreMade() throws IOException {
    String plans =
        IntStream.range(0, 300)
            .mapToObj(i -> "\nplans.p%s = ${base} { path = ${root}/%s }".formatted(i, i))
            .collect(joining());
    Config config = load("root = data, base.key = id" + plans + "\nlist += x".repeat(15));
    assertThat(config.getString("plans.p7.path")).isEqualTo("data/7");
    assertThat(config.getStringList("list")).hasSize(15);
  }

  @Test
  void endlessNestingIsRefused() {
    assertRefused("a {".repeat(100_000), "nested too deeply");
  }

  @Test
  void aSyntaxErrorQuotesNoPartOfAPassword() {
    assertThatThrownBy(() -> load("password = a,hunter2\nb = 1"))
        .isInstanceOf(HotKeysException.class)
        .hasMessageNotContaining("hunter2");
  }

  private void assertRefused(String text, String message) {
    assertThatThrownBy(() -> load(text))
        .isInstanceOfSatisfying(HotKeysException.class, e -> assertThat(e.isBadInput()).isTrue())
        .hasMessageContaining(message);
  }

  private Config load(String text) throws IOException {
    return ConfigFile.load(HADOOP, Files.writeString(folder.resolve("test.conf"), text).toString());
  }
}

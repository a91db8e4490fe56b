package dev.hotkeys.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigIncludeContext;
import com.typesafe.config.ConfigIncluder;
import com.typesafe.config.ConfigIncluderClasspath;
import com.typesafe.config.ConfigIncluderFile;
import com.typesafe.config.ConfigIncluderURL;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigParseOptions;
import dev.hotkeys.HotKeysException;
import dev.hotkeys.text.Units;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Reads HOCON from a local or Hadoop path. It finds the files that one includes beside it, and
 * takes over every form of include, since the library would fetch a URL.
 */
final class ConfigFile
    implements ConfigIncluder, ConfigIncluderFile, ConfigIncluderURL, ConfigIncluderClasspath {
  static final int MAX_FILES = 256;

  private static final Pattern QUOTED = Pattern.compile("(?<!\\w)'.+?'(?!\\w)");

  private final Configuration hadoop;
  private final String location;

  /** The files whose includes led here. */
  private final List<String> includers;

  /** The size of each file that has been read so far. */
  private final List<Integer> sizes;

  private ConfigFile(
      Configuration hadoop, String location, List<String> includers, List<Integer> sizes) {
    this.hadoop = hadoop;
    this.location = location;
    this.includers = includers;
    this.sizes = sizes;
  }

  /** The file's content, with its substitutions made. */
  static Config load(Configuration hadoop, String location) {
    try {
      Config written = new ConfigFile(hadoop, location, List.of(), new ArrayList<>()).parse();
      Expansion.check(written.root());
      return written.resolve();
    } catch (ConfigException.UnresolvedSubstitution e) {
      throw invalid(
          location,
          e,
          String.valueOf(e.getMessage()).contains("cycle")
              ? "Give one of these settings a value of its own"
              : "Set that environment variable, or make it optional: ${?NAME}");
    } catch (ConfigException e) {
      throw invalid(
          location,
          e,
          "Close every brace and quote, and put paths and SQL in straight double quotes");
    } catch (StackOverflowError e) {
      // The parser recurses before there is anything to measure.
      throw Expansion.tooDeep(location);
    }
  }

  @Override
  public ConfigObject include(ConfigIncludeContext context, String name) {
    String included = beside(name);
    List<String> chain = new ArrayList<>(includers);
    chain.add(location);
    if (chain.contains(included)) {
      throw HotKeysException.badInput(
          included + " includes itself", "Remove the include from " + location);
    }
    if (sizes.size() >= MAX_FILES) {
      throw HotKeysException.badInput(
          chain.get(0) + " is made of more than " + MAX_FILES + " files", "Include fewer");
    }
    return new ConfigFile(hadoop, included, chain, sizes).parse().root();
  }

  @Override
  public ConfigObject includeFile(ConfigIncludeContext context, File file) {
    return include(context, file.getPath());
  }

  @Override
  public ConfigObject includeURL(ConfigIncludeContext context, URL url) {
    throw notBeside("a URL");
  }

  @Override
  public ConfigObject includeResources(ConfigIncludeContext context, String resource) {
    throw notBeside("a classpath resource");
  }

  @Override
  public ConfigIncluder withFallback(ConfigIncluder fallback) {
    return this;
  }

  private String beside(String name) {
    try {
      URI written = new Path(name).toUri();
      if (written.getScheme() != null || written.getAuthority() != null) {
        throw notBeside("a URL");
      }
      return new Path(new Path(location).getParent(), name).toString();
    } catch (IllegalArgumentException e) {
      throw notBeside("something that is no path");
    }
  }

  private HotKeysException notBeside(String what) {
    return HotKeysException.badInput(
        location + " includes " + what,
        "Put the file beside this one, and write include \"other.conf\"");
  }

  private Config parse() {
    return ConfigFactory.parseString(
        read(), ConfigParseOptions.defaults().setOriginDescription(location).setIncluder(this));
  }

  private String read() {
    String text = TextFile.read("the configuration", location, this::open);
    sizes.add(text.getBytes(UTF_8).length);
    if (sizes.stream().mapToInt(Integer::intValue).sum() > TextFile.MAX_BYTES) {
      throw HotKeysException.badInput(
          includers.get(0) + " with its includes is larger than " + Units.bytes(TextFile.MAX_BYTES),
          "Include less");
    }
    return text.replaceAll("\r\n?", "\n");
  }

  /** A local file comes first: that is where {@code spark-submit --files} puts one. */
  private InputStream open() throws IOException {
    File local = new File(location);
    if (local.exists()) {
      return Files.newInputStream(local.toPath());
    }
    Path path = new Path(location);
    return path.getFileSystem(hadoop).open(path);
  }

  /** Drops the parser's own advice and the text that it quotes, which may be a secret. */
  private static HotKeysException invalid(String location, ConfigException e, String remedy) {
    String problem = String.valueOf(e.getMessage());
    String where = location;
    if (e.origin() != null) {
      where = Block.describe(e.origin());
      problem = problem.substring(e.origin().description().length() + ": ".length());
    }
    problem =
        QUOTED
            .matcher(problem.replaceFirst("(?s) \\(if you intended.*", ""))
            .replaceAll(quoted -> quoted.group().length() > "'\\n'".length() ? "'...'" : "$0");
    return HotKeysException.badInput(where + ": " + problem, remedy);
  }
}

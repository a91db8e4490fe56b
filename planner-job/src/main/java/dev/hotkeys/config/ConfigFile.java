package dev.hotkeys.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigIncludeContext;
import com.typesafe.config.ConfigIncluder;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigParseOptions;
import dev.hotkeys.HotKeysException;
import dev.hotkeys.text.Units;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Reads HOCON from a local or Hadoop path. It finds the files that one includes beside it. */
final class ConfigFile implements ConfigIncluder {
  static final int MAX_BYTES = 4 << 20;

  private final Configuration hadoop;
  private final String location;

  private ConfigFile(Configuration hadoop, String location) {
    this.hadoop = hadoop;
    this.location = location;
  }

  /** The file's content, with its substitutions made. */
  static Config load(Configuration hadoop, String location) {
    try {
      return new ConfigFile(hadoop, location).parse().resolve();
    } catch (ConfigException.UnresolvedSubstitution e) {
      throw invalid(location, e, "Set that environment variable, or make it optional: ${?NAME}");
    } catch (ConfigException e) {
      throw invalid(
          location,
          e,
          "Close every brace and quote, and put paths and SQL in straight double quotes");
    } catch (StackOverflowError e) {
      throw HotKeysException.badInput(
          location + " is nested too deeply", "Check that it is the configuration file");
    }
  }

  @Override
  public ConfigObject include(ConfigIncludeContext context, String name) {
    Path sibling = new Path(new Path(location).getParent(), name);
    return new ConfigFile(hadoop, sibling.toString()).parse().root();
  }

  @Override
  public ConfigIncluder withFallback(ConfigIncluder fallback) {
    return this;
  }

  private Config parse() {
    return ConfigFactory.parseString(
        read(), ConfigParseOptions.defaults().setOriginDescription(location).setIncluder(this));
  }

  private String read() {
    try (InputStream in = open()) {
      byte[] content = in.readNBytes(MAX_BYTES + 1);
      if (content.length > MAX_BYTES) {
        throw HotKeysException.badInput(
            location + " is larger than " + Units.bytes(MAX_BYTES),
            "Check that it is the configuration file");
      }
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(content)).toString();
    } catch (CharacterCodingException e) {
      throw HotKeysException.badInput(location + " is not UTF-8 text", "Save it as UTF-8", e);
    } catch (IOException | IllegalArgumentException e) {
      throw HotKeysException.badInput(
          "Cannot read the configuration " + location + ": " + e.getMessage(),
          "Give a local file or a Hadoop path",
          e);
    }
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

  /** Drops the parser's own advice, which repeats the value, and that may be a secret. */
  private static HotKeysException invalid(String location, ConfigException e, String remedy) {
    String problem = String.valueOf(e.getMessage());
    String where = location;
    if (e.origin() != null) {
      where = Block.describe(e.origin());
      problem = problem.substring(e.origin().description().length() + ": ".length());
    }
    return HotKeysException.badInput(
        where + ": " + problem.replaceFirst("(?s) \\(if you intended.*", ""), remedy);
  }
}

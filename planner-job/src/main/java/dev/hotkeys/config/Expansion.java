package dev.hotkeys.config;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import dev.hotkeys.HotKeysException;
import dev.hotkeys.text.Units;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Bounds the depth and size that a configuration will have once its substitutions are made. Forty
 * lines that each use the one before twice would fill any memory, and the library has no limit.
 */
final class Expansion {
  static final int MAX_DEPTH = 64;
  static final int MAX_CHARACTERS = 16 << 20;

  private static final Pattern SUBSTITUTION = Pattern.compile("\\$\\{\\??([^{}]{1,1000})}");

  private final ConfigObject root;
  private final IdentityHashMap<ConfigValue, Double> sizes = new IdentityHashMap<>();
  private final Set<ConfigValue> open = Collections.newSetFromMap(new IdentityHashMap<>());

  private Expansion(ConfigObject root) {
    this.root = root;
  }

  static void check(ConfigObject unresolved) {
    new Expansion(unresolved).size(unresolved);
  }

  static HotKeysException tooDeep(String where) {
    return HotKeysException.badInput(
        where + " is nested too deeply",
        "Use at most " + MAX_DEPTH + " levels of blocks, lists and substitutions");
  }

  private double size(ConfigValue value) {
    Double known = sizes.get(value);
    if (known != null) {
      return known;
    }
    if (open.size() > MAX_DEPTH) {
      throw tooDeep(Block.describe(value.origin()));
    }
    open.add(value);
    double size = members(value).map(this::sum).orElseGet(() -> sizeOfText(value));
    open.remove(value);
    if (size > MAX_CHARACTERS) {
      throw HotKeysException.badInput(
          "%s: substitutions may make this larger than %s"
              .formatted(Block.describe(value.origin()), Units.bytes(MAX_CHARACTERS)),
          "Write the value out, with fewer substitutions that repeat each other or themselves");
    }
    sizes.put(value, size);
    return size;
  }

  private double sum(Collection<ConfigValue> members) {
    double sum = 1;
    for (ConfigValue member : members) {
      sum += open.contains(member) ? 0 : size(member);
    }
    return sum;
  }

  /** A value grows fastest by redefinitions that each use it three times. */
  private double sizeOfText(ConfigValue value) {
    String text = value.render(ConfigRenderOptions.concise());
    double size = text.length();
    int usesOfItself = 0;
    for (Matcher found = SUBSTITUTION.matcher(text); found.find(); ) {
      Optional<ConfigValue> target = target(found.group(1));
      if (target.filter(open::contains).isPresent()) {
        usesOfItself++;
      } else if (target.isPresent()) {
        size += size(target.get());
      }
    }
    return size * Math.pow(3, usesOfItself / 3.0);
  }

  /** A path in an included file starts with the place of the include, which may be left off. */
  private Optional<ConfigValue> target(String path) {
    List<String> names;
    try {
      names = ConfigUtil.splitPath(path);
    } catch (ConfigException e) {
      return Optional.empty(); // Quoted text that only looks like a substitution.
    }
    Optional<ConfigValue> found = Optional.empty();
    for (int from = 0; from < names.size() && found.isEmpty(); from++) {
      found = Optional.of(root);
      for (String name : names.subList(from, names.size())) {
        found = found.flatMap(value -> member(value, name));
      }
    }
    return found;
  }

  /** A value that is itself still to be resolved stands for everything in it. */
  private static Optional<ConfigValue> member(ConfigValue value, String name) {
    try {
      return value instanceof ConfigObject block
          ? Optional.ofNullable(block.get(name))
          : Optional.of(value);
    } catch (ConfigException.NotResolved e) {
      return Optional.of(value);
    }
  }

  private static Optional<Collection<ConfigValue>> members(ConfigValue value) {
    try {
      if (value instanceof ConfigObject block) {
        return Optional.of(block.keySet().stream().map(block::get).toList());
      }
      return value instanceof ConfigList list ? Optional.of(list) : Optional.empty();
    } catch (ConfigException.NotResolved e) {
      return Optional.empty();
    }
  }
}

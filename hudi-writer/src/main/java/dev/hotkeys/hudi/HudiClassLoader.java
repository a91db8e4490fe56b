package dev.hotkeys.hudi;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Keeps our Hudi and a cluster's own apart. It defines the package {@code isolated} and the classes
 * of the jars nested in ours, which it reads in memory, and shares with the planner only the JDK,
 * Hadoop, SLF4J and this package.
 */
final class HudiClassLoader extends ClassLoader {
  private static final String NESTED_JARS = "META-INF/hotkeys-hudi";
  private static final String ISOLATED = "dev.hotkeys.hudi.isolated.";
  private static final List<String> SHARED =
      List.of("org.apache.hadoop.", "org.slf4j.", "dev.hotkeys.hudi.");
  private static final ClassLoader PLANNER = HudiClassLoader.class.getClassLoader();

  private static @Nullable HudiClassLoader instance;

  // Our own jar and those in it, which stay open as long as the JVM.
  private final Path own;
  private final List<Path> nested = new ArrayList<>();

  /** The JVM archives a class for sharing only if it has a source. */
  private final ProtectionDomain domain = HudiClassLoader.class.getProtectionDomain();

  private HudiClassLoader() throws IOException, URISyntaxException {
    super("hotkeys-hudi", getPlatformClassLoader());
    Path code = Path.of(domain.getCodeSource().getLocation().toURI());
    own = Files.isDirectory(code) ? code : rootOf(code);
    try (DirectoryStream<Path> jars = Files.newDirectoryStream(own.resolve(NESTED_JARS))) {
      for (Path jar : jars) {
        nested.add(rootOf(jar));
      }
    }
  }

  static synchronized HudiTable open(Configuration hadoop, HudiTable.Definition definition) {
    try {
      if (instance == null) {
        instance = new HudiClassLoader();
      }
      Configuration copy = new Configuration(hadoop);
      copy.setClassLoader(instance.before(hadoop.getClassLoader()));
      return instance
          .loadClass(ISOLATED + "JavaClientTable")
          .asSubclass(HudiTable.class)
          .getConstructor(Configuration.class, HudiTable.Definition.class)
          .newInstance(copy, definition);
    } catch (IOException | URISyntaxException | ReflectiveOperationException e) {
      throw new IllegalStateException("The Hudi inside the planner's jar cannot be loaded", e);
    }
  }

  private static Path rootOf(Path jar) throws IOException {
    return FileSystems.newFileSystem(jar).getPath("/");
  }

  /** Hadoop loads classes by name: Hudi's must be ours, and file systems may be anywhere. */
  private ClassLoader before(ClassLoader others) {
    return new ClassLoader(this) {
      @Override
      protected Class<?> findClass(String name) throws ClassNotFoundException {
        return others.loadClass(name);
      }

      @Override
      protected @Nullable URL findResource(String name) {
        return others.getResource(name);
      }
    };
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    boolean ours = name.startsWith(ISOLATED);
    if (!ours && SHARED.stream().anyMatch(name::startsWith)) {
      return PLANNER.loadClass(name);
    }
    String file = name.replace('.', '/') + ".class";
    Path jar = ours ? own : jarOf(file).orElseThrow(() -> new ClassNotFoundException(name));
    try {
      byte[] code = Files.readAllBytes(jar.resolve(file));
      definePackageOf(name, jar);
      return defineClass(name, code, 0, code.length, domain);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  /** Hudi asks Avro's package for its version. */
  private void definePackageOf(String className, Path jar) throws IOException {
    String name = className.substring(0, className.lastIndexOf('.'));
    if (name.equals("org.apache.avro") && getDefinedPackage(name) == null) {
      try (InputStream manifest = Files.newInputStream(jar.resolve(JarFile.MANIFEST_NAME))) {
        String version =
            new Manifest(manifest).getMainAttributes().getValue("Implementation-Version");
        definePackage(name, null, null, null, null, version, null, null);
      }
    }
  }

  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    Optional<Path> jar = jarOf(name);
    try {
      return jar.isEmpty()
          ? super.getResourceAsStream(name)
          : Files.newInputStream(jar.get().resolve(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Optional<Path> jarOf(String file) {
    return nested.stream().filter(jar -> Files.isRegularFile(jar.resolve(file))).findFirst();
  }
}

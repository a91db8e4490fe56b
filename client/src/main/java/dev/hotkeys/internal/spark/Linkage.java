package dev.hotkeys.internal.spark;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.xbean.asm9.ClassReader;

/**
 * Checks that our classes link against the Spark that is running. The JVM links a call when it is
 * first made, which for our operators is inside a task, too late to run the query another way.
 */
public final class Linkage {
  // Tags of the constant pool; see section 4.4 of the Java Virtual Machine Specification.
  private static final int CLASS = 7;
  private static final int METHOD = 10;
  private static final int INTERFACE_METHOD = 11;

  private static final Set<Class<?>> CHECKED = ConcurrentHashMap.newKeySet();

  private Linkage() {}

  /**
   * Throws a {@link LinkageError} if {@code root}, or a class of its package that it leads to,
   * calls a method that Spark lacks or lacks a method that Spark calls.
   */
  public static void check(Class<?> root) {
    if (!CHECKED.contains(root)) {
      try {
        visit(root, new HashSet<>());
      } catch (IOException | ClassNotFoundException | TypeNotPresentException e) {
        throw new LinkageError(e.toString(), e);
      }
      CHECKED.add(root);
    }
  }

  private static void visit(Class<?> type, Set<Class<?>> seen)
      throws IOException, ClassNotFoundException {
    if (!seen.add(type)) {
      return;
    }
    requireNoAbstractMethod(type);
    ClassLoader loader = type.getClassLoader();
    ClassReader pool;
    try (InputStream code =
        loader.getResourceAsStream(type.getName().replace('.', '/') + ".class")) {
      pool = new ClassReader(code);
    }
    char[] buffer = new char[pool.getMaxStringLength()];
    for (int item = 1; item < pool.getItemCount(); item++) {
      int at = pool.getItem(item);
      int tag = at == 0 ? 0 : pool.readByte(at - 1);
      if (tag == CLASS) {
        String name = pool.readUTF8(at, buffer).replace('/', '.');
        if (name.startsWith(type.getPackageName() + ".")) {
          visit(Class.forName(name, false, loader), seen);
        }
      } else if (tag == METHOD || tag == INTERFACE_METHOD) {
        String owner = pool.readClass(at, buffer).replace('/', '.');
        int member = pool.getItem(pool.readUnsignedShort(at + 2));
        if (owner.startsWith("org.apache.spark.") || owner.startsWith("scala.")) {
          requireMethod(
              Class.forName(owner, false, loader),
              pool.readUTF8(member, buffer),
              MethodType.fromMethodDescriptorString(pool.readUTF8(member + 2, buffer), loader));
        }
      }
    }
  }

  private static void requireMethod(Class<?> owner, String name, MethodType signature) {
    boolean found =
        name.equals("<init>")
            ? Arrays.stream(owner.getDeclaredConstructors())
                .anyMatch(each -> takes(each, signature))
            : Stream.concat(
                    Arrays.stream(owner.getMethods()), Arrays.stream(Object.class.getMethods()))
                .anyMatch(
                    each ->
                        each.getName().equals(name)
                            && each.getReturnType() == signature.returnType()
                            && takes(each, signature));
    if (!found) {
      throw new NoSuchMethodError(owner.getName() + "." + name + signature);
    }
  }

  private static boolean takes(Executable method, MethodType signature) {
    return Arrays.equals(method.getParameterTypes(), signature.parameterArray());
  }

  private static void requireNoAbstractMethod(Class<?> type) {
    if (!Modifier.isAbstract(type.getModifiers())) {
      for (Method method : type.getMethods()) {
        if (Modifier.isAbstract(method.getModifiers())) {
          throw new AbstractMethodError(type.getName() + " lacks " + method);
        }
      }
    }
  }
}

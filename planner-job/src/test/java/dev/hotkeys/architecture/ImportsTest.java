package dev.hotkeys.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.hotkeys.HotKey;
import dev.hotkeys.HotKeysException;
import org.junit.jupiter.api.Test;

/** Imports run one way: planner, client, schemas. */
class ImportsTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("test-classes"))
          .importPackages("dev.hotkeys");

  private static final DescribedPredicate<JavaClass> OURS = resideInAPackage("dev.hotkeys..");
  private static final DescribedPredicate<JavaClass> SCHEMAS =
      resideInAnyPackage("dev.hotkeys.schema", "dev.hotkeys.internal.format")
          .or(belongToAnyOf(HotKey.class, HotKeysException.class));
  private static final DescribedPredicate<JavaClass> CLIENT =
      resideInAnyPackage("dev.hotkeys", "dev.hotkeys.internal..").or(SCHEMAS);
  private static final DescribedPredicate<JavaClass> ENGINES =
      resideInAnyPackage("org.apache..", "scala..");

  @Test
  void schemasKnowNothingElse() {
    forbid(SCHEMAS, OURS.and(not(SCHEMAS)).or(ENGINES));
  }

  @Test
  void clientKnowsNothingOfThePlanner() {
    forbid(CLIENT, OURS.and(not(CLIENT)));
  }

  @Test
  void hudiStaysBehindItsClassLoader() {
    forbid(
        not(resideInAPackage("dev.hotkeys.hudi.isolated")), resideInAPackage("org.apache.hudi.."));
  }

  @Test
  void decisionsAndAlertRulesArePureJava() {
    forbid(
        resideInAnyPackage("dev.hotkeys.decide", "dev.hotkeys.alert"),
        ENGINES.or(resideInAnyPackage("java.io..", "java.nio.file..", "java.net..")));
  }

  @Test
  void stepsFormNoCycle() {
    slices().matching("dev.hotkeys.(*)..").should().beFreeOfCycles().check(MAIN);
  }

  private static void forbid(
      DescribedPredicate<JavaClass> users, DescribedPredicate<JavaClass> used) {
    noClasses().that(users).should().dependOnClassesThat(used).check(MAIN);
  }
}

package dev.hotkeys.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** What a new maintainer meets: few public types, and one file for each name. */
class LayoutTest {
  @Test
  void noTwoMainFilesShareAName() {
    assertThat(SourceFile.of("schemas", "client", "hudi-writer", "planner-job", "benchmarks"))
        .filteredOn(file -> !file.isPackageInfo())
        .extracting(SourceFile::name)
        .doesNotHaveDuplicates();
  }

  @Test
  void theClientAndSchemasHaveAtMostTwentyPublicTypesOutsideInternal() {
    assertThat(SourceFile.of("schemas", "client"))
        .filteredOn(file -> !file.packageName().startsWith("dev.hotkeys.internal"))
        .filteredOn(file -> file.text().contains("\npublic "))
        .extracting(SourceFile::name)
        .contains("HotKeys", "PlanVersion")
        .hasSizeLessThanOrEqualTo(20);
  }
}

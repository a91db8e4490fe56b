package dev.hotkeys.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.testing.TestSpark;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FingerprintTest {
  private static Fingerprint of(String rows) {
    return Fingerprint.of(TestSpark.shared().sql("SELECT * FROM VALUES " + rows));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          (1), (1), (2)                         | (3), (3), (2)
          (1, int(null))                        | (int(null), 1)
          ('ab', 'c')                           | ('a', 'bc')
          (1, 2), (3, 4)                        | (1, 4), (3, 2)
          (array(1, null))                      | (array(null, 1))
          (array(array(1), array(2)))           | (array(array(1, 2)))
          (map(1, 2, 3, 4))                     | (map(1, 4, 3, 2))
          (1, named_struct('a', 1, 'a', null))  | (1, named_struct('a', null, 'a', 1))
          (0.3d)                                | (0.30000000000000004d)
          """)
  void tellsApart(String some, String others) {
    assertThat(of(some).hash()).isNotEqualTo(of(others).hash());
  }

  @Test
  void ignoresTheOrderOfRowsAndOfMapEntries() {
    assertThat(of("(1, map(1, 2, 3, 4)), (2, null)"))
        .isEqualTo(of("(2, null), (1, map(3, 4, 1, 2))"));
  }

  @Test
  void takesAnyColumnNamesAndNoRows() {
    assertThat(Fingerprint.of(TestSpark.shared().sql("SELECT 1 `a.b`, 2 x, 3 x WHERE false")))
        .isEqualTo(new Fingerprint(0, 0));
  }
}

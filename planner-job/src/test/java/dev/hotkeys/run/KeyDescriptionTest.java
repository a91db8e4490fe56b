package dev.hotkeys.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.schema.Input;
import org.junit.jupiter.api.Test;

/** What a version stores about its key. */
class KeyDescriptionTest {

  @Test
  void holdsNoConstantOfTheSourcesQuery() {
    Input input = input("sha2(concat('pepper', string(id)), 256)", "upper(k)");
    assertThat(input.toString()).doesNotContain("pepper");
    assertThat(input.key().get(0).signature()).isEqualTo("upper(k)");
    assertThat(input("'pepper'", "k").toString()).doesNotContain("pepper");
  }

  @Test
  void followsAColumnThatHasNone() {
    assertThat(input("hex(id)", "k").key().get(0).signature()).isEqualTo("hex(id)");
  }

  private static Input input(String column, String key) {
    return Plans.plan(
            Plans.sql("SELECT " + column + " k FROM range(9)"), "key = " + Plans.quoted(key))
        .input();
  }
}

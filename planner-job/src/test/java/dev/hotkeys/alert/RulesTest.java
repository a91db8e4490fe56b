package dev.hotkeys.alert;

import static dev.hotkeys.alert.MadeUp.rows;
import static dev.hotkeys.alert.MadeUp.share;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.hotkeys.schema.Alert;
import dev.hotkeys.schema.Totals;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RulesTest {
  private MadeUp.Past past = new MadeUp.Past("");

  @Test
  void thirtyQuietDaysAndThenAThirdFireOnThatDay() {
    Random random = new Random(1);
    assertThat(firing(30, day -> share(0.007 + 0.006 * random.nextDouble()))).isZero();
    Alert alert = only(share(0.32));
    assertThat(alert.level()).isEqualTo(Alert.Level.ERROR);
    assertThat(alert.value()).isEqualTo(0.32);
    assertThat(alert.baseline()).isCloseTo(0.01, within(0.002));
    assertThat(alert.message()).contains("events on 2026-02-04", "32.0%", "the baseline is 1.0%");
  }

  @Test
  void neitherTodayNorALongIncidentBecomesItsOwnBaseline() {
    firing(10, day -> share(0.01));
    for (int day = 0; day < 120; day++) {
      assertThat(only(share(0.32)).baseline()).isEqualTo(0.01);
    }
    assertThat(past.judge(share(0.32).on(129)).alerts().get(0).baseline()).isEqualTo(0.01);
    assertThat(names(share(0.01))).isEmpty();
    assertThat(only(share(0.32)).baseline()).isEqualTo(0.01);
  }

  @Test
  void anIncidentThatStartsBeforeThereIsABaselineDoesNotBecomeOne() {
    firing(2, day -> share(0.01));
    assertThat(firing(40, day -> share(0.32))).isEqualTo(40);
    assertThat(firing(6, day -> share(0.01))).isZero();
    assertThat(only(share(0.32)).baseline()).isEqualTo(0.01);
  }

  @Test
  void aThirdIncidentInAMonthFiresUntilItEnds() {
    firing(10, day -> share(0.01));
    assertThat(firing(20, day -> share(day % 10 < 5 ? 0.32 : 0.01))).isEqualTo(10);
    assertThat(firing(20, day -> share(0.32))).isEqualTo(20);
  }

  @Test
  void aShareThatWasAlwaysHighIsLearnedAfterAWeek() {
    assertThat(firing(7, day -> share(0.4))).isEqualTo(7);
    assertThat(firing(60, day -> share(0.4))).isZero();
    assertThat(only(share(0.7)).baseline()).isEqualTo(0.4);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 30})
  void aShareThatSwingsMakesNoDailyNoise(int calmDaysFirst) {
    for (int seed = 0; seed < 10; seed++) {
      past = new MadeUp.Past("");
      Random random = new Random(seed);
      firing(calmDaysFirst, day -> share(0.01));
      // After calm days, such swings are an incident until they have ended several times.
      firing(calmDaysFirst == 0 ? 28 : 240, day -> share(0.6 * random.nextDouble()));
      assertThat(firing(100, day -> share(0.6 * random.nextDouble()))).isLessThanOrEqualTo(5);
      assertThat(names(share(0.95))).as("seed %s", seed).hasSize(1);
    }
  }

  @Test
  void theSameWeekdaySeesWhatAllDaysHide() {
    IntFunction<MadeUp> weekly = day -> share(day % 7 >= 5 ? 0.4 : 0.01);
    firing(35, weekly);
    assertThat(firing(21, weekly)).isZero();
    assertThat(names(share(0.32))).isEmpty();

    past = new MadeUp.Past("baseline.same-weekday = true");
    firing(35, weekly);
    assertThat(firing(70, weekly)).isZero();
    assertThat(only(share(0.32)).baseline()).isEqualTo(0.01);
  }

  @Test
  void theUsersLevelsApplyWhateverIsUsual() {
    past = new MadeUp.Past("unknown-share { warn = 5%, error = 0.2 }");
    assertThat(firing(40, day -> share(0.05))).isEqualTo(40);
    assertThat(names(share(0.049))).isEmpty();
    assertThat(names(rows(10, 2))).contains("error unknown-share");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "unknown-share.warn = 0.05"})
  void threeRowsAreTooFewToJudge(String settings) {
    DayAlerts judged = new MadeUp.Past(settings).next(rows(3, 1));
    assertThat(judged.alerts()).isEmpty();
    assertThat(judged.judged()).doesNotContain(Rule.UNKNOWN_SHARE);
  }

  @Test
  void nullsAndUnknownsCountTogetherAndBytesCountAlone() {
    Alert alert = only(MadeUp.totals(new Totals(1000, 10_000, 1000, 10, 1500, 20, 1000, 0)));
    assertThat(alert.value()).isEqualTo(0.25);
    assertThat(alert.baseline()).isNull();
    assertThat(alert.message())
        .contains("3.0% of its rows (1.0% null, 2.0% unknown)")
        .contains("25.0% of its bytes (15.0% null, 10.0% unknown). By bytes");
  }

  @Test
  void anotherKeyOrASinceDateStartsAfresh() {
    firing(20, day -> share(0.4));
    assertThat(past.next(share(0.4).keyedOn("other")).alerts())
        .extracting(Alert::rule, Alert::baseline)
        .containsExactly(tuple("unknown-share", null), tuple("plan-redefined", null));

    past = new MadeUp.Past("baseline.since = 2026-01-15");
    firing(10, day -> share(0.01));
    assertThat(firing(30, day -> share(0.3))).isEqualTo(7);
  }

  @Test
  void aSampleIsMarkedAndItsRowsAreWhatCounts() {
    assertThat(only(share(0.32).sampled(0.01)).message()).contains("sampled", "1.0% of the input");
    assertThat(names(rows(1000, 500).sampled(0.01))).isEmpty();
  }

  @Test
  void aKeyIsNewOnceAndNotIfItWasNearlyHot() {
    assertThat(names(share(0).key("old", 50_000).key("near", 15_000))).isEmpty();
    MadeUp day = share(0).key("near", 21_000).key("fresh", 30_000).key("UNKNOWN", 30_000);
    Alert alert = only(day);
    assertThat(alert.rule()).isEqualTo("new-hot-key");
    assertThat(alert.keys()).containsExactly("'fresh'");
    assertThat(alert.message() + alert.action()).doesNotContain("fresh");
    assertThat(names(day.key("old", 50_000))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "N/A,true",
    "-1,true",
    "-1.0,true",
    "0000-00-00,true",
    "'',true",
    "<null>,true",
    "0,true",
    "(not set),true",
    "1970-01-01 00:00:00Z,true",
    "00000000-0000-0000-0000-000000000000,true",
    "nancy,false",
    "-10,false",
    "1,false",
    "2026-07-17,false",
    "0042,false"
  })
  void placeholdersAreAnErrorWhenTheyAppearAndThenAWarning(String key, boolean placeholder) {
    names(share(0));
    MadeUp day = share(0).key(key, 50_000);
    assertThat(names(day))
        .containsExactly(placeholder ? "error placeholder-key" : "warn new-hot-key");
    assertThat(names(day)).isEqualTo(placeholder ? List.of("warn placeholder-key") : List.of());
  }

  @Test
  void aCollapseIsToldFromAQuietWeekend() {
    assertThat(firing(35, day -> rows(day % 7 >= 5 ? 100_000 : 1_000_000, 0))).isZero();
    for (int day = 0; day < 40; day++) {
      Alert alert = only(rows(3000, 0));
      assertThat(alert.level() + " " + alert.rule()).isEqualTo("error collapsed-input");
      assertThat(alert.baseline()).isEqualTo(1_000_000);
    }
  }

  @Test
  void anEmptySaturdayIsLearnedAndAnOutageIsNot() {
    List<Integer> fired = new ArrayList<>();
    for (int day = 0; day < 70; day++) {
      if (day % 7 != 5) {
        past.judge(share(0).on(day));
      } else if (!past.empty(day).alerts().isEmpty()) {
        fired.add(day);
      }
    }
    assertThat(fired).containsExactly(5, 12);

    for (int day = 70; day < 300; day++) {
      DayAlerts outage = past.empty(day);
      // Nor may a Saturday pass for the outage's end.
      assertThat(outage.judged()).hasSameSizeAs(outage.alerts()).hasSize(day % 7 == 5 ? 0 : 1);
    }
  }

  @Test
  void duplicatesAndCapsFireUnlessDisabled() {
    assertThat(names(share(0).duplicates(0))).isEmpty();
    MadeUp day = share(0).duplicates(3).capped("salts");
    assertThat(names(day)).containsExactly("error duplicate-partner-keys", "warn cap-hit");
    past = new MadeUp.Past("disabled = [cap-hit]");
    assertThat(only(day).value()).isEqualTo(3);
  }

  private long firing(int days, IntFunction<MadeUp> day) {
    return IntStream.range(0, days).filter(i -> !names(day.apply(i)).isEmpty()).count();
  }

  private List<String> names(MadeUp day) {
    return past.next(day).alerts().stream().map(a -> a.level() + " " + a.rule()).toList();
  }

  private Alert only(MadeUp day) {
    List<Alert> alerts = past.next(day).alerts();
    assertThat(alerts).hasSize(1);
    return alerts.get(0);
  }
}

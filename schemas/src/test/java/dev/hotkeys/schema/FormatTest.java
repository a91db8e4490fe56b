package dev.hotkeys.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.hotkeys.HotKey;
import dev.hotkeys.HotKeysException;
import dev.hotkeys.internal.format.Manifest;
import dev.hotkeys.internal.format.PlanJson;
import dev.hotkeys.internal.format.TableLayout;
import dev.hotkeys.internal.format.TableRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class FormatTest {
  private static final VersionId ID =
      new VersionId("events", LocalDate.of(2026, 7, 17), "20260718020501123");
  private static final PlanVersion TWO_KEYS = version(List.of(List.of("a"), List.of("b")));

  @Property(tries = 100, seed = "1")
  void rowsInAnyOrderGiveTheVersionBack(
      @ForAll("keys") List<List<String>> keys, @ForAll Random random) throws IOException {
    PlanVersion version = version(keys);
    List<Map<String, Object>> rows = TableRows.toRows(version);
    Collections.shuffle(rows, random);

    assertThat(TableRows.fromRows(rows)).isEqualTo(version);
  }

  @Provide
  Arbitrary<List<List<String>>> keys() {
    return Arbitraries.strings()
        .ofMaxLength(9)
        .injectNull(0.2)
        .list()
        .ofMinSize(1)
        .ofMaxSize(3)
        .list()
        .ofMaxSize(9);
  }

  @Example
  void aMissingOrRepeatedRowOrAMissingColumnIsRefused() {
    List<Map<String, Object>> rows = TableRows.toRows(TWO_KEYS);
    for (int i = 0; i < rows.size(); i++) {
      List<Map<String, Object>> changed = new ArrayList<>(rows);
      changed.remove(i);
      assertThatThrownBy(() -> TableRows.fromRows(changed)).isInstanceOf(IOException.class);
      changed.add(changed.get(0));
      assertThatThrownBy(() -> TableRows.fromRows(changed)).isInstanceOf(IOException.class);
    }
    rows.get(1).remove("salts");
    assertThatThrownBy(() -> TableRows.fromRows(rows)).hasMessageContaining("salts");
  }

  @Example
  void theRowsTheAvroSchemaAndTheSpecificationNameTheSameThings() throws IOException {
    String specification = Files.readString(Path.of("FORMAT.md"));
    List<String> columns =
        PlanJson.MAPPER.readTree(TableRows.avroSchema()).get("fields").findValuesAsText("name");
    Set<String> written = new HashSet<>();
    TableRows.toRows(TWO_KEYS).forEach(row -> written.addAll(row.keySet()));

    assertThat(columns).containsExactlyInAnyOrderElementsOf(written);
    assertThat(names(PlanJson.toJson(TWO_KEYS), written))
        .allSatisfy(name -> assertThat(specification).containsPattern("[`.]" + name + "[`.\\[]"));
  }

  @Example
  void aManifestIsReadOnlyForItsOwnVersionAndFormat() throws IOException {
    Manifest manifest = Manifest.of(ID, "file", "123456789".getBytes(UTF_8));
    byte[] json = PlanJson.MAPPER.writeValueAsBytes(manifest);
    VersionId other = new VersionId(ID.plan(), ID.date(), "20260718020501124");

    assertThat(manifest.fileCrc32()).as("the standard check value").isEqualTo(0xCBF43926L);
    assertThat(Manifest.parse(ID, json)).isEqualTo(manifest);
    assertThatThrownBy(() -> Manifest.parse(other, json))
        .isInstanceOf(JsonProcessingException.class);
    assertThatThrownBy(() -> Manifest.parse(ID, "{\"format_version\":2}".getBytes(UTF_8)))
        .isInstanceOf(HotKeysException.class)
        .hasMessageContaining("format version 2");
  }

  @Example
  void onlyAWellFormedNameIsAManifest() {
    assertThat(TableLayout.manifest(ID))
        .isEqualTo(".hoodie/hotkeys/manifests/events/2026-07/2026-07-17_20260718020501123.json");
    assertThat(TableLayout.parseManifestName("events", "2026-07-17_20260718020501123.json"))
        .contains(ID);
    assertThat(TableLayout.parseManifestName("events", "2026-02-30_20260718020501123.json"))
        .isEmpty();
    assertThat(TableLayout.parseManifestName("events", "2026-07-17_20260718020501123.json~"))
        .isEmpty();
    assertThatThrownBy(() -> TableLayout.manifests("../events"))
        .hasMessageContaining("not a plan name");
  }

  private static Set<String> names(JsonNode json, Set<String> names) {
    json.fieldNames().forEachRemaining(names::add);
    json.forEach(child -> names(child, names));
    return names;
  }

  /** Has every optional part. */
  private static PlanVersion version(List<List<String>> keys) {
    Load load = new Load(1, 2, Long.MAX_VALUE);
    var part = new Input.KeyPart("k", "string", "k", List.of("k"));
    return new PlanVersion(
        ID.plan(),
        ID.date(),
        ID.version(),
        "20260717020501123",
        new Input(
            "events",
            "file:/data",
            "events",
            "file:/events",
            List.of(part),
            List.of("?"),
            new Input.Sample(0.1, 0.95)),
        new Totals(1, 2, 3, 4, 5, 6, 7, 8),
        new Partner("products", 1, 2, new Partner.Duplicates(3, 4)),
        new Policy(load, load, new Policy.Caps(1, 2, 3), 4),
        new Promise(load, false),
        List.of("keys"),
        keys.stream()
            .map(key -> new HotKey(key, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, true, 12, 13, "why"))
            .toList(),
        List.of(new Alert("rule", Alert.Level.WARN, "what", "do", 0.5, 0.25, List.of("'a'"))));
  }
}

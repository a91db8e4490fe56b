package dev.hotkeys.verify;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.source.Queries;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Statements that set a session up, and then one query. Nothing that writes is ever run: a set-up
 * statement must be of a kind that touches only the session, and the last must parse as a query.
 */
public final class SqlFile {
  private static final Pattern SET_UP =
      Pattern.compile(
          "(CREATE (OR REPLACE )?(GLOBAL )?TEMP(ORARY)? (VIEW|FUNCTION)|SET|RESET|USE|DECLARE) ");
  private static final int OPENING_WORDS = 6;

  /** One statement. Its opening is its first words, in upper case, without comments. */
  private record Statement(String text, int line, String opening) {}

  private final String name;
  private final List<Statement> statements;

  private SqlFile(String name, List<Statement> statements) {
    this.name = name;
    this.statements = statements;
  }

  /** Splits the text and checks its set-up statements. It needs no Spark session. */
  public static SqlFile parse(String name, String text) {
    SqlFile file = new SqlFile(name, split(text));
    if (file.statements.isEmpty()) {
      throw HotKeysException.badInput(name + " holds no SQL", "Put the job's query in it");
    }
    for (Statement statement : file.setUp()) {
      if (!SET_UP.matcher(statement.opening()).lookingAt()) {
        throw HotKeysException.badInput(
            "%s:%d: this statement is not one that only sets the session up"
                .formatted(name, statement.line()),
            "Before the one query, use only CREATE TEMPORARY VIEW or FUNCTION, SET, RESET, USE and"
                + " DECLARE");
      }
    }
    return file;
  }

  /**
   * Runs the set-up statements in the session, and returns the query without running it.
   *
   * @param overrides sets what must outrank the file's own settings
   */
  public Dataset<Row> query(SparkSession spark, Consumer<SparkSession> overrides) {
    setUp().forEach(statement -> analyze(spark, statement));
    overrides.accept(spark);
    Statement last = statements.get(statements.size() - 1);
    // The parser puts in the values of ${variables}, so it must see those that the run will.
    return SQLConf.withExistingConf(
        spark.sessionState().conf(),
        () -> {
          requireQuery(spark.sessionState().sqlParser(), last);
          return analyze(spark, last);
        });
  }

  private void requireQuery(ParserInterface parser, Statement statement) {
    try {
      parser.parsePlan(statement.text());
    } catch (ParseException e) {
      throw refused(statement, e);
    }
    try {
      Queries.requireQuery(parser, statement.text());
    } catch (ParseException e) {
      throw HotKeysException.badInput(
          "%s:%d: the last statement is not a query, and verify never writes"
              .formatted(name, statement.line()),
          "End the file with the job's SELECT, without any INSERT or CREATE TABLE around it");
    }
  }

  private List<Statement> setUp() {
    return statements.subList(0, statements.size() - 1);
  }

  private Dataset<Row> analyze(SparkSession spark, Statement statement) {
    try {
      return spark.sql(statement.text());
    } catch (Exception e) { // Scala throws checked exceptions undeclared.
      if (!(e instanceof SparkThrowable)) {
        throw e;
      }
      throw refused(statement, e);
    }
  }

  /** Not chained to its cause, whose later lines quote the statement and any password in it. */
  private HotKeysException refused(Statement statement, Exception e) {
    return HotKeysException.badInput(
        "%s:%d: %s".formatted(name, statement.line(), firstLine(e)),
        "Correct the statement that starts on that line");
  }

  static String firstLine(Exception e) {
    String line = String.valueOf(e.getMessage()).strip().lines().findFirst().orElse("");
    return StringUtils.stripEnd(StringUtils.substringBefore(line, " SQLSTATE"), ".;");
  }

  /** By Spark's own lexer, so that a semicolon in a string or a comment ends nothing. */
  private static List<Statement> split(String text) {
    CharStream original = CharStreams.fromString(text);
    int[] upper = text.codePoints().map(Character::toUpperCase).toArray();
    SqlBaseLexer lexer =
        new SqlBaseLexer(CharStreams.fromString(new String(upper, 0, upper.length)));
    List<Statement> statements = new ArrayList<>();
    List<Token> tokens = new ArrayList<>();
    for (boolean more = true; more; ) {
      Token token = lexer.nextToken();
      more = token.getType() != Token.EOF;
      if (more && !token.getText().equals(";")) {
        if (token.getChannel() == Token.DEFAULT_CHANNEL) {
          tokens.add(token);
        }
      } else if (!tokens.isEmpty()) {
        Token first = tokens.get(0);
        Interval span =
            Interval.of(first.getStartIndex(), tokens.get(tokens.size() - 1).getStopIndex());
        StringBuilder opening = new StringBuilder();
        tokens.stream()
            .limit(OPENING_WORDS)
            .forEach(word -> opening.append(word.getText()).append(' '));
        statements.add(new Statement(original.getText(span), first.getLine(), opening.toString()));
        tokens.clear();
      }
    }
    return statements;
  }
}

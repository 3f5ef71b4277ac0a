/*
 * One JDBC connection that drivers.py steers over standard input and output, so that JDBC takes the
 * same tests as the other drivers.  A request is a line of tab-separated fields, and its reply is
 * lines of the same kind up to an empty one.  A value is its Java type, a colon and its text.
 */

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;

final class JdbcSession {
  private static final PrintStream OUT =
      new PrintStream(System.out, true, StandardCharsets.UTF_8);

  private JdbcSession() {
  }

  public static void main(String[] arguments) throws IOException, SQLException {
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    try (Connection connection = DriverManager.getConnection(in.readLine())) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        List<String> fields = List.of(line.split("\t"));
        try {
          answer(connection, fields.get(0), fields.subList(1, fields.size()));
        } catch (SQLException error) {
          report("error", error);
        }
        OUT.println();
      }
    }
  }

  private static void answer(Connection connection, String request, List<String> fields)
      throws SQLException {
    switch (request) {
      case "query" -> query(connection, fields.get(0), fields.subList(1, fields.size()));
      case "call" -> call(connection, fields.get(0), fields.subList(1, fields.size()));
      case "columns" ->
        print(connection.getMetaData().getColumns(null, null, fields.get(0), null));
      case "read-only" -> {
        connection.setAutoCommit(false);
        connection.setReadOnly(true);
      }
      default -> throw new IllegalArgumentException(request);
    }
  }

  private static void query(Connection connection, String sql, List<String> values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, 1, values);
      if (statement.execute()) {
        print(statement.getResultSet());
      }
      for (SQLWarning w = statement.getWarnings(); w != null; w = w.getNextWarning()) {
        report("notice", w);
      }
    }
  }

  private static void call(Connection connection, String sql, List<String> values)
      throws SQLException {
    try (CallableStatement statement = connection.prepareCall(sql)) {
      statement.registerOutParameter(1, Types.DOUBLE);
      bind(statement, 2, values);
      statement.execute();
      OUT.println("row\t" + written(statement.getObject(1)));
    }
  }

  private static void bind(PreparedStatement statement, int first, List<String> values)
      throws SQLException {
    int place = first;
    for (String value : values) {
      String[] parts = value.split(":", 2);
      switch (parts[0]) {
        case "Short" -> statement.setShort(place, Short.parseShort(parts[1]));
        case "Integer" -> statement.setInt(place, Integer.parseInt(parts[1]));
        case "Long" -> statement.setLong(place, Long.parseLong(parts[1]));
        case "Float" -> statement.setFloat(place, Float.parseFloat(parts[1]));
        case "Double" -> statement.setDouble(place, Double.parseDouble(parts[1]));
        case "BigDecimal" -> statement.setBigDecimal(place, new BigDecimal(parts[1]));
        case "String" -> statement.setString(place, parts[1]);
        case "Null" -> statement.setObject(place, null);
        default -> throw new IllegalArgumentException(value);
      }
      place++;
    }
  }

  private static void print(ResultSet rows) throws SQLException {
    while (rows.next()) {
      List<String> fields = new ArrayList<>(List.of("row"));
      for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
        fields.add(written(rows.getObject(column)));
      }
      OUT.println(String.join("\t", fields));
    }
  }

  private static String written(Object value) {
    return value == null ? "Null:" : value.getClass().getSimpleName() + ":" + value;
  }

  private static void report(String kind, SQLException message) {
    OUT.println(String.join(
        "\t", kind, message.getSQLState(), message.getMessage().replace('\n', ' ')));
  }
}

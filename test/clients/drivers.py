"""The analyst's connection through each driver, behind the same few methods.

query() binds a value to each "?", leaves the statement's notices in .notices, and raises Refused.
"""

import subprocess
from decimal import Decimal
from pathlib import Path

import psycopg
import pyodbc
from psycopg.types import numeric

from analyst import DATABASE, HOST, PASSWORD, PORT, USER


class Refused(Exception):
    def __init__(self, sqlstate: str, message: str) -> None:
        super().__init__(sqlstate, message)
        self.sqlstate, self.message = sqlstate, message


class Psycopg:
    number_types = (int, numeric.Int4, numeric.Int8, numeric.Float4, float, Decimal)

    def __init__(self, binary: bool = False) -> None:
        self.binary = binary
        self.notices: list[str] = []
        self.connection = psycopg.connect(
            host=HOST, port=PORT, dbname=DATABASE, user=USER, password=PASSWORD, autocommit=True)
        self.connection.add_notice_handler(lambda n: self.notices.append(n.message_primary))

    def query(self, statement: str, *values: object) -> list[tuple]:
        self.notices = []
        statement = statement.replace("?", "%b" if self.binary else "%s")
        try:
            cursor = self.connection.execute(statement, values, binary=self.binary)
        except psycopg.Error as error:
            raise Refused(error.sqlstate, str(error)) from error
        return cursor.fetchall() if cursor.description else []

    def begin_read_only(self) -> None:
        self.connection.autocommit = False
        self.connection.read_only = True

    def column_types(self, view: str) -> dict[str, str]:
        columns = self.connection.execute(f"SELECT * FROM {view} LIMIT 0").description
        return {c.name: self.connection.adapters.types[c.type_code].name for c in columns}

    def close(self) -> None:
        self.connection.close()


class Odbc:
    number_types = (int, float, Decimal)

    def __init__(self) -> None:
        self.notices: list[str] = []
        self.connection = pyodbc.connect(
            driver="{PostgreSQL Unicode}", server=HOST, port=PORT, database=DATABASE, uid=USER,
            pwd=PASSWORD, BoolsAsChar=0, CommLog=0, autocommit=True)
        self.cursor = self.connection.cursor()

    def query(self, statement: str, *values: object) -> list[tuple]:
        try:
            self.cursor.execute(statement, *values)
        except pyodbc.Error as error:
            raise Refused(*error.args) from error
        self.notices = [text for _, text in self.cursor.messages or []]
        return [tuple(row) for row in self.cursor] if self.cursor.description else []

    def begin_read_only(self) -> None:
        self.connection.autocommit = False
        self.query("SET TRANSACTION READ ONLY")

    def column_types(self, view: str) -> dict[str, str]:
        return {column.column_name: column.type_name for column in self.cursor.columns(view)}

    def close(self) -> None:
        self.connection.close()


class Jdbc:
    # Each is named after the Java type that it is bound as.
    number_types = (*(type(name, (int,), {}) for name in ("Short", "Long", "Float")),
                    int, float, Decimal)
    JAVA_NAMES = {int: "Integer", float: "Double", Decimal: "BigDecimal", str: "String",
                  type(None): "Null"}
    READERS = {"Short": int, "Integer": int, "Long": int, "Double": float, "BigDecimal": Decimal,
               "String": str, "Boolean": "true".__eq__, "Null": lambda _: None}
    CLASSES = Path("jdbc-classes")

    # Places in a row of DatabaseMetaData.getColumns().
    COLUMN_NAME, TYPE_NAME, REMARKS = 3, 5, 11

    def __init__(self, options: str = "") -> None:
        if not self.CLASSES.exists():
            subprocess.run(["javac", "-Xlint:all", "-Werror", "-d", self.CLASSES,
                            Path(__file__).with_name("JdbcSession.java")], check=True)
        self.notices: list[str] = []
        self.java = subprocess.Popen(
            ["java", "-cp", f"{self.CLASSES}:/usr/share/java/postgresql.jar", "JdbcSession"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        print(f"jdbc:postgresql://{HOST}:{PORT}/{DATABASE}?user={USER}&password={PASSWORD}"
              + options, file=self.java.stdin)

    def request(self, *fields: str) -> list[tuple]:
        print(*fields, sep="\t", file=self.java.stdin, flush=True)
        reply: dict[str, list] = {"row": [], "notice": [], "error": []}
        while (line := self.java.stdout.readline()) != "\n":
            if not line:
                raise EOFError("JdbcSession has ended")
            kind, *rest = line.rstrip("\n").split("\t")
            reply[kind].append(rest)
        if reply["error"]:
            raise Refused(*reply["error"][0])
        self.notices = [text for _, text in reply["notice"]]
        return [tuple(map(self.read, row)) for row in reply["row"]]

    def read(self, field: str) -> object:
        java_type, text = field.split(":", 1)
        return self.READERS[java_type](text)

    def written(self, value: object) -> str:
        return f"{self.JAVA_NAMES.get(type(value), type(value).__name__)}:{value}"

    def query(self, statement: str, *values: object) -> list[tuple]:
        return self.request("query", statement.replace("\n", " "), *map(self.written, values))

    def call(self, escape: str, *values: object) -> list[tuple]:
        return self.request("call", escape, *map(self.written, values))

    def begin_read_only(self) -> None:
        self.request("read-only")

    def column_types(self, view: str) -> dict[str, str]:
        return {c[self.COLUMN_NAME]: c[self.TYPE_NAME] for c in self.request("columns", view)}

    def column_comments(self, view: str) -> dict[str, str]:
        return {c[self.COLUMN_NAME]: c[self.REMARKS] for c in self.request("columns", view)}

    def close(self) -> None:
        self.java.communicate()

"""Every driver binds its own types to the functions, and gets their answers, notices and errors."""

import unittest
from decimal import Decimal

import drivers
from analyst import as_owner, measured

A100 = ("NVIDIA A100-SXM4-80GB", "SGLang", "float16")
H200 = ("NVIDIA H200", "SGLang", "float16")
GEMM = "SELECT gemm_latency(?, ?, ?, ?, ?, ?)"
GEMM_MS = {m: measured("gemm_a100_sglang_0.5.8", m=m, n=4096, k=4096) for m in (64, 128)}

# Qwen3-235B's experts, and their time for 1,024 tokens at tp 1, ep 8.
EXPERTS = dict(hidden_size=4096, inter_size=1536, topk=8, num_experts=128)
MOE_MS = measured("moe_h200_sglang_0.5.10", moe_dtype="float16", num_tokens=1024, **EXPERTS,
                  moe_tp_size=1, moe_ep_size=8, distribution="power_law_1.2")

VIEWS = ("gemm_coverage", "moe_coverage", "gemm_throughput", "moe_throughput", "perf_audit")

# Drivers prepare a statement by its sixth run, and the server tries a generic plan five runs later.
RUNS_UNTIL_GENERIC_PLAN = 12


class AnyDriver:
    def setUp(self) -> None:
        self.driver = self.connect()
        self.addCleanup(self.driver.close)
        self.query = self.driver.query

    def refusal(self, statement: str, *values: object) -> drivers.Refused:
        with self.assertRaises(drivers.Refused) as caught:
            self.query(statement, *values)
        return caught.exception

    def test_sizes_of_every_number_type_give_the_measured_value_bit_for_bit(self) -> None:
        for number in self.driver.number_types:
            with self.subTest(number.__name__):
                self.assertEqual(self.query(GEMM, *A100, *map(number, (128, 4096, 4096))),
                                 [(GEMM_MS[128],)])
                sizes = map(number, (1024, *EXPERTS.values(), 1, 8))
                self.assertEqual(self.query("SELECT moe_latency(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                                            *H200, *sizes, "power_law_1.2"), [(MOE_MS,)])

    def test_a_fraction_is_not_rounded_on_its_way(self) -> None:
        literal = "SELECT gemm_latency('A100', 'SGLang', 'float16', {}, 4096, 4096)"
        expected = as_owner(literal.format(150.5))
        self.assertNotIn(expected, [as_owner(literal.format(m)) for m in (150, 151)])
        for tokens in (150.5, Decimal("150.5")):
            self.assertEqual(self.query(GEMM, *A100, tokens, 4096, 4096), expected)

    def test_a_size_sent_as_a_string_binds_with_a_cast(self) -> None:
        self.assertEqual(self.query("SELECT gemm_latency(?, ?, ?, CAST(? AS float8), 4096, 4096)",
                                    *A100, "128"), [(GEMM_MS[128],)])

    def test_null_in_any_place_gives_null(self) -> None:
        for place in range(6):
            values = [*A100, 128, 4096, 4096]
            values[place] = None
            self.assertEqual(self.query(GEMM, *values), [(None,)])

    def test_options_bind_by_position_and_by_name(self) -> None:
        for option in ("?", "version => ?", "version := ?"):
            statement = f"SELECT gemm_latency(?, ?, ?, 128, 4096, 4096, {option})"
            self.assertEqual(self.query(statement, *A100, "0.5.8"), [(GEMM_MS[128],)])
            self.assertEqual(self.query(statement, *A100, "0.5.7"), [(None,)])

    def test_an_estimate_arrives_as_plain_columns(self) -> None:
        statement = """SELECT low, latency, high, method, device, version
                       FROM gemm_estimate(?, ?, ?, ?, ?, ?)"""
        [(low, latency, high, *source)] = self.query(
            statement, "a100-sxm4-80gb", "sglang", "bf16", 100, 4096, 4096)
        self.assertEqual(source, ["interpolated", A100[0], "0.5.8"])
        self.assertTrue(low < latency < high)
        self.assertTrue(GEMM_MS[64] < latency < 1.1 * GEMM_MS[128])

    def test_the_planning_functions_bind_every_number_type(self) -> None:
        for number in self.driver.number_types:
            with self.subTest(number.__name__):
                self.assertEqual(
                    self.query("""SELECT latency, method, fits FROM moe_layouts(?, ?, ?, ?, ?, ?)
                                  WHERE moe_ep_size = ?""",
                               *H200, "Qwen3-235B", number(1024), number(8), number(8)),
                    [(MOE_MS, "measured", True)])
                self.assertEqual(
                    self.query("""SELECT n, k FROM model_layers(?, ?, ?, ?, ?, ?)
                                  WHERE layer = 'qkv'""",
                               *A100, "Qwen3-8B", number(64), number(2)), [(3072, 4096)])
                [(tokens,)] = self.query("SELECT gemm_max_tokens(?, ?, ?, ?, ?, ?)",
                                         *A100, *map(number, (1, 4096, 4096)))
                [(within,)], [(over,)] = (self.query(GEMM, *A100, m, 4096, 4096)
                                          for m in (tokens, tokens + 1))
                self.assertTrue(within <= 1 < over)

    def test_a_prepared_statement_follows_its_parameters_and_the_table(self) -> None:
        statement = GEMM + ", (SELECT max(generic_plans) FROM pg_prepared_statements)"
        for m in [*GEMM_MS] * RUNS_UNTIL_GENERIC_PLAN:
            [(latency, generic_plans)] = self.query(statement, *A100, m, 4096, 4096)
            self.assertEqual(latency, GEMM_MS[m])
        self.assertTrue(generic_plans)
        newcomer = ("Newcomer", *A100[1:], 128, 4096, 4096)
        self.assertIsNone(self.query(statement, *newcomer)[0][0])
        self.addCleanup(as_owner, "DELETE FROM gemm_perf WHERE device = 'Newcomer'")
        as_owner("""INSERT INTO gemm_perf VALUES
                    ('SGLang', '1', 'Newcomer', 'gemm', 'a', 'float16', 128, 4096, 4096, 7)""")
        self.assertEqual(self.query(statement, *newcomer)[0][0], 7)

    def test_the_first_call_can_be_in_a_read_only_transaction(self) -> None:
        self.driver.begin_read_only()
        self.assertEqual(self.query(GEMM, *A100, 128, 4096, 4096), [(GEMM_MS[128],)])
        self.assertEqual(self.query(GEMM, "T4", *A100[1:], 128, 4096, 4096), [(None,)])
        self.assertEqual(self.query("SELECT count(latency) FROM moe_layouts(?, ?, ?, ?, ?, ?)",
                                    *H200, "Qwen3-235B", 100, 8), [(4,)])
        self.assertEqual(self.refusal("CREATE TEMP TABLE t ()").sqlstate, "25006")

    def test_the_analyst_cannot_change_measurements(self) -> None:
        self.assertEqual(self.refusal("DELETE FROM gemm_perf WHERE m = ?", 1).sqlstate, "42501")

    def test_each_run_of_a_statement_gets_its_notice_once(self) -> None:
        device = "Tesla 'Ü' ?; --"
        for _ in range(RUNS_UNTIL_GENERIC_PLAN):
            self.assertEqual(self.query("""SELECT gemm_latency(?, ?, ?, m, 4096, 4096)
                                           FROM generate_series(1, 3) AS m""", device, *A100[1:]),
                             [(None,)] * 3)
            self.assertEqual("".join(self.driver.notices).count(f'for device "{device}"'), 1)

    def test_a_bad_size_is_sqlstate_22023_and_the_connection_goes_on(self) -> None:
        for n in (-1, 2 ** 31 + 0.0, Decimal(0)):
            refusal = self.refusal(GEMM, *A100, 128, n, 4096)
            self.assertEqual(refusal.sqlstate, "22023")
            self.assertIn("n must be", refusal.message)
        self.assertEqual(self.query(GEMM, *A100, 128, 4096, 4096), [(GEMM_MS[128],)])

    def test_a_missing_answer_is_sqlstate_p0002_on_request(self) -> None:
        self.query("SET kernelperf.on_missing = error")
        self.assertEqual(self.refusal(GEMM, "T4", *A100[1:], 128, 4096, 4096).sqlstate, "P0002")

    def test_a_view_takes_bound_filters(self) -> None:
        for number in self.driver.number_types:
            [(latency, tflops)] = self.query(
                """SELECT latency, tflops FROM gemm_throughput
                   WHERE device = ? AND m = ? AND n = ? AND k = ?""",
                A100[0], *map(number, (128, 4096, 4096)))
            self.assertEqual(latency, GEMM_MS[128])
            self.assertAlmostEqual(tflops, 2 * 128 * 4096 * 4096 / latency / 1e9)

    def test_the_views_have_plain_column_types(self) -> None:
        types = {view: self.driver.column_types(view) for view in VIEWS}
        self.assertEqual({name for columns in types.values() for name in columns.values()},
                         {"text", "int4", "int8", "float8"})
        self.assertEqual([types["gemm_throughput"][c] for c in ("device", "m", "latency")],
                         ["text", "int4", "float8"])


class TakesUntypedStrings:
    def test_a_size_sent_as_a_string_binds_with_no_cast(self) -> None:
        self.assertEqual(self.query(GEMM, *A100, "128", "4096", "4096"), [(GEMM_MS[128],)])


class Psycopg(AnyDriver, TakesUntypedStrings, unittest.TestCase):
    connect = drivers.Psycopg


class PsycopgBinary(AnyDriver, unittest.TestCase):
    def connect(self) -> drivers.Psycopg:
        return drivers.Psycopg(binary=True)


class Odbc(AnyDriver, TakesUntypedStrings, unittest.TestCase):
    connect = drivers.Odbc


class Jdbc(AnyDriver, unittest.TestCase):
    connect = drivers.Jdbc

    def test_a_size_sent_as_a_string_binds_with_stringtype_unspecified(self) -> None:
        values = (*A100, "128", "4096", "4096")
        self.assertEqual(self.refusal(GEMM, *values).sqlstate, "42883")
        untyped = drivers.Jdbc("&stringtype=unspecified")
        self.addCleanup(untyped.close)
        self.assertEqual(untyped.query(GEMM, *values), [(GEMM_MS[128],)])

    def test_the_call_escape_works(self) -> None:
        self.assertEqual(self.driver.call("{? = call gemm_latency(?, ?, ?, ?, ?, ?)}",
                                          *A100, 128, 4096, 4096), [(GEMM_MS[128],)])

    def test_every_column_of_the_views_has_its_comment(self) -> None:
        for view in VIEWS:
            self.assertEqual({bool(c) for c in self.driver.column_comments(view).values()}, {True})
        self.assertRegex(self.driver.column_comments("moe_throughput")["latency"],
                         "Milliseconds.*without attention or communication")

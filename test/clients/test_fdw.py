"""A second server, without the extension, reads measurements and estimates through postgres_fdw."""

import subprocess
import unittest

import psycopg

from analyst import DATABASE, HOST, PASSWORD, PORT, SANDBOX, USER, as_owner
from test_drivers import A100, GEMM_MS, H200, MOE_MS, VIEWS

ON_THE_KERNELPERF_SERVER = f"""
    CREATE VIEW layout_plan WITH (security_invoker) AS
    SELECT device, framework, dtype, model, gpus, tokens, layout.*
    FROM (SELECT DISTINCT device, framework, moe_dtype AS dtype FROM moe_perf) AS run,
        (SELECT model FROM llm_models WHERE experts IS NOT NULL) AS models,
        generate_series(1, 64) AS gpus, generate_series(1, 16384) AS tokens,
        moe_layouts(device, framework, dtype, model, tokens, gpus) AS layout;
    GRANT SELECT ON layout_plan TO {USER}"""

# The timeout turns a filter that is not pushed down to layout_plan into a failure, not a long wait.
ON_THE_WAREHOUSE = f"""
    CREATE EXTENSION postgres_fdw;
    CREATE SERVER perf FOREIGN DATA WRAPPER postgres_fdw
        OPTIONS (host '{HOST}', port '{PORT}', dbname '{DATABASE}', use_remote_estimate 'true',
                 options '-c statement_timeout=20s');
    CREATE USER MAPPING FOR CURRENT_USER SERVER perf OPTIONS (user '{USER}', password '{PASSWORD}');
    IMPORT FOREIGN SCHEMA public FROM SERVER perf INTO public;
    CREATE FOREIGN TABLE remote_scans (relname name, seq_scan bigint, idx_scan bigint) SERVER perf
        OPTIONS (schema_name 'pg_catalog', table_name 'pg_stat_xact_user_tables')"""

ONE_POINT = """SELECT latency FROM gemm_throughput
               WHERE device = %s AND gemm_dtype = 'float16' AND m = %s AND n = 4096 AND k = 4096"""


class PostgresFdw(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        home = SANDBOX / "warehouse"
        subprocess.run(["initdb", "-D", home, "-U", "postgres", "-A", "trust", "-E", "UTF8",
                        "--no-locale", "--no-sync"], check=True, stdout=subprocess.DEVNULL)
        subprocess.run(["pg_ctl", "start", "-s", "-D", home, "-l", home / "log",
                        "-o", f"-h '' -k '{home}'"], check=True)
        cls.addClassCleanup(subprocess.run, ["pg_ctl", "stop", "-s", "-D", home, "-m", "immediate"])
        as_owner(ON_THE_KERNELPERF_SERVER)
        cls.home = str(home)
        with psycopg.connect(host=cls.home) as connection:
            connection.execute(ON_THE_WAREHOUSE)

    def setUp(self) -> None:
        self.connection = psycopg.connect(host=self.home)
        self.addCleanup(self.connection.close)

    def query(self, statement: str, *values: object) -> list[tuple]:
        return self.connection.execute(statement, values).fetchall()

    def test_the_functions_are_not_on_this_server(self) -> None:
        with self.assertRaises(psycopg.errors.UndefinedFunction):
            self.query("SELECT gemm_latency('A100', 'SGLang', 'float16', 128, 4096, 4096)")

    def test_every_table_and_view_imports_and_reads_as_at_home(self) -> None:
        for view in (*VIEWS, "gemm_perf", "moe_perf"):
            statement = f"""SELECT count(*), md5(string_agg(v::text, '' ORDER BY v::text))
                            FROM {view} AS v WHERE device = '{A100[0]}'"""
            with self.subTest(view):
                rows = self.query(statement)
                self.assertEqual(rows, as_owner(statement))
                self.assertGreater(rows[0][0], 0)

    def test_filters_are_pushed_down_as_far_as_the_index(self) -> None:
        [([explained],)] = self.query("EXPLAIN (VERBOSE, FORMAT JSON) " + ONE_POINT, A100[0], 128)
        self.assertNotIn("Filter", explained["Plan"])
        self.assertIn(f"device = '{A100[0]}'", explained["Plan"]["Remote SQL"])
        self.assertEqual(self.query(ONE_POINT, A100[0], 128), [(GEMM_MS[128],)])
        self.assertEqual(self.query("""SELECT seq_scan, idx_scan > 0 FROM remote_scans
                                       WHERE relname = 'gemm_perf'"""), [(0, True)])

    def test_a_remote_view_gives_estimates_for_the_filters_values(self) -> None:
        statement = """SELECT latency, method FROM layout_plan
                       WHERE (device, framework, dtype) = (%s, %s, %s) AND gpus = 8 AND tokens = %s
                           AND model = 'Qwen/Qwen3-235B-A22B' AND moe_ep_size = 8"""
        self.assertEqual(self.query(statement, *H200, 1024), [(MOE_MS, "measured")])
        [(between,)] = as_owner("""SELECT moe_latency(%s, %s, %s, 900, 4096, 1536, 8, 128, 1, 8,
                                                      'power_law_1.2')""", *H200)
        self.assertEqual(self.query(statement, *H200, 900), [(between, "interpolated")])

    def test_a_local_table_joins_remote_estimates(self) -> None:
        self.connection.execute("""CREATE TEMP TABLE plans AS SELECT 1024 AS step, 8 AS replica;
                                   ANALYZE plans""")
        self.assertEqual(self.query(
            """SELECT latency FROM plans, LATERAL (
                   SELECT latency FROM layout_plan
                   WHERE (device, framework, dtype) = (%s, %s, %s) AND gpus = replica
                       AND tokens = step AND model = 'Qwen/Qwen3-235B-A22B' AND moe_ep_size = 8
                   OFFSET 0) AS remote""", *H200), [(MOE_MS,)])

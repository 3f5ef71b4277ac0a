"""The dashboard imports through Superset's own dialog, and each chart gets the right rows.

test/dashboard/run supplies PostgreSQL and the path to Superset.
"""

import subprocess
import unittest
import zipfile
from pathlib import Path

import superset_server
from analyst import DATABASE, HOST, PASSWORD, PORT, SANDBOX, USER, as_owner, measured, run_tests
from browser import Browser

DECODE = "Decode, with 90% interval"
PREFILL = "Prefill, with 90% interval"
BEHIND = "Each layout against the fastest"
LAYOUTS = "Layouts at the chosen tokens"
FLEET = "The same workload across the fleet (example inventory)"
COVERAGE = "Fleet coverage"
DENSE_STEP = "All linear layers of one step"
LAYERS = "Layers at the chosen tokens"

CURVE = sorted({int(step * 10 ** decade) for step in (1, 1.5, 2, 3, 5, 7) for decade in range(5)})
DEFAULT = ("NVIDIA H200", "SGLang", "float16", "Qwen3-235B")


def layouts(workload: tuple, tokens: int, gpus: int = 8) -> list[tuple]:
    return as_owner("""SELECT format('tp%%s ep%%s', moe_tp_size, moe_ep_size), latency, low, high
                       FROM moe_layouts(%s, %s, %s, %s, %s, %s)""", *workload, tokens, gpus)


def bundle(uri: str, path: Path) -> subprocess.CompletedProcess:
    return subprocess.run(["dashboard/bundle", uri, path], capture_output=True, text=True)


class Bundle(unittest.TestCase):
    def setUp(self) -> None:
        self.path = SANDBOX / "refused.zip"

    def test_a_password_is_refused_and_not_repeated(self) -> None:
        for uri in ("postgresql://a:hush@localhost/d", "postgresql://a@localhost/d?password=hush",
                    "postgresql://a:hush/more@localhost/d"):
            result = bundle(uri, self.path)
            self.assertEqual(result.returncode, 1)
            self.assertNotIn("hush", result.stderr)
            self.assertFalse(self.path.exists())

    def test_an_address_that_lacks_a_part_is_refused(self) -> None:
        for uri in ("localhost", "postgresql://localhost/d", "postgresql://a@localhost",
                    "postgresql://a@localhost:port/d"):
            self.assertIn("postgresql://USER@HOST", bundle(uri, self.path).stderr)


class Dashboard(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls) -> None:
        cls.path = SANDBOX / "dashboard.zip"
        bundle(f"postgresql://{USER}@{HOST}:{PORT}/{DATABASE}", cls.path).check_returncode()
        cls.browser = Browser(cls.enterClassContext(superset_server.running()), 1600, 1090)
        cls.addClassCleanup(cls.browser.chromium.quit)
        cls.browser.log_in(superset_server.ADMIN, superset_server.ADMIN_PASSWORD)
        cls.browser.import_dashboard(cls.path, PASSWORD)

    def rows(self, chart: str, *columns: str) -> list[tuple]:
        return [tuple(row[column] for column in columns) for row in self.browser.rows(chart)]

    def assert_curves(self, workload: tuple, gpus: int) -> None:
        ranked = {tokens: layouts(workload, tokens, gpus) for tokens in CURVE}
        fastest = [(tokens, *rows[0][1:]) for tokens, rows in ranked.items()]
        band = ("tokens", "estimate__yhat", "estimate__yhat_lower", "estimate__yhat_upper")
        self.assertEqual(self.rows(DECODE, *band), [row for row in fastest if row[0] <= 1000])
        self.assertEqual(self.rows(PREFILL, *band), [row for row in fastest if row[0] >= 1000])
        self.assertEqual(self.browser.rows(BEHIND), [
            {"tokens": tokens, **{name: latency / rows[0][1] - 1 for name, latency, *_ in rows}}
            for tokens, rows in ranked.items()])

    def test_every_chart_of_the_bundle_is_checked_here(self) -> None:
        with zipfile.ZipFile(self.path) as files:
            titles = [files.read(name).decode().partition("\n")[0].removeprefix("slice_name: ")
                      for name in files.namelist() if "/charts/" in name]
        self.assertCountEqual(
            titles, [DECODE, PREFILL, BEHIND, LAYOUTS, FLEET, COVERAGE, DENSE_STEP, LAYERS])

    def test_it_opens_on_a_workload_of_the_bundled_data(self) -> None:
        self.browser.open_dashboard()
        self.browser.find("//strong[contains(., 'leave out attention and communication')]")
        self.assert_curves(DEFAULT, 8)
        self.assertEqual(self.rows(LAYOUTS, "layout", "latency", "low", "high"),
                         layouts(DEFAULT, 1000))
        self.assertEqual(self.rows(FLEET, "gpu_name", "device", "coverage", "fits"), [
            ("p5en.48xlarge", "NVIDIA H200", "interpolated", "yes"),
            ("NVIDIA-A100-SXM4-80GB", "NVIDIA A100-SXM4-80GB", "interpolated", "yes"),
            ("g6e.48xlarge", "NVIDIA L40S", "interpolated", "no"),
            ("NVIDIA H100 80GB HBM3", "NVIDIA H100 80GB HBM3", "not benchmarked", None),
            ("NVIDIA GH200 480GB", None, "unknown GPU", None)])
        self.assertEqual(self.rows(FLEET, "layout", "latency")[:3], [
            layouts((*run, *DEFAULT[2:]), 1000)[0][:2]
            for run in (DEFAULT[:2], ("A100-SXM4-80GB", "VLLM"), ("L40S", "TRTLLM"))])
        self.assertAlmostEqual(self.rows(COVERAGE, "share_covered")[0][0], (256 + 160 + 96) / 672)
        subprocess.run(["pngquant", "--force", "--nofs", "--strip", "--output",
                        "build/dashboard.png", "-"], input=self.browser.screenshot(), check=True)

    def test_filters_lead_to_the_measured_rows(self) -> None:
        self.browser.open_dashboard()
        self.browser.choose({"Model": "deepseek-ai/DeepSeek-V3", "Number format": "fp8_block",
                             "GPUs in a replica": 4, "Tokens a step": 128, "Routing": "balanced"})
        expected = sorted(
            (measured("moe_h200_sglang_0.5.10", moe_dtype="fp8_block", num_tokens=128,
                      hidden_size=7168, inter_size=2048, topk=8, num_experts=256, moe_tp_size=tp,
                      moe_ep_size=4 // tp, distribution="balanced"),
             f"tp{tp} ep{4 // tp}", "measured", "no") for tp in (1, 2, 4))
        self.assertEqual(self.rows(LAYOUTS, "latency", "layout", "method", "fits"), expected)
        self.assertEqual(self.rows(FLEET, "coverage", "latency")[:2],
                         [("measured", expected[0][0]), ("not this workload", None)])
        self.assertAlmostEqual(self.rows(COVERAGE, "share_covered")[0][0], 256 / 672)

    def test_names_that_look_like_sql_or_templates_stay_text(self) -> None:
        name = """O'Neil's "big" one'); -- 100% :x {{ 1 }} é"""
        self.addCleanup(as_owner, "DELETE FROM llm_models WHERE model = %s", name)
        self.addCleanup(as_owner, "DELETE FROM moe_perf WHERE device = %s", name)
        as_owner("""INSERT INTO llm_models (model, layers, hidden, moe_intermediate, experts, topk)
                    VALUES (%s, 48, 2048, 768, 128, 8)""", name)
        as_owner("""INSERT INTO moe_perf
                    SELECT framework, version, %s, op_name, kernel_source, moe_dtype, num_tokens,
                           hidden_size, inter_size, topk, num_experts, moe_tp_size, moe_ep_size,
                           distribution, 2 * latency
                    FROM moe_perf WHERE device = 'NVIDIA H200' AND inter_size = 768""", name)
        self.browser.open_dashboard()
        self.browser.choose({"Model": name, "GPU and framework": f"{name}, SGLang 0.5.10",
                             "GPUs in a replica": 2})
        self.assert_curves((name, "SGLang", "float16", name), 2)

    def test_a_dense_model_gets_its_layers_and_their_sum(self) -> None:
        self.browser.open_dashboard()
        self.browser.open_tab("Dense models")
        self.assertEqual(self.rows(LAYERS, "n", "k", "repeats", "latency")[:4], [
            (n, k, 36, measured("gemm_a100_sglang_0.5.8", m=64, n=n, k=k))
            for n, k in ((3072, 4096), (4096, 2048), (12288, 4096), (4096, 6144))])
        steps = dict(self.rows(DENSE_STEP, "tokens", "step_ms"))
        self.assertEqual(list(steps), CURVE)
        for tokens, step in steps.items():
            [(expected,)] = as_owner(
                "SELECT model_latency('A100', 'SGLang', 'float16', 'Qwen3-8B', %s, 2)", tokens)
            self.assertAlmostEqual(step, expected)

    def test_a_sum_that_lacks_a_layer_is_not_drawn(self) -> None:
        self.browser.open_dashboard()
        self.browser.open_tab("Dense models")
        self.browser.rows(DENSE_STEP)
        self.browser.choose({"Dense model": "Qwen/Qwen3.5-27B"})
        self.assertIn(("undescribed", "none"), self.rows(LAYERS, "layer", "method"))
        self.assertEqual([row for row in self.browser.rows(DENSE_STEP) if row.get("step_ms")], [])


run_tests()

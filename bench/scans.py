"""The questions: single calls, and scans that are checked to get the method that they claim."""

from dataclasses import dataclass, replace
from functools import partial

from harness import Session, require

QUESTIONS = 2_000_000

# A scan repeats itself after this many, since drawing takes ten times as long as answering.
DISTINCT = 200_000

# The questions whose method is checked.
SAMPLE = 2_000

# Each takes its number of tokens.
GEMM_CALL = "SELECT gemm_latency('{}', 'vllm', 'fp8', {}, 5000, 3000)"
MOE_CALL = "SELECT moe_latency('{}', 'sglang', 'fp8_block', {}, 7168, 2048, 8, 256, 1, 8)"
CALLS = {
    "GEMM": partial(GEMM_CALL.format, "NVIDIA L40S"),
    "MoE": partial(MOE_CALL.format, "NVIDIA H200"),
    "GEMM on `'NVIDIA-L40S'`": partial(GEMM_CALL.format, "NVIDIA-L40S"),
    "MoE on `'H200'`": partial(MOE_CALL.format, "H200"),
}


@dataclass
class Scan:
    operation: str
    method: str
    sizes: dict[str, str]  # each argument after the dtype, and the expression that draws it
    device: str = "device"

    def varied(self, method: str, **sizes: str) -> "Scan":
        return replace(self, method=method, sizes=self.sizes | sizes)

    def by_inventory_name(self) -> "Scan":
        return replace(self, device="inventory_name(device)")

    def call(self, function: str = "latency") -> str:
        return f"{self.operation}_{function}(device, framework, dtype, {', '.join(self.sizes)})"

    def query(self, function: str = "latency") -> str:
        return f"SELECT sum({self.call(function)}) FROM questions"

    def draw(self, session: Session, count: int) -> None:
        """Fills the table "questions", by INSERT, which leaves its pages in shared buffers."""
        sizes = ", ".join(f"{draw} AS {name}" for name, draw in self.sizes.items())
        distinct = min(count, DISTINCT)
        session.run(f"""
            SELECT setseed(0); DROP TABLE IF EXISTS questions;
            CREATE TEMP TABLE draws AS SELECT {self.device} AS device, framework, dtype, {sizes}
                                       FROM {self.operation}_draws({distinct});
            CREATE UNLOGGED TABLE questions (LIKE draws)""")
        for done in range(0, count, distinct):
            session.run(f"INSERT INTO questions TABLE draws LIMIT {count - done}")
        session.run("DROP TABLE draws")
        session.run("VACUUM ANALYZE questions")
        methods = session.value(f"""SELECT array_agg(DISTINCT ({self.call('estimate')}).method)
                                    FROM (TABLE questions LIMIT {SAMPLE}) AS sample""")
        require(methods == [self.method], f"questions meant to be {self.method} are {methods}")


GEMM = Scan("gemm", "interpolated",
            {"m": "off_grid(2, 8191)", "n": "off_grid(32, 16383)", "k": "off_grid(32, 16383)"})
MOE = Scan("moe", "interpolated",
           {"num_tokens": "off_grid(2, most_tokens - 1)"}
           | {name: name for name in ("hidden_size", "inter_size", "topk", "num_experts",
                                      "moe_tp_size", "moe_ep_size", "distribution")})

GEMM_MORE_TOKENS = GEMM.varied("extrapolated", m="off_grid(8192, 100000)")
GEMM_WIDER = GEMM.varied("extrapolated", n="off_grid(65536, 300000)")
MOE_MORE_TOKENS = MOE.varied("extrapolated", num_tokens="off_grid(most_tokens, 1000000)")
MOE_OTHER_SHAPES = MOE.varied("transferred", hidden_size="hidden_size + 192")
MOE_NEW_SHAPES = MOE.varied("transferred", hidden_size="off_grid(1024, 8192)")

"""The folds of the accuracy benchmark: which rows each hides, and the sandbox that is asked."""

import csv
import gzip
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

Row = dict[str, str]


@dataclass(frozen=True)
class Operation:
    name: str
    series: list[str]  # the columns that must match exactly
    axes: list[str]  # those that can be interpolated, from the outermost
    arguments: str


GEMM = Operation("gemm", ["device", "framework", "gemm_dtype"], ["n", "k", "m"],
                 "device, framework, gemm_dtype, m, n, k")
MOE_SHAPE = ["hidden_size", "inter_size", "topk", "num_experts", "moe_tp_size", "moe_ep_size"]
MOE = Operation("moe", ["device", "framework", "moe_dtype", "distribution", *MOE_SHAPE],
                ["num_tokens"],
                f"device, framework, moe_dtype, num_tokens, {', '.join(MOE_SHAPE)}, distribution")


@dataclass(frozen=True)
class Fold:
    name: str
    operation: Operation
    question: str
    hidden: str


FOLDS = {fold.name: fold for fold in [
    Fold("gemm_tokens", GEMM, "GEMM, tokens between measured ones", "m & (m - 1) <> 0"),
    Fold("gemm_shapes", GEMM, "GEMM, weight shape between measured ones",
         "ARRAY[n, k] && ARRAY[768, 2560, 5120, 7168, 12288, 51200]"),
    Fold("gemm_beyond", GEMM, "GEMM, past the measured range",
         "m > 2048 OR greatest(n, k) > 16384"),
    Fold("moe_tokens", MOE, "MoE, tokens between measured ones",
         "num_tokens & (num_tokens - 1) <> 0"),
    Fold("moe_beyond", MOE, "MoE, tokens past the measured range", "num_tokens > 2048"),
    Fold("moe_layouts", MOE, "MoE, a layout never measured",
         "(moe_tp_size, moe_ep_size) IN "
         "((1, 8), (1, 64), (2, 2), (2, 16), (4, 1), (4, 8), (8, 4))"),
    Fold("moe_models", MOE, "MoE, a model never measured",
         "(hidden_size, inter_size) IN ((3072, 1536), (4096, 1536), (6144, 2560), (6144, 16384))"),
]}


def query(sql: str, stdin: str = "") -> list[Row]:
    done = subprocess.run(["psql", "-Xq", "--csv", "-v", "ON_ERROR_STOP=1", "-c", sql],
                          input=stdin, stdout=subprocess.PIPE, text=True, check=True)
    return list(csv.DictReader(done.stdout.splitlines()))


def load(path: Path, operation: Operation) -> None:
    """Reads a file into "measured", and each point's fastest kernel's median into "truth"."""
    if "SANDBOX" not in os.environ:
        sys.exit("this empties the latency tables, so it runs only in scripts/sandbox")
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    query(f"""
        SET client_min_messages = warning;
        CREATE EXTENSION IF NOT EXISTS kernelperf;
        DROP TABLE IF EXISTS measured, truth;
        CREATE TABLE measured (LIKE {operation.name}_perf)""")
    query("COPY measured FROM STDIN (FORMAT csv, HEADER)", content.decode())
    query(f"""
        CREATE TABLE truth AS
        SELECT {operation.arguments}, min(median) AS truth
        FROM (SELECT {operation.arguments},
                     percentile_disc(0.5) WITHIN GROUP (ORDER BY latency) AS median
              FROM measured
              WHERE {operation.axes[-1]} > 0
              GROUP BY {operation.arguments}, kernel_source) AS kernels
        GROUP BY {operation.arguments}""")


def hide(fold: Fold) -> None:
    """Leaves the extension with only the loaded rows that this fold shows."""
    table = f"{fold.operation.name}_perf"
    query(f"TRUNCATE {table}; INSERT INTO {table} SELECT * FROM measured WHERE NOT ({fold.hidden})")

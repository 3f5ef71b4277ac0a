table_name: kernelperf_moe_choices
description: The values that the filters offer. It estimates nothing, so that they open at once.
sql: |
  SELECT benchmark, model, dtype, gpus, routing, tokens
  FROM (
      $moe_benchmarks.sql
  ) AS benchmarks, (
      $moe_workloads.sql
  ) AS workloads
columns:
  - {column_name: benchmark, type: TEXT}
  - {column_name: model, type: TEXT}
  - {column_name: dtype, type: TEXT}
  - {column_name: gpus, type: INTEGER}
  - {column_name: routing, type: TEXT}
  - {column_name: tokens, type: INTEGER}
metrics: []
database_uuid: 9275651c-917c-47ca-b27a-ca83c16deb87
uuid: 313b545d-6fee-41f9-8458-59d1831d2d94
version: 1.0.0

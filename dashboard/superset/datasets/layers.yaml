table_name: kernelperf_layers
description: model_layers() for each choice of the filters. Filter on all of them.
sql: |
  SELECT benchmark, model, dtype, tp_size, tokens, on_curve, layers.ordinality AS place,
         layer, n, k, layers.count AS repeats, latency, total_latency, method, note
  FROM (
      $dense_workloads.sql
  ) AS workloads,
      model_layers(device, framework, dtype, model, tokens, tp_size, tp_size, 1, NULL, workloads.version)
          WITH ORDINALITY AS layers
columns:
  - {column_name: benchmark, type: TEXT}
  - {column_name: model, type: TEXT}
  - {column_name: dtype, type: TEXT}
  - {column_name: tp_size, type: INTEGER}
  - {column_name: tokens, type: INTEGER}
  - {column_name: on_curve, type: BOOLEAN}
  - {column_name: place, type: BIGINT}
  - {column_name: layer, type: TEXT, verbose_name: Layer}
  - {column_name: "n", type: INTEGER}
  - {column_name: k, type: INTEGER}
  - {column_name: repeats, type: INTEGER, verbose_name: Count}
  - {column_name: latency, type: FLOAT, verbose_name: ms each}
  - {column_name: total_latency, type: FLOAT, verbose_name: ms in all}
  - {column_name: method, type: TEXT, verbose_name: Method}
  - {column_name: note, type: TEXT, verbose_name: Note}
metrics:
  # A sum that lacks a layer is left out, not drawn too low.
  - metric_name: step_ms
    verbose_name: ms a step
    expression: CASE WHEN count(latency) = count(*) THEN sum(total_latency) END
database_uuid: 9275651c-917c-47ca-b27a-ca83c16deb87
uuid: f08a7c72-9aff-48e4-a3a5-38580b0df314
version: 1.0.0

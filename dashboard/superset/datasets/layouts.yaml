# No filter's value is pasted into this SQL.  Superset puts a WHERE clause around it, and PostgreSQL
# applies that to the choices before it calls moe_layouts().
table_name: kernelperf_layouts
description: moe_layouts() for each choice of the filters. Filter on all of them.
sql: |
  SELECT benchmark, workloads.*, layouts.*
  FROM (
      $moe_benchmarks.sql
  ) AS benchmarks, (
      $moe_workloads.sql
  ) AS workloads, LATERAL (
      SELECT 'tp' || moe_tp_size || ' ep' || moe_ep_size AS layout,
             row_number() OVER (ORDER BY latency, moe_tp_size) AS place,
             latency, low, high, latency / min(latency) OVER () - 1 AS behind, method, weights_gib,
             CASE WHEN fits THEN 'yes' WHEN NOT fits THEN 'no' ELSE 'unknown' END AS fits,
             -- The page says once what each note ends with.
             split_part(note, 'One layer''s routed experts only', 1) AS note
      FROM moe_layouts(device, framework, dtype, model, tokens, gpus,
                       nullif(routing, 'model default'), version)
  ) AS layouts
columns:
  - {column_name: benchmark, type: TEXT}
  - {column_name: model, type: TEXT}
  - {column_name: dtype, type: TEXT}
  - {column_name: gpus, type: INTEGER}
  - {column_name: routing, type: TEXT}
  - {column_name: tokens, type: INTEGER}
  - {column_name: on_curve, type: BOOLEAN}
  - {column_name: layout, type: TEXT, verbose_name: Layout}
  - {column_name: place, type: BIGINT, description: 1 for the fastest layout}
  - {column_name: latency, type: FLOAT, verbose_name: ms a layer}
  - {column_name: low, type: FLOAT, verbose_name: Low}
  - {column_name: high, type: FLOAT, verbose_name: High}
  - {column_name: behind, type: FLOAT, verbose_name: Behind}
  - {column_name: method, type: TEXT, verbose_name: Method}
  - {column_name: weights_gib, type: FLOAT, verbose_name: GiB a GPU}
  - {column_name: fits, type: TEXT, verbose_name: Fits}
  - {column_name: note, type: TEXT, verbose_name: Note}
metrics:
  # Superset draws series with these three endings as a line inside a band.
  - {metric_name: estimate__yhat, expression: min(latency)}
  - {metric_name: estimate__yhat_lower, expression: min(low)}
  - {metric_name: estimate__yhat_upper, expression: min(high)}
  - {metric_name: behind_fastest, expression: min(behind)}
database_uuid: 9275651c-917c-47ca-b27a-ca83c16deb87
uuid: 72879de5-e364-449a-9405-70a7757cacf1
version: 1.0.0

table_name: kernelperf_dense_choices
description: The values that the filters offer for dense models.
sql: |
  $dense_workloads.sql
columns:
  - {column_name: benchmark, type: TEXT}
  - {column_name: model, type: TEXT}
  - {column_name: dtype, type: TEXT}
  - {column_name: tp_size, type: INTEGER}
  - {column_name: tokens, type: INTEGER}
  - {column_name: on_curve, type: BOOLEAN}
metrics: []
database_uuid: 9275651c-917c-47ca-b27a-ca83c16deb87
uuid: 7649780e-ddee-4320-a8f5-161ea5a2afc0
version: 1.0.0

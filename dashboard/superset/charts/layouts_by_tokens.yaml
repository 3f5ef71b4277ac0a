slice_name: Each layout against the fastest
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  x_axis: tokens
  xAxisForceCategorical: true
  metrics: [behind_fastest]
  groupby: [layout]
  truncate_metric: true
  adhoc_filters:
    - {clause: WHERE, expressionType: SQL, sqlExpression: on_curve}
  x_axis_title: Tokens a step
  x_axis_title_margin: 30
  y_axis_format: +.0%
  sort_series_type: name
  sort_series_ascending: true
  show_legend: true
  rich_tooltip: true
  row_limit: 1000
dataset_uuid: 72879de5-e364-449a-9405-70a7757cacf1
uuid: db482908-892e-4272-beca-30ae436d1d17
version: 1.0.0

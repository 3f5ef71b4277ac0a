slice_name: All linear layers of one step
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  x_axis: tokens
  xAxisForceCategorical: true
  metrics: [step_ms]
  adhoc_filters:
    - {clause: WHERE, expressionType: SQL, sqlExpression: on_curve}
  x_axis_title: Tokens a step
  x_axis_title_margin: 30
  y_axis_title: ms
  y_axis_title_position: Left
  y_axis_title_margin: 44
  y_axis_format: .3~r
  logAxis: true
  markerEnabled: true
  show_legend: false
  rich_tooltip: true
  row_limit: 1000
dataset_uuid: f08a7c72-9aff-48e4-a3a5-38580b0df314
uuid: 83e90529-f5f6-4bfa-94e7-1a7017c17f7f
version: 1.0.0

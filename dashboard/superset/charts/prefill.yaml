slice_name: Prefill, with 90% interval
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  x_axis: tokens
  # On a numeric axis, Superset 4.1 stacks the band along the wrong one.
  xAxisForceCategorical: true
  metrics: [estimate__yhat, estimate__yhat_lower, estimate__yhat_upper]
  adhoc_filters:
    - {clause: WHERE, expressionType: SQL, sqlExpression: on_curve AND place = 1 AND tokens >= 1000}
  x_axis_title: Tokens a step, fastest layout
  x_axis_title_margin: 30
  y_axis_title: ms a layer
  y_axis_title_position: Top
  y_axis_title_margin: 15
  y_axis_format: .3~r
  show_legend: false
  rich_tooltip: true
  row_limit: 1000
dataset_uuid: 72879de5-e364-449a-9405-70a7757cacf1
uuid: 15a02ed2-55ee-4c38-8f04-94cfb30af9f6
version: 1.0.0

slice_name: Decode, with 90% interval
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  x_axis: tokens
  xAxisForceCategorical: true
  metrics: [estimate__yhat, estimate__yhat_lower, estimate__yhat_upper]
  adhoc_filters:
    - {clause: WHERE, expressionType: SQL, sqlExpression: on_curve AND place = 1 AND tokens <= 1000}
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
uuid: 3680e498-b330-4b65-a28c-1877c64926af
version: 1.0.0

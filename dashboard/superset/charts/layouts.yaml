slice_name: Layouts at the chosen tokens
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [layout, latency, low, high, behind, method, weights_gib, fits, note]
  order_by_cols: ['["place", true]']
  column_config:
    latency: {d3NumberFormat: .3r}
    low: {d3NumberFormat: .3r}
    high: {d3NumberFormat: .3r}
    behind: {d3NumberFormat: +.1%}
    weights_gib: {d3NumberFormat: .1f}
    note: {truncateLongCells: true, columnWidth: 590}
  show_cell_bars: false
  row_limit: 1000
dataset_uuid: 72879de5-e364-449a-9405-70a7757cacf1
uuid: 3abc2abf-67b7-4b2e-a3c8-9a5e8f79ab88
version: 1.0.0

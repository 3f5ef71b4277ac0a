slice_name: Layers at the chosen tokens
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [layer, "n", k, repeats, latency, total_latency, method, note]
  order_by_cols: ['["place", true]']
  column_config:
    "n": {d3NumberFormat: ",d"}
    k: {d3NumberFormat: ",d"}
    latency: {d3NumberFormat: .3r}
    total_latency: {d3NumberFormat: .3r}
    note: {truncateLongCells: true, columnWidth: 600}
  show_cell_bars: false
  row_limit: 1000
dataset_uuid: f08a7c72-9aff-48e4-a3a5-38580b0df314
uuid: 46c59ff3-0d57-4dcf-aef7-a441a915828e
version: 1.0.0

slice_name: The same workload across the fleet (example inventory)
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [pool, gpu_name, gpu_count, device, coverage, software, layout, latency, fits]
  order_by_cols: ['["latency", true]', '["gpu_count", false]']
  column_config:
    latency: {d3NumberFormat: .3r}
  show_cell_bars: false
  row_limit: 1000
dataset_uuid: 946641ac-ee10-4c28-9cda-5cce0fb8af83
uuid: 697162ad-d1ef-4428-9471-ad9b94b99d2e
version: 1.0.0

slice_name: Fleet coverage
viz_type: big_number_total
params:
  viz_type: big_number_total
  metric: share_covered
  y_axis_format: .0%
  subheader: of GPUs have an estimate
  header_font_size: 0.5
  subheader_font_size: 0.125
dataset_uuid: 946641ac-ee10-4c28-9cda-5cce0fb8af83
uuid: 2afb2145-fde3-40cf-86b5-bf2adbf3e7f8
version: 1.0.0

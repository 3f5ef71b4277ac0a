# The connection.  dashboard/bundle fills in its address.
database_name: kernelperf
sqlalchemy_uri: $URI
expose_in_sqllab: true
allow_dml: false
allow_csv_upload: false
extra:
  engine_params:
    connect_args:
      # A chart opened without the dashboard's filters asks for every workload at once.  The timeout
      # is that after which Superset, by default, stops waiting.  The planner overrates the cross
      # joins, and compiling them would take longer than running them.
      options: -c statement_timeout=60s -c jit=off
uuid: 9275651c-917c-47ca-b27a-ca83c16deb87
version: 1.0.0

-- What each number format costs in memory, and which of a GPU's rated peaks it runs at.

CREATE VIEW @extschema@.dtype_specs (dtype, weight_bytes, peak) AS
VALUES ('float16', 2::float8, 'bfloat16'),
       ('fp8', 1, 'fp8'),
       ('fp8_block', 1, 'fp8'),
       ('fp8_static', 1, 'fp8'),
       ('sq', 1, 'int8'),
       ('int8_wo', 1, 'bfloat16'),
       ('int4_wo', 0.5, 'bfloat16'),
       ('nvfp4', 0.5625, 'fp4'),
       ('w4a16_mxfp4', 0.5, 'bfloat16'),
       ('w4a8_mxfp4_mxfp8', 0.5, 'fp8'),
       ('w4afp8', 0.5, 'fp8');

COMMENT ON VIEW @extschema@.dtype_specs IS 'The number formats whose size and peak rate are known';
COMMENT ON COLUMN @extschema@.dtype_specs.dtype IS 'The format; float16 stands for every 16-bit float';
COMMENT ON COLUMN @extschema@.dtype_specs.weight_bytes IS 'Bytes for one weight; only nvfp4 counts its scales';
COMMENT ON COLUMN @extschema@.dtype_specs.peak IS 'The rate in gpu_specs that applies: bfloat16, fp8, int8 or fp4';

-- Joined on gpu_device(device) and kernelperf_dtype_class(dtype).
CREATE VIEW @extschema@.kernelperf_peaks WITH (security_invoker) AS
SELECT gpu.device, dtype.dtype,
       CASE dtype.peak
           WHEN 'bfloat16' THEN gpu.bfloat16_tflops
           WHEN 'fp8' THEN gpu.fp8_tflops
           WHEN 'int8' THEN gpu.int8_tops
           WHEN 'fp4' THEN gpu.fp4_tflops
       END AS tflops,
       dtype.weight_bytes,
       gpu.memory_bandwidth_gb_s
FROM @extschema@.gpu_specs AS gpu, @extschema@.dtype_specs AS dtype;

COMMENT ON VIEW @extschema@.kernelperf_peaks IS 'Internal: the rated speed of each GPU in each number format';

GRANT SELECT ON @extschema@.dtype_specs, @extschema@.kernelperf_peaks TO PUBLIC;

-- A model's layouts ranked, and the layers of its forward pass.

CREATE FUNCTION @extschema@.kernelperf_checked_count(argument text, value float8) RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF argument = 'num_tokens' AND value NOT BETWEEN 0 AND 2147483647 THEN
        RAISE EXCEPTION 'num_tokens must be from 0 to 2147483647, not %', value
            USING ERRCODE = 'invalid_parameter_value';
    ELSIF argument <> 'num_tokens' AND (value NOT BETWEEN 1 AND 2147483647 OR value <> trunc(value)) THEN
        RAISE EXCEPTION '% must be a whole number from 1 to 2147483647, not %', argument, value
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN value;
END
$$;
COMMENT ON FUNCTION @extschema@.kernelperf_checked_count(text, float8) IS
    'Internal: checks an argument that counts tokens or GPUs';

CREATE FUNCTION @extschema@.kernelperf_report_missing(message text, detail text, hint text) RETURNS void
LANGUAGE c STABLE STRICT PARALLEL SAFE
AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.kernelperf_report_missing(text, text, text) IS
    'Internal: says that an answer is missing, as kernelperf.on_missing asks';

-- Named types, because PL/pgSQL refuses "version" as both an argument and a result column.
CREATE TYPE @extschema@.moe_layout AS (
    moe_tp_size integer, moe_ep_size integer, latency float8, low float8, high float8,
    method text, version text, weights_gib float8, fits boolean, note text);
COMMENT ON TYPE @extschema@.moe_layout IS 'A row of moe_layouts()';
COMMENT ON COLUMN @extschema@.moe_layout.latency IS
    'Milliseconds for the routed experts of one layer, without attention or communication';
COMMENT ON COLUMN @extschema@.moe_layout.weights_gib IS 'GiB on one GPU for the routed experts of all layers';
COMMENT ON COLUMN @extschema@.moe_layout.fits IS
    'Whether weights_gib is below the GPU''s memory; other weights and the KV cache need room too';

CREATE TYPE @extschema@.model_layer AS (
    layer text, n integer, k integer, count integer, latency float8, total_latency float8,
    method text, version text, note text);
COMMENT ON TYPE @extschema@.model_layer IS 'A row of model_layers()';
COMMENT ON COLUMN @extschema@.model_layer.count IS 'Times that a forward pass runs this layer';
COMMENT ON COLUMN @extschema@.model_layer.latency IS 'Milliseconds for one of them, or NULL where method is none';
COMMENT ON COLUMN @extschema@.model_layer.total_latency IS 'latency times count';

CREATE FUNCTION @extschema@.moe_layouts(
    device text, framework text, dtype text, model text, num_tokens float8, gpus float8,
    distribution text DEFAULT NULL, version text DEFAULT 'latest')
RETURNS SETOF @extschema@.moe_layout
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 4 SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    -- 769 of the 2,130 bundled H200 curves dip by more than this, so a smaller gap may be noise.
    near_tie constant float8 := 1.05;
    -- vLLM and TensorRT-LLM allow themselves about this share of a GPU's memory by default.
    crowded constant float8 := 0.9;
    spec @extschema@.llm_models := @extschema@.llm_model(model);
    tokens float8 := @extschema@.kernelperf_checked_count('num_tokens', num_tokens);
    gpu_count integer := @extschema@.kernelperf_checked_count('gpus', gpus);
    layouts @extschema@.kernelperf_layer[];
BEGIN
    IF num_nulls(device, framework, dtype, model, num_tokens, gpus, version) > 0 THEN
        RETURN;
    ELSIF spec.moe_layers = 0 THEN
        PERFORM @extschema@.kernelperf_report_missing(
            format('model "%s" has no expert layouts', spec.model), 'It is a dense model.',
            'Compare values of tp_size with model_latency().');
        RETURN;
    END IF;
    spec.distribution := coalesce(distribution, spec.distribution);
    layouts := ARRAY(
        SELECT DISTINCT ROW('experts', spec.moe_layers, dtype, tokens, spec.moe_intermediate, spec.moe_hidden,
                            tp, gpu_count / tp, NULL)::@extschema@.kernelperf_layer
        FROM generate_series(1, sqrt(gpu_count)::integer) AS factor, unnest(ARRAY[factor, gpu_count / factor]) AS tp
        WHERE gpu_count % factor = 0);

    RETURN QUERY
    SELECT layout.moe_tp_size, layout.moe_ep_size, answer.latency, answer.low, answer.high,
           answer.method, answer.version, weights.gib, weights.gib < gpu.memory_gib,
           concat_ws(' ', answer.note,
                     CASE WHEN answer.latency <= near_tie * min(answer.latency) OVER ()
                               AND nth_value(answer.latency, 2) OVER ranking <= near_tie * min(answer.latency) OVER ()
                          THEN 'In a near tie for first place.' END,
                     CASE WHEN weights.gib > crowded * gpu.memory_gib
                          THEN format('The experts alone take %s%% of the GPU''s memory.',
                                      round(100 * weights.gib / gpu.memory_gib)) END,
                     'One layer''s routed experts only: no attention, communication, other weights or KV cache.')
    FROM unnest(layouts) WITH ORDINALITY AS layout
        JOIN @extschema@.kernelperf_estimate_layers(moe_layouts.device, framework, spec, layouts, moe_layouts.version)
            WITH ORDINALITY AS answer USING (ordinality)
        LEFT JOIN @extschema@.dtype_specs AS format
            ON format.dtype = @extschema@.kernelperf_dtype_class(layout.dtype)
        LEFT JOIN @extschema@.gpu_specs AS gpu
            ON gpu.device = @extschema@.gpu_device(coalesce(answer.device, moe_layouts.device)),
        LATERAL (SELECT format.weight_bytes * layout.count * CASE WHEN spec.gated THEN 3 ELSE 2 END * layout.k
                        * ceil(layout.n::float8 / layout.moe_tp_size)
                        * ceil(spec.experts::float8 / layout.moe_ep_size) / 2 ^ 30) AS weights (gib)
    WINDOW ranking AS (ORDER BY answer.latency ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
    ORDER BY answer.latency, layout.moe_tp_size;
END
$$;
COMMENT ON FUNCTION @extschema@.moe_layouts(text, text, text, text, float8, float8, text, text) IS
    'The tp/ep layouts of a model''s experts on this many GPUs, fastest first: ms for one layer, without attention or communication, and GiB of routed experts on one GPU. num_tokens counts the whole group''s tokens.';

CREATE FUNCTION @extschema@.model_layers(
    device text, framework text, dtype text, model text, num_tokens float8,
    tp_size float8 DEFAULT 1, moe_tp_size float8 DEFAULT NULL, moe_ep_size float8 DEFAULT 1,
    distribution text DEFAULT NULL, version text DEFAULT 'latest', linear_dtype text DEFAULT NULL)
RETURNS SETOF @extschema@.model_layer
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 8 SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    spec @extschema@.llm_models := @extschema@.llm_model(model);
    tokens float8 := @extschema@.kernelperf_checked_count('num_tokens', num_tokens);
    tp integer := @extschema@.kernelperf_checked_count('tp_size', tp_size);
    moe_tp integer := coalesce(@extschema@.kernelperf_checked_count('moe_tp_size', moe_tp_size), tp);
    moe_ep integer := @extschema@.kernelperf_checked_count('moe_ep_size', moe_ep_size);
    moe_gpus bigint := moe_tp::bigint * moe_ep;
    ranks float8 := CASE WHEN spec.moe_layers > 0 THEN greatest(moe_gpus::float8 / tp, 1) ELSE 1 END;
    rank_tokens float8 := greatest(tokens / ranks, least(tokens, 1));
    layers @extschema@.kernelperf_layer[];
    layer @extschema@.kernelperf_layer;
    answer record;
    place integer := 0;
    missing text[];
    first_cause text;
BEGIN
    IF num_nulls(device, framework, dtype, model, num_tokens, tp, moe_ep, version) > 0 THEN
        RETURN;
    END IF;
    spec.distribution := coalesce(distribution, spec.distribution);
    layers := ARRAY(SELECT @extschema@.kernelperf_linear_layers(spec, coalesce(linear_dtype, dtype), rank_tokens, tp));
    IF spec.moe_layers > 0 THEN
        layer := ROW('experts', spec.moe_layers, dtype, tokens, spec.moe_intermediate, spec.moe_hidden,
                     moe_tp, moe_ep,
                     CASE WHEN moe_gpus <> tp
                          THEN format('GPUs in this layout: tp %s x ep %s = %s.', moe_tp, moe_ep, moe_gpus) END);
        layers := layers[:cardinality(layers) - 1] || layer || layers[cardinality(layers)];
    END IF;

    FOR answer IN SELECT * FROM @extschema@.kernelperf_estimate_layers(
        model_layers.device, model_layers.framework, spec, layers, model_layers.version)
    LOOP
        place := place + 1;
        layer := layers[place];
        IF answer.latency IS NULL THEN
            missing := missing || layer.layer;
            first_cause := coalesce(first_cause, answer.note);
        END IF;
        RETURN NEXT ROW(
            layer.layer, layer.n, layer.k, layer.count, answer.latency, answer.latency * layer.count,
            answer.method, answer.version,
            concat_ws(' ', answer.note,
                      CASE WHEN ranks > 1 AND layer.moe_tp_size IS NULL
                           THEN format('Each of %s data-parallel ranks takes %s of the tokens.',
                                       round(ranks::numeric, 2)::float8, round(rank_tokens::numeric, 2)::float8) END,
                      'Leaves out attention itself and communication.'));
    END LOOP;
    IF missing IS NOT NULL THEN
        PERFORM @extschema@.kernelperf_report_missing(
            format('a sum over the layers of %s lacks %s', spec.model, array_to_string(missing, ', ')),
            first_cause, 'The note column gives the cause for each layer.');
    END IF;
END
$$;
COMMENT ON FUNCTION @extschema@.model_layers(
    text, text, text, text, float8, float8, float8, float8, text, text, text) IS
    'The linear and expert layers of one forward pass, in ms, without attention or communication. A layer with no estimate has NULL latency, which sum() skips: use model_latency() for a total.';

CREATE FUNCTION @extschema@.model_latency(
    device text, framework text, dtype text, model text, num_tokens float8,
    tp_size float8 DEFAULT 1, moe_tp_size float8 DEFAULT NULL, moe_ep_size float8 DEFAULT 1,
    distribution text DEFAULT NULL, version text DEFAULT 'latest', linear_dtype text DEFAULT NULL)
RETURNS float8
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    -- A total has no note, so this is what says that a bare family was taken for a device.
    PERFORM FROM @extschema@.kernelperf_runs('gemm', device, framework);
    RETURN (SELECT CASE WHEN count(total_latency) = count(*) THEN sum(total_latency) END
            FROM @extschema@.model_layers(device, framework, dtype, model, num_tokens, tp_size, moe_tp_size,
                                          moe_ep_size, distribution, model_latency.version, linear_dtype));
END
$$;
COMMENT ON FUNCTION @extschema@.model_latency(
    text, text, text, text, float8, float8, float8, float8, text, text, text) IS
    'Ms for all of model_layers(), or NULL if any has no estimate. Not the time of a step: it leaves out attention and communication.';

-- Estimates for a model's layers and layouts, all from one version of the framework.

CREATE FUNCTION kernelperf_gpu_count(argument text, value float8) RETURNS integer
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF value NOT BETWEEN 1 AND 2147483647 OR value <> trunc(value) THEN
        RAISE EXCEPTION '% must be a whole number from 1 to 2147483647, not %', argument, value
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN value;
END
$$;
COMMENT ON FUNCTION kernelperf_gpu_count IS 'Internal: checks an argument that counts GPUs';

CREATE FUNCTION kernelperf_report_missing(message text, detail text, hint text) RETURNS void
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    CASE coalesce(lower(current_setting('kernelperf.on_missing', true) COLLATE "C"), 'notice')
        WHEN 'quiet' THEN
            NULL;
        WHEN 'error' THEN
            RAISE EXCEPTION USING ERRCODE = 'no_data_found', MESSAGE = message, DETAIL = detail, HINT = hint;
        ELSE
            RAISE NOTICE USING MESSAGE = message, DETAIL = detail, HINT = hint;
    END CASE;
END
$$;
COMMENT ON FUNCTION kernelperf_report_missing IS 'Internal: says that an answer is missing, as kernelperf.on_missing asks';

CREATE FUNCTION kernelperf_estimate_layer(
    INOUT device text, framework text, layer kernelperf_layer, INOUT version text,
    OUT latency float8, OUT low float8, OUT high float8, OUT method text, OUT note text)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    answer record;
    kernel text;
    caveat text;
BEGIN
    method := 'none';
    IF layer.n IS NULL OR layer.k IS NULL THEN
        SELECT NULL, NULL, layer.note INTO device, version, note;
        RETURN;
    ELSIF layer.experts IS NULL THEN
        answer := @extschema@.gemm_estimate(device, framework, layer.dtype, layer.tokens,
                                            layer.n::float8, layer.k::float8, version);
    ELSE
        -- A transfer takes experts to be gated unless it is given a kernel that is not.
        FOREACH kernel IN ARRAY ARRAY['auto', 'moe_torch_flow_nongated', 'auto'] LOOP
            answer := @extschema@.moe_estimate(
                device, framework, layer.dtype, layer.tokens, layer.k::float8, layer.n::float8,
                layer.topk::float8, layer.experts::float8, layer.moe_tp_size::float8,
                layer.moe_ep_size::float8, layer.distribution, version, kernel);
            EXIT WHEN CASE kernel WHEN 'auto' THEN layer.gated OR answer.method <> 'transferred'
                                  ELSE answer.method <> 'none' END;
        END LOOP;
        IF answer.method = 'transferred' THEN
            IF layer.n % layer.moe_tp_size <> 0 OR layer.experts % layer.moe_ep_size <> 0 THEN
                SELECT answer.device, answer.version,
                       format('%s experts of width %s do not split evenly in this layout.', layer.experts, layer.n)
                INTO device, version, note;
                RETURN;
            ELSIF kernel = 'auto' AND NOT layer.gated THEN
                caveat := 'Estimated as gated experts, which do half as much work again as these.';
            END IF;
        END IF;
    END IF;
    -- More sentences follow the estimate's note, which may be only a phrase.
    note := upper(left(answer.note, 1) COLLATE "C") || rtrim(substr(answer.note, 2), '.') || '.';
    SELECT answer.device, answer.version, answer.latency, answer.low, answer.high, answer.method,
           nullif(concat_ws(' ', note, caveat, layer.note), '')
    INTO device, version, latency, low, high, method, note;
END
$$;
COMMENT ON FUNCTION kernelperf_estimate_layer IS 'Internal: gemm_estimate or moe_estimate for one layer';

-- Where 'latest' means different versions for different layers, takes the version that answers for
-- the most layers, then the one that transfers the fewest, then the one that 'latest' most often is.
CREATE FUNCTION kernelperf_common_version(device text, framework text, layers kernelperf_layer[], version text)
RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH pick AS (
        SELECT answer.version, CASE WHEN one.experts IS NULL THEN 'gemm' ELSE 'moe' END AS operation
        FROM unnest(layers) AS one, kernelperf_estimate_layer(device, framework, one, 'latest') AS answer
        WHERE answer.method <> 'none'
    ), candidate AS (
        SELECT run.version, min(run.age) AS age
        FROM (SELECT DISTINCT operation FROM pick) AS used, kernelperf_runs(operation, device, framework) AS run
        GROUP BY run.version
    )
    SELECT CASE
        WHEN lower(btrim(version) COLLATE "C") <> 'latest' THEN version
        WHEN (SELECT count(DISTINCT pick.version) <= 1 FROM pick)
            THEN (SELECT coalesce(min(pick.version), 'latest') FROM pick)
        ELSE (SELECT candidate.version
              FROM candidate, unnest(layers) AS one,
                  kernelperf_estimate_layer(device, framework, one, candidate.version) AS answer
              GROUP BY candidate.version, candidate.age
              ORDER BY count(answer.latency) DESC,
                       count(*) FILTER (WHERE answer.method = 'transferred'),
                       (SELECT count(*) FROM pick WHERE pick.version = candidate.version) DESC,
                       candidate.age, candidate.version COLLATE "C" DESC
              LIMIT 1)
    END;
END;
COMMENT ON FUNCTION kernelperf_common_version IS 'Internal: the one version that serves a set of layers best';

-- Named types, because PL/pgSQL refuses "version" as both an argument and a result column.
CREATE TYPE moe_layout AS (
    moe_tp_size integer, moe_ep_size integer, latency float8, low float8, high float8,
    method text, version text, weights_gib float8, fits boolean, note text);
COMMENT ON TYPE moe_layout IS 'A row of moe_layouts()';

CREATE TYPE model_layer AS (
    layer text, n integer, k integer, count integer, latency float8, total_latency float8,
    method text, version text, note text);
COMMENT ON TYPE model_layer IS 'A row of model_layers()';

CREATE FUNCTION moe_layouts(
    device text, framework text, dtype text, model text, num_tokens float8, gpus float8,
    distribution text DEFAULT NULL, version text DEFAULT 'latest')
RETURNS SETOF moe_layout
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 4 SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    -- 769 of the 2,130 bundled H200 curves dip by more than this, so a smaller gap may be noise.
    near_tie constant float8 := 1.05;
    spec @extschema@.llm_models := @extschema@.llm_model(model);
    gpu_count integer := @extschema@.kernelperf_gpu_count('gpus', gpus);
    layouts @extschema@.kernelperf_layer[];
    chosen text;
BEGIN
    IF num_nulls(device, framework, dtype, model, num_tokens, gpus, version) > 0 THEN
        RETURN;
    ELSIF spec.moe_layers = 0 THEN
        PERFORM @extschema@.kernelperf_report_missing(
            format('model "%s" has no expert layouts', spec.model), 'It is a dense model.',
            'Compare values of tp_size with model_latency().');
        RETURN;
    END IF;
    layouts := ARRAY(
        SELECT DISTINCT @extschema@.kernelperf_expert_layer(spec, dtype, num_tokens, tp, gpu_count / tp, distribution)
        FROM generate_series(1, sqrt(gpu_count)::integer) AS factor, unnest(ARRAY[factor, gpu_count / factor]) AS tp
        WHERE gpu_count % factor = 0);
    chosen := @extschema@.kernelperf_common_version(device, framework, layouts, version);

    RETURN QUERY
    SELECT layout.moe_tp_size, layout.moe_ep_size, answer.latency, answer.low, answer.high,
           answer.method, answer.version, weights.gib, weights.gib < gpu.memory_gib,
           concat_ws(' ', answer.note,
                     CASE WHEN answer.latency <= near_tie * min(answer.latency) OVER ()
                               AND nth_value(answer.latency, 2) OVER ranking <= near_tie * min(answer.latency) OVER ()
                          THEN 'In a near tie for first place.' END,
                     'One layer''s routed experts only: no attention, communication, other weights or KV cache.')
    FROM unnest(layouts) AS layout
        CROSS JOIN @extschema@.kernelperf_estimate_layer(moe_layouts.device, framework, layout, chosen) AS answer
        LEFT JOIN @extschema@.dtype_specs AS format
            ON format.dtype = @extschema@.kernelperf_dtype_class(layout.dtype)
        LEFT JOIN @extschema@.gpu_specs AS gpu
            ON gpu.device = @extschema@.gpu_device(coalesce(answer.device, moe_layouts.device)),
        LATERAL (SELECT format.weight_bytes * layout.count * CASE WHEN layout.gated THEN 3 ELSE 2 END * layout.k
                        * ceil(layout.n::float8 / layout.moe_tp_size)
                        * ceil(layout.experts::float8 / layout.moe_ep_size) / 2 ^ 30) AS weights (gib)
    WINDOW ranking AS (ORDER BY answer.latency ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
    ORDER BY answer.latency, layout.moe_tp_size;
END
$$;
COMMENT ON FUNCTION moe_layouts IS
    'The tp/ep layouts of a model''s experts on this many GPUs, fastest first: ms for one layer, without attention or communication, and GiB of routed experts on one GPU. num_tokens counts the whole group''s tokens.';

CREATE FUNCTION model_layers(
    device text, framework text, dtype text, model text, num_tokens float8,
    tp_size float8 DEFAULT 1, moe_tp_size float8 DEFAULT NULL, moe_ep_size float8 DEFAULT 1,
    distribution text DEFAULT NULL, version text DEFAULT 'latest')
RETURNS SETOF model_layer
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 8 SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    spec @extschema@.llm_models := @extschema@.llm_model(model);
    tp integer := @extschema@.kernelperf_gpu_count('tp_size', tp_size);
    moe_tp integer := coalesce(@extschema@.kernelperf_gpu_count('moe_tp_size', moe_tp_size), tp);
    moe_ep integer := @extschema@.kernelperf_gpu_count('moe_ep_size', moe_ep_size);
    ranks float8 := CASE WHEN spec.moe_layers > 0 THEN greatest(moe_tp::float8 * moe_ep / tp, 1) ELSE 1 END;
    rank_tokens float8 := greatest(num_tokens / ranks, least(num_tokens, 1));
    layers @extschema@.kernelperf_layer[];
    layer @extschema@.kernelperf_layer;
    answer record;
    missing text[];
    first_cause text;
BEGIN
    IF num_nulls(device, framework, dtype, model, num_tokens, tp, moe_ep, version) > 0 THEN
        RETURN;
    ELSIF num_tokens NOT BETWEEN 0 AND 2147483647 THEN
        RAISE EXCEPTION 'num_tokens must be from 0 to 2147483647, not %', num_tokens
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
    layers := ARRAY(SELECT @extschema@.kernelperf_linear_layers(spec, dtype, rank_tokens, tp));
    IF spec.moe_layers > 0 THEN
        layers := layers[:cardinality(layers) - 1]
            || @extschema@.kernelperf_expert_layer(spec, dtype, num_tokens, moe_tp, moe_ep, distribution)
            || layers[cardinality(layers)];
    END IF;
    version := @extschema@.kernelperf_common_version(device, framework, layers, version);

    FOREACH layer IN ARRAY layers LOOP
        answer := @extschema@.kernelperf_estimate_layer(device, framework, layer, version);
        IF answer.latency IS NULL THEN
            missing := missing || layer.layer;
            first_cause := coalesce(first_cause, answer.note);
        END IF;
        RETURN NEXT ROW(
            layer.layer, layer.n, layer.k, layer.count, answer.latency, answer.latency * layer.count,
            answer.method, answer.version,
            concat_ws(' ', answer.note,
                      CASE WHEN ranks > 1 AND layer.experts IS NULL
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
COMMENT ON FUNCTION model_layers IS
    'The linear and expert layers of one forward pass, in ms, without attention or communication. A layer with no estimate has NULL latency, which sum() skips: use model_latency() for a total.';

CREATE FUNCTION model_latency(
    device text, framework text, dtype text, model text, num_tokens float8,
    tp_size float8 DEFAULT 1, moe_tp_size float8 DEFAULT NULL, moe_ep_size float8 DEFAULT 1,
    distribution text DEFAULT NULL, version text DEFAULT 'latest')
RETURNS float8
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT CASE WHEN count(total_latency) = count(*) THEN sum(total_latency) END
        FROM model_layers(device, framework, dtype, model, num_tokens, tp_size, moe_tp_size, moe_ep_size,
                          distribution, version));
COMMENT ON FUNCTION model_latency IS
    'Ms for all of model_layers(), or NULL if any has no estimate. Not the time of a step: it leaves out attention and communication.';

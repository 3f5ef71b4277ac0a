-- Estimates for a list of layers, all from one version of the framework.

CREATE FUNCTION @extschema@.kernelperf_estimate_layer(
    device text, framework text, spec @extschema@.llm_models, layer @extschema@.kernelperf_layer, version text)
RETURNS @extschema@.kernelperf_estimate
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    answer @extschema@.kernelperf_estimate;
    attempt @extschema@.kernelperf_estimate;
    kernel text;
BEGIN
    IF layer.n IS NULL OR layer.k IS NULL THEN
        answer.method := 'none';
        RETURN answer;
    ELSIF layer.moe_tp_size IS NULL THEN
        RETURN @extschema@.gemm_estimate(device, framework, layer.dtype, layer.tokens,
                                         layer.n::float8, layer.k::float8, version);
    END IF;

    -- A transfer takes experts to be gated, unless it is given the one published kernel that is not.
    FOREACH kernel IN ARRAY ARRAY['auto', 'moe_torch_flow_nongated'] LOOP
        attempt := @extschema@.moe_estimate(
            device, framework, layer.dtype, layer.tokens, layer.k::float8, layer.n::float8,
            spec.topk::float8, spec.experts::float8, layer.moe_tp_size::float8, layer.moe_ep_size::float8,
            spec.distribution, version, kernel);
        IF kernel = 'auto' OR attempt.method <> 'none' THEN
            answer := attempt;
        ELSE
            answer.note := rtrim(answer.note, '.') || '. These have no gate, so this is probably too high';
        END IF;
        EXIT WHEN spec.gated OR answer.method <> 'transferred';
    END LOOP;

    IF (answer.method = 'transferred' OR layer.moe_ep_size > spec.experts)
        AND (layer.n % layer.moe_tp_size <> 0 OR spec.experts % layer.moe_ep_size <> 0) THEN
        SELECT NULL, NULL, NULL, 'none',
               format('%s experts of width %s do not split evenly in this layout', spec.experts, layer.n)
        INTO answer.latency, answer.low, answer.high, answer.method, answer.note;
    END IF;
    RETURN answer;
END
$$;
COMMENT ON FUNCTION @extschema@.kernelperf_estimate_layer(
    text, text, @extschema@.llm_models, @extschema@.kernelperf_layer, text) IS
    'Internal: gemm_estimate or moe_estimate for one layer';

-- Where 'latest' means different versions for different layers, takes the version that answers for
-- the most layers, then the one that transfers the fewest, then the one that 'latest' most often is.
CREATE FUNCTION @extschema@.kernelperf_estimate_layers(
    device text, framework text, spec @extschema@.llm_models, layers @extschema@.kernelperf_layer[], version text)
RETURNS SETOF @extschema@.kernelperf_estimate
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 8 SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    layer @extschema@.kernelperf_layer;
    answer @extschema@.kernelperf_estimate;
    answers @extschema@.kernelperf_estimate[];
    picks text[];
BEGIN
    FOREACH layer IN ARRAY layers LOOP
        answer := @extschema@.kernelperf_estimate_layer(device, framework, spec, layer, version);
        IF answer.method = 'none' THEN
            answer.version := NULL;
        ELSE
            picks := picks || answer.version;
        END IF;
        -- More sentences follow the estimate's note, which may be only a phrase.
        answer.note := concat_ws(
            ' ', upper(left(answer.note, 1) COLLATE "C") || rtrim(substr(answer.note, 2), '.') || '.', layer.note);
        answers := answers || answer;
    END LOOP;

    IF lower(btrim(version, E' \t\r\n') COLLATE "C") <> 'latest' OR (picks[1] <> ANY (picks)) IS NOT TRUE THEN
        RETURN QUERY SELECT * FROM unnest(answers);
        RETURN;
    END IF;
    -- A stored version that is itself called "latest" cannot be asked for by name.
    SELECT candidate.version INTO version
    FROM (SELECT run.version, min(run.age) AS age
          FROM (SELECT DISTINCT CASE WHEN moe_tp_size IS NULL THEN 'gemm' ELSE 'moe' END AS operation
                FROM unnest(layers)) AS used,
              @extschema@.kernelperf_runs(operation, device, framework) AS run
          WHERE lower(btrim(run.version, E' \t\r\n') COLLATE "C") <> 'latest'
          GROUP BY run.version) AS candidate,
        unnest(layers) AS one,
        @extschema@.kernelperf_estimate_layer(device, framework, spec, one, candidate.version) AS estimate
    GROUP BY candidate.version, candidate.age
    ORDER BY count(estimate.latency) DESC, count(*) FILTER (WHERE estimate.method = 'transferred'),
             cardinality(array_positions(picks, candidate.version)) DESC,
             candidate.age, candidate.version COLLATE "C" DESC
    LIMIT 1;
    RETURN QUERY SELECT * FROM @extschema@.kernelperf_estimate_layers(device, framework, spec, layers, version);
END
$$;
COMMENT ON FUNCTION @extschema@.kernelperf_estimate_layers(
    text, text, @extschema@.llm_models, @extschema@.kernelperf_layer[], text) IS
    'Internal: an estimate for each layer in turn, from the one version that serves them best';

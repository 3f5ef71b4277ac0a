-- Finding a model by name, and the shapes of its layers under a layout.

-- A name without what does not change a model's sizes: publisher, tuning, precision and date.
CREATE FUNCTION kernelperf_model_stem(name text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN regexp_replace(
    regexp_replace(lower(btrim(name) COLLATE "C"), '[ _]+', '-', 'g'),
    '^(.*/)?(meta-|nvidia-)?|(-(instruct|thinking|chat|base|it|bf16|fp8|nvfp4|v0\.\d|\d{4}))+$', '', 'g');
COMMENT ON FUNCTION kernelperf_model_stem(text) IS 'Internal: the part of a model''s name that fixes its sizes';

CREATE FUNCTION llm_model(name text) RETURNS llm_models
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    folded text := lower(btrim(name) COLLATE "C");
    stem text := @extschema@.kernelperf_model_stem(name);
    matches @extschema@.llm_models[];
    spec @extschema@.llm_models;
BEGIN
    -- The closest kind of match wins: the full name, the name after the slash, the stem, the stem
    -- without its active size (Qwen3-235B-A22B) or its experts (Llama-4-Scout-17B-16E), a twin.
    -- The first word is looked for first only to spare most rows the regular expressions.
    SELECT array_agg(m ORDER BY m.model) INTO matches
    FROM @extschema@.llm_models AS m,
        LATERAL (SELECT CASE
            WHEN lower(m.model COLLATE "C") = folded THEN 1
            WHEN lower(split_part(m.model, '/', -1) COLLATE "C") = folded THEN 2
            WHEN strpos(lower(concat(m.model, m.twin) COLLATE "C"), split_part(stem, '-', 1)) = 0 THEN NULL
            WHEN @extschema@.kernelperf_model_stem(m.model) = stem THEN 3
            WHEN regexp_replace(@extschema@.kernelperf_model_stem(m.model),
                                '-(a\d+b|\d+b-\d+e)$', '') = stem THEN 4
            WHEN @extschema@.kernelperf_model_stem(m.twin) = stem THEN 5
        END) AS match (closeness)
    WHERE closeness IS NOT NULL
    GROUP BY closeness ORDER BY closeness LIMIT 1;

    IF matches IS NULL THEN
        RAISE EXCEPTION 'model "%" is not in llm_models', name
            USING ERRCODE = 'invalid_parameter_value',
                  HINT = coalesce(
                      (SELECT 'Similar names are ' || string_agg(m.model, ', ' ORDER BY m.model) || '. '
                       FROM @extschema@.llm_models AS m
                       WHERE strpos(lower(m.model COLLATE "C"), substring(stem FROM '^[a-z]{3,}')) > 0),
                      '') || 'A model is added with INSERT INTO llm_models.';
    ELSIF cardinality(matches) > 1 THEN
        RAISE EXCEPTION 'model name "%" is ambiguous', name
            USING ERRCODE = 'invalid_parameter_value',
                  HINT = (SELECT 'Write one of ' || string_agg(m.model, ', ') || '.'
                          FROM unnest(matches) AS m);
    END IF;

    spec := matches[1];
    spec.attention := lower(btrim(spec.attention) COLLATE "C");
    spec.moe_layers := coalesce(spec.moe_layers,
        CASE WHEN spec.experts IS NULL THEN 0 ELSE spec.layers - coalesce(spec.dense_layers, 0) END);
    spec.dense_layers := coalesce(spec.dense_layers, spec.layers - spec.moe_layers);
    spec.attention_layers := coalesce(spec.attention_layers,
        CASE WHEN spec.attention IN ('gqa', 'mha', 'mqa', 'mla') THEN spec.layers ELSE 0 END);
    spec.undescribed_layers := coalesce(spec.undescribed_layers, greatest(
        spec.layers - spec.attention_layers, spec.layers - spec.dense_layers - spec.moe_layers));
    spec.v_head_dim := coalesce(spec.v_head_dim, spec.head_dim);
    IF spec.moe_layers > 0 THEN
        spec.moe_hidden := coalesce(spec.moe_hidden, spec.hidden);
        spec.distribution := coalesce(spec.distribution, 'power_law_1.01');
    END IF;
    RETURN spec;
END
$$;
COMMENT ON FUNCTION llm_model(text) IS
    'The row of llm_models that a full or short name means, with its defaults filled in; an error if there is none';

-- For routed experts, n is one expert's width before the split and k the width that enters it.
CREATE TYPE kernelperf_layer AS (
    layer text,
    count integer,
    dtype text,
    tokens float8,
    n integer,
    k integer,
    topk integer,
    experts integer,
    moe_tp_size integer,
    moe_ep_size integer,
    gated boolean,
    distribution text,
    note text
);
COMMENT ON TYPE kernelperf_layer IS 'Internal: a layer to estimate; without n or k, its note says why it cannot be';

CREATE FUNCTION kernelperf_expert_layer(spec llm_models, dtype text, tokens float8,
                                        moe_tp_size integer, moe_ep_size integer, distribution text)
RETURNS kernelperf_layer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ROW('experts', (spec).moe_layers, dtype, tokens, (spec).moe_intermediate, (spec).moe_hidden,
           (spec).topk, (spec).experts, moe_tp_size, moe_ep_size, (spec).gated,
           coalesce(distribution, (spec).distribution), NULL)::kernelperf_layer;
COMMENT ON FUNCTION kernelperf_expert_layer IS 'Internal: a model''s routed experts under one layout';

-- A layer that feeds attention or an activation is split by its outputs, and the layer after it by
-- its inputs, so that one all-reduce follows each pair.  Small layers are whole on every GPU.
CREATE FUNCTION kernelperf_linear_layers(spec llm_models, dtype text, tokens float8, tp integer)
RETURNS SETOF kernelperf_layer
LANGUAGE sql IMMUTABLE PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT layer, count, CASE WHEN layer IN ('router', 'logits') THEN 'bfloat16' ELSE dtype END, tokens,
           CASE WHEN obstacle IS NULL THEN n::integer END, CASE WHEN obstacle IS NULL THEN k::integer END,
           NULL::integer, NULL::integer, NULL::integer, NULL::integer, NULL::boolean, NULL::text,
           coalesce(obstacle, remark)
    FROM (SELECT (spec).*) AS m,
        LATERAL (SELECT
            CASE WHEN attention LIKE 'mla%' THEN 0 ELSE attention_layers END,
            CASE WHEN attention LIKE 'mla%' THEN attention_layers ELSE 0 END,
            CASE WHEN moe_hidden <> hidden THEN moe_layers ELSE 0 END,
            CASE WHEN shared_experts = 0 THEN 0 ELSE moe_layers END,
            CASE WHEN gated THEN 'gate_up' ELSE 'up' END,
            CASE WHEN gated THEN 2::bigint ELSE 1 END,
            heads::bigint / tp,
            -- With more GPUs than key and value heads, each GPU holds a copy of one.
            greatest(kv_heads::bigint / tp, sign(kv_heads)::bigint),
            heads % tp = 0 AND (attention LIKE 'mla%' OR kv_heads % tp = 0 OR tp % kv_heads = 0)
        ) AS derived (gqa_layers, mla_layers, latent_layers, shared_layers, up, up_matrices,
                      own_heads, own_kv_heads, heads_divide),
        LATERAL (VALUES
            (1, 'qkv', gqa_layers,
             (own_heads + own_kv_heads) * head_dim + own_kv_heads * v_head_dim, hidden, heads_divide, NULL),
            (2, 'qkv_down', mla_layers,
             coalesce(q_lora_rank, 0)::bigint + kv_lora_rank + rope_head_dim, hidden, true, NULL),
            (3, 'q_up', mla_layers, own_heads * head_dim, coalesce(q_lora_rank, hidden), heads_divide, NULL),
            (4, 'kv_up', mla_layers, own_heads * (head_dim::bigint - rope_head_dim + v_head_dim),
             kv_lora_rank, heads_divide, 'As in prefill; decoding folds these weights into attention.'),
            (5, 'attention_out', attention_layers, hidden, own_heads * v_head_dim, heads_divide, NULL),
            (6, up, dense_layers, up_matrices * dense_intermediate / tp, hidden,
             dense_intermediate % tp = 0, NULL),
            (7, 'down', dense_layers, hidden, dense_intermediate / tp, dense_intermediate % tp = 0, NULL),
            (8, 'router', moe_layers, experts, hidden, true, 'In 16 bits.'),
            (9, 'shared_' || up, shared_layers, up_matrices * nullif(shared_intermediate, 0) / tp, hidden,
             shared_intermediate % tp = 0, NULL),
            (10, 'shared_down', shared_layers, hidden, nullif(shared_intermediate, 0) / tp,
             shared_intermediate % tp = 0, NULL),
            (11, 'latent_down', latent_layers, moe_hidden, hidden, true, NULL),
            (12, 'latent_up', latent_layers, hidden, moe_hidden, true, NULL),
            (13, 'undescribed', undescribed_layers, NULL, NULL, true, NULL),
            -- Frameworks pad the vocabulary to a multiple of tp.
            (14, 'logits', 1, (vocab::bigint + tp - 1) / tp, hidden, true,
             'In 16 bits, for every token; prefill needs only one token of each sequence.')
        ) AS shape (place, layer, count, n, k, divides, remark),
        LATERAL (SELECT CASE
            WHEN n IS NULL OR k IS NULL
                THEN concat_ws(' ', 'llm_models cannot describe these layers of ' || model || '.', m.note)
            WHEN NOT divides THEN 'This layer does not split evenly over ' || tp::text || ' GPUs.'
        END) AS verdict (obstacle)
    WHERE count > 0
    ORDER BY place;
END;
COMMENT ON FUNCTION kernelperf_linear_layers IS 'Internal: a model''s linear layers as one of tp GPUs runs them';

-- Finding a model by name.

CREATE FUNCTION @extschema@.llm_model(name text) RETURNS @extschema@.llm_models
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    -- What changes none of a model's sizes: its publisher, tuning and precision.
    trimmings constant text :=
        '^(.*/)?(meta-|nvidia-)?|-(instruct|thinking|chat|base|it|bf16|fp8|nvfp4|v0\.\d)(?=-|$)';
    folded text := lower(btrim(name) COLLATE "C");
    stem text := regexp_replace(regexp_replace(folded, '[ _]+', '-', 'g'), trimmings, '', 'g');
    matches @extschema@.llm_models[];
    spec @extschema@.llm_models;
BEGIN
    -- The closest kind of match wins: the full name, the name after the slash, the stem, and last the
    -- stem without its active size (Qwen3-235B-A22B) or its experts (Llama-4-Scout-17B-16E).  A date
    -- is dropped from the name asked for and never from a row's, since two dates can be two models.
    -- The first word is looked for first only to spare most rows the regular expressions.
    SELECT array_agg(DISTINCT m) INTO matches
    FROM @extschema@.llm_models AS m,
        unnest(m.model || m.twins) WITH ORDINALITY AS own (name, place),
        lower(own.name COLLATE "C") AS own_folded,
        regexp_replace(regexp_replace(own_folded, '[ _]+', '-', 'g'), trimmings, '', 'g') AS own_stem,
        LATERAL (SELECT CASE
            WHEN own_folded = folded THEN 1
            WHEN split_part(own_folded, '/', -1) = folded THEN 2
            WHEN own_stem = stem THEN 3
            WHEN regexp_replace(stem, '-\d{4}$', '')
                 IN (own_stem, regexp_replace(own_stem, '-(a\d+b|\d+b-\d+e)$', '')) THEN 4
        END) AS match (closeness)
    WHERE strpos(lower(concat(m.model, m.twins) COLLATE "C"), split_part(stem, '-', 1)) > 0
        AND closeness IS NOT NULL
    GROUP BY closeness, place > 1 ORDER BY closeness, place > 1 LIMIT 1;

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
COMMENT ON FUNCTION @extschema@.llm_model(text) IS
    'The row of llm_models that a full or short name means, with its defaults filled in; an error if there is none';

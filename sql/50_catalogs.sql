-- The catalogs of GPUs and models: tables that ship with rows and take the user's own.
-- The built-in rows are in data/catalog/, which follows this file in the install script.

CREATE TABLE @extschema@.gpu_specs (
    device text PRIMARY KEY CHECK (octet_length(device) BETWEEN 1 AND 255),
    system text,
    memory_gib float8 CHECK (memory_gib > 0 AND memory_gib < 'Infinity'),
    memory_bandwidth_gb_s float8
        CHECK (memory_bandwidth_gb_s > 0 AND memory_bandwidth_gb_s < 'Infinity'),
    bfloat16_tflops float8 CHECK (bfloat16_tflops > 0 AND bfloat16_tflops < 'Infinity'),
    fp8_tflops float8 CHECK (fp8_tflops > 0 AND fp8_tflops < 'Infinity'),
    int8_tops float8 CHECK (int8_tops > 0 AND int8_tops < 'Infinity'),
    fp4_tflops float8 CHECK (fp4_tflops > 0 AND fp4_tflops < 'Infinity'),
    power_w integer,
    sm_version integer,
    gpus_per_node integer,
    source text,
    note text,
    short_name text,
    form text,
    memory_type text,
    builtin boolean NOT NULL DEFAULT true
);
CREATE UNIQUE INDEX gpu_specs_any_case ON @extschema@.gpu_specs (lower(device COLLATE "C"));

COMMENT ON TABLE @extschema@.gpu_specs IS
    'The GPUs that gpu_device() knows, with their data-sheet figures. Add your own with INSERT.';
COMMENT ON COLUMN @extschema@.gpu_specs.device IS 'The driver''s name, as in gemm_perf and moe_perf';
COMMENT ON COLUMN @extschema@.gpu_specs.system IS 'AIConfigurator''s name for a node of these GPUs';
COMMENT ON COLUMN @extschema@.gpu_specs.memory_gib IS 'Memory of one GPU, GiB';
COMMENT ON COLUMN @extschema@.gpu_specs.memory_bandwidth_gb_s IS 'Rated memory bandwidth, GB/s';
COMMENT ON COLUMN @extschema@.gpu_specs.bfloat16_tflops IS 'Rated dense 16-bit TFLOP/s';
COMMENT ON COLUMN @extschema@.gpu_specs.fp8_tflops IS 'Rated dense fp8 TFLOP/s';
COMMENT ON COLUMN @extschema@.gpu_specs.int8_tops IS 'Rated dense int8 TOP/s';
COMMENT ON COLUMN @extschema@.gpu_specs.fp4_tflops IS 'Rated dense fp4 TFLOP/s';
COMMENT ON COLUMN @extschema@.gpu_specs.power_w IS 'Power limit, watts';
COMMENT ON COLUMN @extschema@.gpu_specs.sm_version IS 'CUDA compute capability times ten';
COMMENT ON COLUMN @extschema@.gpu_specs.gpus_per_node IS 'GPUs in a usual node';
COMMENT ON COLUMN @extschema@.gpu_specs.source IS 'Where the figures come from';
COMMENT ON COLUMN @extschema@.gpu_specs.note IS 'What to know before using the figures';
COMMENT ON COLUMN @extschema@.gpu_specs.short_name IS
    'A second name that also means this device and no other, read by the same rule as the first';
COMMENT ON COLUMN @extschema@.gpu_specs.form IS
    'SXM5, PCIe, NVL, Superchip, OAM: lets a spelling name a form that the driver''s name leaves out';
COMMENT ON COLUMN @extschema@.gpu_specs.memory_type IS 'HBM3, GDDR6: the same for the kind of memory';
COMMENT ON COLUMN @extschema@.gpu_specs.builtin IS 'True if the row is as shipped, and so is not dumped';

CREATE TABLE @extschema@.gpu_aliases (
    alias text PRIMARY KEY CHECK (octet_length(alias) BETWEEN 1 AND 255),
    device text CHECK (octet_length(device) BETWEEN 1 AND 255),
    note text,
    builtin boolean NOT NULL DEFAULT true
);
CREATE UNIQUE INDEX gpu_aliases_any_case
    ON @extschema@.gpu_aliases (lower(alias COLLATE "C"));

COMMENT ON TABLE @extschema@.gpu_aliases IS
    'Names of GPUs that follow no rule, such as instance types. Add your own with INSERT.';
COMMENT ON COLUMN @extschema@.gpu_aliases.alias IS 'The name, matched in any letter case';
COMMENT ON COLUMN @extschema@.gpu_aliases.device IS
    'The device that it means, or NULL for none. A built-in alias counts only if gpu_specs has its device.';
COMMENT ON COLUMN @extschema@.gpu_aliases.note IS 'Where the name is used';
COMMENT ON COLUMN @extschema@.gpu_aliases.builtin IS 'True if the row is as shipped, and so is not dumped';

CREATE TABLE @extschema@.llm_models (
    model text PRIMARY KEY CHECK (model <> ''),
    layers integer NOT NULL CHECK (layers > 0),
    dense_layers integer CHECK (dense_layers >= 0),
    moe_layers integer CHECK (moe_layers >= 0),
    hidden integer NOT NULL CHECK (hidden > 0),
    heads integer CHECK (heads > 0),
    kv_heads integer CHECK (kv_heads > 0),
    head_dim integer CHECK (head_dim > 0),
    v_head_dim integer CHECK (v_head_dim > 0),
    attention text NOT NULL DEFAULT 'gqa',
    q_lora_rank integer CHECK (q_lora_rank > 0),
    kv_lora_rank integer CHECK (kv_lora_rank > 0),
    dense_intermediate integer CHECK (dense_intermediate > 0),
    moe_hidden integer CHECK (moe_hidden > 0),
    moe_intermediate integer CHECK (moe_intermediate > 0),
    experts integer CHECK (experts > 0),
    topk integer CHECK (topk > 0),
    shared_experts integer DEFAULT 0 CHECK (shared_experts >= 0),
    shared_intermediate integer CHECK (shared_intermediate >= 0),
    gated boolean NOT NULL DEFAULT true,
    vocab integer CHECK (vocab > 0),
    distribution text,
    source text,
    note text,
    attention_layers integer CHECK (attention_layers BETWEEN 0 AND layers),
    undescribed_layers integer CHECK (undescribed_layers BETWEEN 0 AND layers),
    rope_head_dim integer CHECK (rope_head_dim >= 0 AND rope_head_dim < head_dim),
    twins text[],
    builtin boolean NOT NULL DEFAULT true,
    CONSTRAINT experts_need_moe_intermediate_experts_and_topk
        CHECK (num_nulls(moe_intermediate, experts, topk) = 0
               OR (num_nonnulls(moe_intermediate, experts, topk) = 0
                   AND COALESCE(moe_layers, 0) = 0)),
    CONSTRAINT topk_is_at_most_experts CHECK (topk <= experts),
    CONSTRAINT dense_and_moe_layers_are_at_most_layers
        CHECK (dense_layers <= layers AND moe_layers <= layers)
);
CREATE UNIQUE INDEX llm_models_any_case
    ON @extschema@.llm_models (lower(model COLLATE "C"));

COMMENT ON TABLE @extschema@.llm_models IS
    'Sizes of language models, for model_layers() and moe_layouts(). Add your own with INSERT.';
COMMENT ON COLUMN @extschema@.llm_models.model IS 'Full name, as on Hugging Face';
COMMENT ON COLUMN @extschema@.llm_models.layers IS 'Layers of all kinds';
COMMENT ON COLUMN @extschema@.llm_models.dense_layers IS
    'Layers with a dense MLP; NULL means all that have no experts';
COMMENT ON COLUMN @extschema@.llm_models.moe_layers IS
    'Layers with experts; NULL means all but dense_layers if the model has experts';
COMMENT ON COLUMN @extschema@.llm_models.hidden IS 'Width of the residual stream';
COMMENT ON COLUMN @extschema@.llm_models.heads IS 'Query heads';
COMMENT ON COLUMN @extschema@.llm_models.kv_heads IS 'Key and value heads';
COMMENT ON COLUMN @extschema@.llm_models.head_dim IS 'Width of a query or key head';
COMMENT ON COLUMN @extschema@.llm_models.v_head_dim IS 'Width of a value head; NULL means head_dim';
COMMENT ON COLUMN @extschema@.llm_models.attention IS
    'gqa, mha, mqa or mla; for any other kind, see attention_layers';
COMMENT ON COLUMN @extschema@.llm_models.q_lora_rank IS 'mla: width of the compressed query';
COMMENT ON COLUMN @extschema@.llm_models.kv_lora_rank IS 'mla: width of the compressed keys and values';
COMMENT ON COLUMN @extschema@.llm_models.dense_intermediate IS 'Width of the dense MLP, not doubled for the gate';
COMMENT ON COLUMN @extschema@.llm_models.moe_hidden IS 'Width entering the experts; NULL means hidden';
COMMENT ON COLUMN @extschema@.llm_models.moe_intermediate IS 'Width of one routed expert, before any split';
COMMENT ON COLUMN @extschema@.llm_models.experts IS 'Routed experts in a layer';
COMMENT ON COLUMN @extschema@.llm_models.topk IS 'Routed experts per token';
COMMENT ON COLUMN @extschema@.llm_models.shared_experts IS
    'Experts that every token passes: 0 for none, NULL for unknown';
COMMENT ON COLUMN @extschema@.llm_models.shared_intermediate IS 'Width of all shared experts together';
COMMENT ON COLUMN @extschema@.llm_models.gated IS 'True if an MLP or expert has three matrices, false if two';
COMMENT ON COLUMN @extschema@.llm_models.vocab IS 'Size of the vocabulary';
COMMENT ON COLUMN @extschema@.llm_models.distribution IS
    'The routing skew assumed for this model; NULL means power_law_1.01';
COMMENT ON COLUMN @extschema@.llm_models.source IS 'Where the figures come from';
COMMENT ON COLUMN @extschema@.llm_models.note IS 'What to know before using the figures';
COMMENT ON COLUMN @extschema@.llm_models.attention_layers IS
    'Layers whose attention has exactly these sizes; NULL means all for a plain kind, else none';
COMMENT ON COLUMN @extschema@.llm_models.undescribed_layers IS
    'Layers with linear maps that these columns cannot describe; NULL means all but attention_layers';
COMMENT ON COLUMN @extschema@.llm_models.rope_head_dim IS 'mla: the rotary part of head_dim';
COMMENT ON COLUMN @extschema@.llm_models.twins IS 'Other models with the same sizes, whose names also find this row';
COMMENT ON COLUMN @extschema@.llm_models.builtin IS 'True if the row is as shipped, and so is not dumped';

GRANT SELECT ON @extschema@.gpu_specs, @extschema@.gpu_aliases, @extschema@.llm_models TO PUBLIC;

SELECT pg_extension_config_dump('@extschema@.gpu_specs', 'WHERE NOT builtin');
SELECT pg_extension_config_dump('@extschema@.gpu_aliases', 'WHERE NOT builtin');
SELECT pg_extension_config_dump('@extschema@.llm_models', 'WHERE NOT builtin');

-- A restore creates the built-in rows afresh and then adds the user's.  So whatever a user writes
-- is the user's, it takes the place of a built-in row of the same name, and a built-in name cannot
-- be removed, because it would come back.  The trigger's argument is the column that holds the name.
CREATE FUNCTION @extschema@.kernelperf_keep_user_rows() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    old_name text := lower((to_jsonb(OLD) ->> TG_ARGV[0]) COLLATE "C");
    new_name text := lower((to_jsonb(NEW) ->> TG_ARGV[0]) COLLATE "C");
    builtin_row text := format('%s WHERE builtin AND lower(%I COLLATE "C") = $1',
                               TG_RELID::regclass, TG_ARGV[0]);
    shadows boolean;
BEGIN
    IF TG_OP = 'DELETE' AND (NOT OLD.builtin OR pg_trigger_depth() > 1) THEN
        RETURN OLD;
    END IF;
    IF TG_OP = 'TRUNCATE' OR (OLD.builtin AND new_name IS DISTINCT FROM old_name) THEN
        RAISE EXCEPTION 'cannot remove or rename a built-in row of %', TG_TABLE_NAME
            USING ERRCODE = 'restrict_violation',
                  DETAIL = 'It would come back with the next dump and restore.',
                  HINT = 'Update its other columns instead, or delete only rows WHERE NOT builtin.';
    END IF;
    IF new_name IS DISTINCT FROM old_name THEN
        -- Looked for first, so that adding a new name needs no DELETE privilege.
        EXECUTE format('SELECT EXISTS (SELECT FROM %s)', builtin_row) INTO shadows USING new_name;
        IF shadows THEN
            EXECUTE 'DELETE FROM ' || builtin_row USING new_name;
        END IF;
    END IF;
    NEW.builtin := false;
    RETURN NEW;
END
$$;
COMMENT ON FUNCTION @extschema@.kernelperf_keep_user_rows() IS
    'Internal: the trigger that makes changes to the catalogs survive dump and restore';

CREATE FUNCTION @extschema@.gpu_device(name text) RETURNS text
LANGUAGE c STABLE STRICT PARALLEL SAFE COST 10
AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.gpu_device(text) IS
    'The device of gpu_specs that an inventory''s spelling certainly means, or NULL';

-- The built-in rows are all in: from here on, a row that is written to a catalog is the user's.
-- The triggers fire on a logical replica too, whose first copy meets the same built-in rows.

CREATE TRIGGER keep_user_rows BEFORE INSERT OR UPDATE OR DELETE ON @extschema@.gpu_specs
    FOR EACH ROW EXECUTE FUNCTION @extschema@.kernelperf_keep_user_rows('device');
CREATE TRIGGER keep_builtin_rows BEFORE TRUNCATE ON @extschema@.gpu_specs
    EXECUTE FUNCTION @extschema@.kernelperf_keep_user_rows('device');
ALTER TABLE @extschema@.gpu_specs
    ALTER builtin SET DEFAULT false, ENABLE ALWAYS TRIGGER keep_user_rows;
COMMENT ON TRIGGER keep_user_rows ON @extschema@.gpu_specs IS 'Marks a written row as the user''s';
COMMENT ON TRIGGER keep_builtin_rows ON @extschema@.gpu_specs IS 'Refuses TRUNCATE';

CREATE TRIGGER keep_user_rows BEFORE INSERT OR UPDATE OR DELETE ON @extschema@.gpu_aliases
    FOR EACH ROW EXECUTE FUNCTION @extschema@.kernelperf_keep_user_rows('alias');
CREATE TRIGGER keep_builtin_rows BEFORE TRUNCATE ON @extschema@.gpu_aliases
    EXECUTE FUNCTION @extschema@.kernelperf_keep_user_rows('alias');
ALTER TABLE @extschema@.gpu_aliases
    ALTER builtin SET DEFAULT false, ENABLE ALWAYS TRIGGER keep_user_rows;
COMMENT ON TRIGGER keep_user_rows ON @extschema@.gpu_aliases IS 'Marks a written row as the user''s';
COMMENT ON TRIGGER keep_builtin_rows ON @extschema@.gpu_aliases IS 'Refuses TRUNCATE';

CREATE TRIGGER keep_user_rows BEFORE INSERT OR UPDATE OR DELETE ON @extschema@.llm_models
    FOR EACH ROW EXECUTE FUNCTION @extschema@.kernelperf_keep_user_rows('model');
CREATE TRIGGER keep_builtin_rows BEFORE TRUNCATE ON @extschema@.llm_models
    EXECUTE FUNCTION @extschema@.kernelperf_keep_user_rows('model');
ALTER TABLE @extschema@.llm_models
    ALTER builtin SET DEFAULT false, ENABLE ALWAYS TRIGGER keep_user_rows;
COMMENT ON TRIGGER keep_user_rows ON @extschema@.llm_models IS 'Marks a written row as the user''s';
COMMENT ON TRIGGER keep_builtin_rows ON @extschema@.llm_models IS 'Refuses TRUNCATE';

# A right that another backend takes away ends for a warm cache when it ends for a SELECT, although
# the reader's snapshot stays the same.  A backend learns of it when it next takes a new lock.

setup
{
    TRUNCATE gemm_perf;
    INSERT INTO gemm_perf VALUES ('fw', '1', 'gpu', 'gemm', 'k', 'fp8', 8, 16, 32, 1);
    CREATE ROLE revoke_reader;
    CREATE ROLE revoke_group;
    CREATE TABLE other ();
    GRANT SELECT ON other TO PUBLIC;
    CREATE PROCEDURE hand_database_to(owner name) LANGUAGE plpgsql
        AS $$ BEGIN EXECUTE format('ALTER DATABASE %I OWNER TO %I', current_database(), owner); END $$;
}

teardown
{
    ALTER TABLE gemm_perf DISABLE ROW LEVEL SECURITY;
    REVOKE ALL ON gemm_perf FROM revoke_reader, revoke_group, pg_database_owner;
    DROP ROLE revoke_reader, revoke_group;
    DROP TABLE other;
    DROP PROCEDURE hand_database_to;
}

session reader
setup { SET kernelperf.on_missing = quiet; }
step r_begin { BEGIN ISOLATION LEVEL REPEATABLE READ; SET LOCAL ROLE revoke_reader; }
step r_ask { SELECT gemm_latency('gpu', 'fw', 'fp8', 8, 16, 32); }
step r_lock_other { LOCK other IN ACCESS SHARE MODE; }
step r_end { ROLLBACK; }

session admin
step grant_table { GRANT SELECT ON gemm_perf TO revoke_reader; }
step revoke_table { REVOKE SELECT ON gemm_perf FROM revoke_reader; }
step grant_group { GRANT SELECT ON gemm_perf TO revoke_group; GRANT revoke_group TO revoke_reader; }
step revoke_group { REVOKE revoke_group FROM revoke_reader; }
step grant_bypass { ALTER TABLE gemm_perf ENABLE ROW LEVEL SECURITY; ALTER ROLE revoke_reader BYPASSRLS; }
step revoke_bypass { ALTER ROLE revoke_reader NOBYPASSRLS; }
step grant_database { GRANT SELECT ON gemm_perf TO pg_database_owner; CALL hand_database_to('revoke_reader'); }
step revoke_database { CALL hand_database_to(current_user); }

permutation grant_table r_begin r_ask r_ask revoke_table r_lock_other r_ask r_end
permutation grant_group r_begin r_ask r_ask revoke_group r_lock_other r_ask r_end
permutation grant_table grant_bypass r_begin r_ask r_ask revoke_bypass r_lock_other r_ask r_end
permutation grant_database r_begin r_ask r_ask revoke_database r_lock_other r_ask r_end

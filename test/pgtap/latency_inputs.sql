-- What each odd argument gets.
SELECT no_plan();
SET kernelperf.on_missing = quiet;

SELECT is(gemm_latency('gpu', 'fw', 'fp8', 1, 64, 64), NULL, 'an empty table gives NULL');
SELECT alike((moe_estimate('gpu', 'fw', 'fp8', 1, 64, 64, 2, 8)).note, 'No moe measurements are loaded.%',
             'and the note says that it is empty');

INSERT INTO gemm_perf
SELECT 'fw', '1.0', 'gpu', 'gemm', 'kernel', 'fp8', m, n, k, 0.01 + m * n * k / 1e7
FROM unnest(ARRAY[1, 8, 64, 512]) AS m, unnest(ARRAY[64, 128, 256]) AS n, unnest(ARRAY[64, 128, 256]) AS k;
INSERT INTO moe_perf
SELECT 'fw', '1.0', 'gpu', 'moe', 'kernel', 'fp8', tokens, hidden, 64, 2, 8, 1, ep, 'power_law_1.01',
       0.01 + tokens * hidden / 1e5 / ep
FROM unnest(ARRAY[1, 8, 64, 512]) AS tokens, unnest(ARRAY[64, 128]) AS hidden, unnest(ARRAY[1, 2]) AS ep;

-- Each operation's arguments, with a value that has an answer.
CREATE TABLE arguments (operation text, argument text, kind text, value text);
INSERT INTO arguments
SELECT operation, argument, 'name', quote_literal(value)
FROM unnest(ARRAY['gemm', 'moe']) AS operation,
     (VALUES ('device', 'gpu'), ('framework', 'fw'), ('dtype', 'fp8'), ('version', '1.0'),
             ('kernel_source', 'kernel')) AS names(argument, value);
INSERT INTO arguments VALUES
    ('gemm', 'allow', 'allow', '''transferred'''), ('moe', 'allow', 'allow', '''transferred'''),
    ('gemm', 'm', 'tokens', '8'), ('gemm', 'n', 'width', '128'), ('gemm', 'k', 'width', '128'),
    ('moe', 'distribution', 'name', '''power_law_1.01'''), ('moe', 'num_tokens', 'tokens', '8'),
    ('moe', 'hidden_size', 'width', '64'), ('moe', 'inter_size', 'width', '64'),
    ('moe', 'topk', 'count', '2'), ('moe', 'num_experts', 'count', '8'),
    ('moe', 'moe_tp_size', 'count', '1'), ('moe', 'moe_ep_size', 'count', '1');

-- A query of one function with one argument changed.
CREATE FUNCTION call_with(changed arguments, function text, value text) RETURNS text LANGUAGE sql AS $$
    SELECT format('SELECT * FROM %s_%s(%s)', changed.operation, function,
                  string_agg(argument || ' => ' || CASE argument WHEN changed.argument THEN $3 ELSE a.value END, ', '))
    FROM arguments AS a WHERE operation = changed.operation
$$;
CREATE FUNCTION latency_with(changed arguments, value text, OUT latency float8) LANGUAGE plpgsql AS $$
BEGIN EXECUTE call_with(changed, 'latency', value) INTO latency; END $$;
CREATE FUNCTION estimate_with(changed arguments, value text, OUT estimate kernelperf_estimate) LANGUAGE plpgsql AS $$
BEGIN EXECUTE call_with(changed, 'estimate', value) INTO estimate; END $$;

SELECT ok(latency_with(a, value) > 0 AND latency_with(a, 'NULL') IS NULL AND estimate_with(a, 'NULL') IS NULL,
          format('%s: NULL for %s gives NULL', operation, argument))
FROM arguments AS a;

SELECT ok(latency_with(a, zero) = 0 AND (e.latency, e.low, e.high) = (0, 0, 0),
          format('%s: %s tokens take no time', operation, zero))
FROM arguments AS a, unnest(ARRAY['0', '''-0''']) AS zero, estimate_with(a, zero) AS e WHERE kind = 'tokens';

SELECT ok(latency > 0 AND latency < 'Infinity', format('%s: %s = %s is answered', operation, argument, size))
FROM arguments AS a, unnest(ARRAY['100.5', '0.25', '1e-300', '2147483647']) AS size, latency_with(a, size)
WHERE kind IN ('tokens', 'width');

SELECT ok(latency_with(a, '20') < latency_with(a, '20.5') AND latency_with(a, '20.5') < latency_with(a, '21'),
          format('%s: half a token is not rounded away', operation))
FROM arguments AS a WHERE kind = 'tokens';

SELECT throws_ok(call_with(a, function, quote_literal(size)), '22023',
                 format('%s must be %s 2147483647, not %s', argument,
                        CASE kind WHEN 'tokens' THEN 'from 0 to' WHEN 'width' THEN 'above 0 and at most'
                                  ELSE 'a whole number from 1 to' END, size),
                 format('%s_%s: %s = %s is an error that names it', operation, function, argument, size))
FROM arguments AS a, unnest(ARRAY['latency', 'estimate']) AS function,
     unnest(ARRAY['-1', 'NaN', 'Infinity', '-Infinity', '2147483648', '0', '1.5']) AS size
WHERE CASE size WHEN '0' THEN kind IN ('width', 'count') WHEN '1.5' THEN kind = 'count'
                ELSE kind IN ('tokens', 'width', 'count') END;

SELECT ok(latency_with(a, '9') IS NULL AND e.method = 'none' AND e.note LIKE '%' || argument || ' above num_experts%',
          format('%s above num_experts is none, and no error', argument))
FROM arguments AS a, estimate_with(a, '9') AS e WHERE argument IN ('topk', 'moe_ep_size');

SELECT ok(latency_with(a, '''other''') IS NULL AND e.method = 'none' AND e.latency IS NULL
          AND e.note LIKE '%"other"%Measured %: ' || btrim(value, '''') || '.',
          format('%s: an unknown %s is none, and the note says what there is', operation, argument))
FROM arguments AS a, estimate_with(a, '''other''') AS e WHERE kind = 'name';

SELECT ok(bool_and(e.method = 'none' AND length(e.note) < 400),
          format('%s: %s may be empty, huge or full of quotes', operation, argument))
FROM arguments AS a,
     unnest(ARRAY['''''', 'repeat(''é'', 500000)', quote_literal($$'; SELECT "%s%n\$$)]) AS name,
     estimate_with(a, name) AS e
WHERE kind = 'name' GROUP BY operation, argument;

SELECT throws_ok(call_with(a, 'latency', quote_literal(allow)), '22023', format('invalid value for allow: "%s"', allow),
                 format('%s: allow => %s is an error', operation, allow))
FROM arguments AS a, unnest(ARRAY['none', 'anything']) AS allow WHERE kind = 'allow';

SELECT throws_ok(format($$SELECT gemm_max_tokens('gpu', 'fw', 'fp8', %L, 64, 64)$$, budget), '22023',
                 'budget_ms must be finite and at least 0, not ' || budget, format('a budget of %s is an error', budget))
FROM unnest(ARRAY['-1', 'NaN', 'Infinity']) AS budget;

SELECT is(gemm_latency('other', 'fw', 'fp8', 0, 64, 64), NULL, 'an unknown device is none even for no tokens');

CREATE TABLE toasted (device text);
INSERT INTO toasted VALUES (repeat(' ', 100000) || 'gpu');
SELECT is(gemm_latency(device, 'fw', 'fp8', 8, 64, 64), gemm_latency('gpu', 'fw', 'fp8', 8, 64, 64),
          'a compressed name is read whole')
FROM toasted;

SELECT is(count(*), 4::bigint, 'the four functions are C, stable, strict and parallel safe')
FROM pg_proc JOIN pg_language AS l ON l.oid = prolang
WHERE proname ~ '^(gemm|moe)_(latency|estimate)$' AND (lanname, provolatile, proisstrict, proparallel) = ('c', 's', true, 's');

SELECT finish();

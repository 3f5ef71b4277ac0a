-- Curves take six steps to a decade, so that a category axis reads as a logarithmic one.
SELECT tokens, bool_or(on_curve) AS on_curve
FROM (SELECT CAST(floor(step * 10 ^ decade) AS integer), true
      FROM unnest(ARRAY[1, 1.5, 2, 3, 5, 7]) AS step, generate_series(0, 4) AS decade
      UNION ALL
      SELECT 1 << power, false FROM generate_series(0, 16) AS power) AS steps (tokens, on_curve)
GROUP BY tokens

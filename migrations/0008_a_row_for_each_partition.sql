-- The figures of all of a partition's columns share one row, because a row costs PostgreSQL far more
-- than its bytes do. Sketches are large, and keep a row for each column.
--
-- `figures` has a key for each column: its name in hexadecimal. The value is a string of these
-- fields, separated by commas. An empty field is unknown.
--    1  the table version that wrote it      8  trues
--    2  the column's type in hexadecimal     9  falses
--    3  its kind                            10  the greatest length
--    4  low                                 11  the average length
--    5  high                                12  the owner's rows at the time
--    6  nulls                               13  the time, in seconds since the epoch
--    7  distinct values                     14  1 if column_sketches has a row for it, or else 0
CREATE TABLE statstore.column_figures (
  table_id bigint NOT NULL,
  -- 0 for the table's own statistics.
  partition_id bigint NOT NULL,
  engine bytea NOT NULL,
  figures jsonb NOT NULL,
  PRIMARY KEY (table_id, partition_id, engine)
) WITH (fillfactor = 85);
ALTER TABLE statstore.column_figures ALTER COLUMN figures SET STORAGE EXTERNAL;

-- From here on, an earlier server's statements about statistics fail, and so cannot be lost.
ALTER TABLE statstore.column_statistics RENAME TO column_sketches;

-- The last partition whose figures have been moved.
CREATE TABLE statstore.migration_progress AS SELECT 0::bigint AS table_id, 0::bigint AS partition_id;

CREATE FUNCTION statstore.continue_migration() RETURNS boolean LANGUAGE plpgsql
SET extra_float_digits = 3 AS $step$
DECLARE
  done record;
  last record;
BEGIN
  SELECT * INTO done FROM statstore.migration_progress;
  SELECT * INTO last FROM (
    SELECT s.table_id, s.partition_id FROM statstore.column_sketches s
    WHERE (s.table_id, s.partition_id) > (done.table_id, done.partition_id)
    ORDER BY 1, 2 LIMIT 20000) batch ORDER BY 1 DESC, 2 DESC LIMIT 1;
  IF FOUND THEN
    WITH batch AS (
      SELECT s.ctid AS address, s.*,
             coalesce(ndv_sketch, kll_sketch, fine_ndv_sketch) IS NOT NULL AS has_sketches
      FROM statstore.column_sketches s
      WHERE (s.table_id, s.partition_id) > (done.table_id, done.partition_id)
        AND (s.table_id, s.partition_id) <= (last.table_id, last.partition_id)),
    emptied AS (
      DELETE FROM statstore.column_sketches
      WHERE ctid = ANY (ARRAY(SELECT address FROM batch WHERE NOT has_sketches)))
    INSERT INTO statstore.column_figures
    SELECT table_id, partition_id, engine, jsonb_object_agg(encode(column_name, 'hex'), format(
      '%s,%s,%s,%s,%s,%s,%s,%s,%s,%s,%s,%s,%s,%s', version, encode(column_type, 'hex'), kind, low,
      high, null_count, distinct_count, true_count, false_count, max_length, average_length,
      row_count, extract(epoch FROM analyzed_at)::bigint, has_sketches::int))
    FROM batch GROUP BY 1, 2, 3;
    UPDATE statstore.migration_progress SET table_id = last.table_id, partition_id = last.partition_id;
    RETURN true;
  END IF;

  CREATE OR REPLACE VIEW statstore.column_stats AS
  SELECT t.catalog_name, t.database_name, t.table_name,
         statstore.readable(p.name) AS partition_name,
         statstore.readable(decode(c.key, 'hex')) AS column_name,
         statstore.readable(decode(field[2], 'hex')) AS column_type,
         statstore.readable(f.engine) AS engine,
         nullif(field[4], '')::numeric AS low, nullif(field[5], '')::numeric AS high,
         nullif(field[6], '')::bigint AS null_count, nullif(field[7], '')::bigint AS distinct_count,
         nullif(field[8], '')::bigint AS true_count, nullif(field[9], '')::bigint AS false_count,
         nullif(field[10], '')::bigint AS max_length,
         nullif(field[11], '')::double precision AS average_length,
         to_timestamp(nullif(field[13], '')::bigint) AS analyzed_at
  FROM statstore.table_stats t
  JOIN statstore.column_figures f USING (table_id)
  LEFT JOIN statstore.partitions p ON p.id = f.partition_id,
  jsonb_each_text(f.figures) c, string_to_array(c.value, ',') field;

  ALTER TABLE statstore.column_sketches
    DROP column_type, DROP kind, DROP low, DROP high, DROP null_count, DROP distinct_count,
    DROP true_count, DROP false_count, DROP max_length, DROP average_length, DROP row_count,
    DROP analyzed_at, DROP version;
  DROP TABLE statstore.migration_progress;
  RETURN false;
END $step$;

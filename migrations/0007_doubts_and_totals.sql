-- Why an engine might read other rows than the analysis found. It repeats a field of the
-- definition, so that a query over many partitions need not decode each one.
ALTER TABLE statstore.analyses ADD COLUMN doubt bytea NOT NULL DEFAULT '';

-- A partitioned table has figures of its own only while Spark's are the newest. Otherwise they are
-- the sums of its partitions', if every partition has one.
CREATE OR REPLACE VIEW statstore.table_stats AS
SELECT t.id AS table_id, encode(c.name, 'escape') AS catalog_name,
       encode(d.name, 'escape') AS database_name, encode(t.name, 'escape') AS table_name,
       coalesce(t.num_rows, (
         SELECT least(sum(p.num_rows), 9223372036854775807)::bigint FROM statstore.partitions p
         WHERE p.table_id = t.id HAVING every(p.num_rows IS NOT NULL))) AS num_rows,
       coalesce(t.total_size, (
         SELECT least(sum(p.total_size), 9223372036854775807)::bigint FROM statstore.partitions p
         WHERE p.table_id = t.id HAVING every(p.total_size IS NOT NULL))) AS total_size
FROM statstore.tables t
JOIN statstore.databases d ON d.id = t.database_id
JOIN statstore.catalogs c ON c.id = d.catalog_id;

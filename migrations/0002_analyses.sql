-- What `analyze` last found in each partition, or with partition_id 0 in an unpartitioned table.
-- A row is current while nothing else has been written to its owner: see `version` below.
CREATE TABLE statstore.analyses (
  table_id bigint NOT NULL,
  partition_id bigint NOT NULL,
  -- The table version that wrote or confirmed it, and its rows of column_statistics.
  version bigint NOT NULL,
  definition bytea NOT NULL,
  -- Starts with its own format version. It holds sampled rows of the users' data.
  synopsis bytea,
  PRIMARY KEY (table_id, partition_id)
) WITH (fillfactor = 85);

-- The table version that last wrote the partition or its statistics.
ALTER TABLE statstore.partitions ADD COLUMN version bigint NOT NULL DEFAULT 0;

-- Under sketch_format 1: a HyperLogLog in Hive's encoding, with 16,384 registers.
ALTER TABLE statstore.column_statistics ADD COLUMN fine_ndv_sketch bytea;

-- These do not compress, so PostgreSQL need not try.
ALTER TABLE statstore.analyses ALTER COLUMN synopsis SET STORAGE EXTERNAL;
ALTER TABLE statstore.column_statistics
  ALTER COLUMN ndv_sketch SET STORAGE EXTERNAL,
  ALTER COLUMN kll_sketch SET STORAGE EXTERNAL,
  ALTER COLUMN fine_ndv_sketch SET STORAGE EXTERNAL;

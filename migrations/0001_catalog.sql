-- Users' strings are bytea, so that any bytes come back as they were sent and sort the same under
-- every locale. A `definition` is the object's Thrift struct in the compact protocol, less the
-- fields that have columns of their own. A `location_key` is a directory's canonical name with a
-- final slash, which makes "is anything stored under this directory?" a range scan.

CREATE TABLE statstore.installation (
  id uuid NOT NULL
);
INSERT INTO statstore.installation VALUES (gen_random_uuid());

CREATE TABLE statstore.catalogs (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name bytea NOT NULL UNIQUE,
  location_key bytea NOT NULL,
  definition bytea NOT NULL
);

CREATE TABLE statstore.databases (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  catalog_id bigint NOT NULL REFERENCES statstore.catalogs,
  name bytea NOT NULL,
  location_key bytea NOT NULL,
  managed_location_key bytea,
  definition bytea NOT NULL,
  UNIQUE (catalog_id, name)
);
CREATE INDEX ON statstore.databases (location_key);
CREATE INDEX ON statstore.databases (managed_location_key);

CREATE TABLE statstore.functions (
  database_id bigint NOT NULL REFERENCES statstore.databases ON DELETE CASCADE,
  name bytea NOT NULL,
  definition bytea NOT NULL,
  PRIMARY KEY (database_id, name)
);

CREATE TABLE statstore.tables (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  database_id bigint NOT NULL REFERENCES statstore.databases,
  name bytea NOT NULL,
  -- Raised by every write to the table, its partitions or its statistics. Raising it takes the
  -- row lock that puts those writes in order.
  version bigint NOT NULL DEFAULT 1,
  table_type bytea NOT NULL,
  location_key bytea,
  num_rows bigint,
  total_size bigint,
  definition bytea NOT NULL,
  provenance bytea NOT NULL,
  UNIQUE (database_id, name)
) WITH (fillfactor = 50);
CREATE INDEX ON statstore.tables (location_key);

-- The next four tables grow with the number of partitions. They have no foreign keys, whose
-- triggers run once per row; their writers hold the lock on the owning row of `tables` instead.

-- A table's partitions mostly share one descriptor. It is stored without its location.
CREATE TABLE statstore.storage_descriptors (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  table_id bigint NOT NULL,
  digest bytea NOT NULL,
  definition bytea NOT NULL,
  UNIQUE (table_id, digest)
);

CREATE TABLE statstore.partitions (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  table_id bigint NOT NULL,
  name bytea NOT NULL,
  descriptor_id bigint,
  location bytea,
  location_key bytea,
  num_rows bigint,
  total_size bigint,
  -- The table version at which num_rows was last written or confirmed.
  rows_version bigint NOT NULL,
  -- Its share of Spark's count of the whole table, while it has no current count of its own.
  share_of_rows bigint,
  definition bytea NOT NULL,
  provenance bytea NOT NULL,
  UNIQUE (table_id, name)
) WITH (fillfactor = 85);
CREATE INDEX ON statstore.partitions (location_key);
CREATE INDEX ON statstore.partitions (descriptor_id);

-- The index behind partition filters: each partition's value for each key, encoded so that byte
-- order is the order of the key's type. The position after the last has all the keys joined.
CREATE TABLE statstore.partition_values (
  table_id bigint NOT NULL,
  key_position bigint NOT NULL,
  sort_key bytea NOT NULL,
  partition_id bigint NOT NULL,
  PRIMARY KEY (table_id, key_position, sort_key, partition_id)
);

-- NULL means unknown. Date bounds are days, and timestamp bounds seconds, since the epoch.
CREATE TABLE statstore.column_statistics (
  table_id bigint NOT NULL,
  -- 0 for the table's own statistics.
  partition_id bigint NOT NULL,
  column_name bytea NOT NULL,
  engine bytea NOT NULL,
  column_type bytea NOT NULL,
  kind text NOT NULL,
  low numeric,
  high numeric,
  null_count bigint,
  distinct_count bigint,
  true_count bigint,
  false_count bigint,
  max_length bigint,
  average_length double precision,
  -- The row count of the table or partition when these figures were written.
  row_count bigint,
  -- 1: Hive's HyperLogLog or Flajolet-Martin bytes, and DataSketches' KLL bytes.
  sketch_format bigint NOT NULL,
  ndv_sketch bytea,
  kll_sketch bytea,
  analyzed_at timestamptz NOT NULL,
  -- The table version that wrote the row.
  version bigint NOT NULL,
  PRIMARY KEY (table_id, partition_id, column_name, engine)
) WITH (fillfactor = 85);

CREATE TABLE statstore.constraints (
  table_id bigint NOT NULL REFERENCES statstore.tables ON DELETE CASCADE,
  name bytea NOT NULL,
  parent_table_id bigint REFERENCES statstore.tables ON DELETE CASCADE,
  definition bytea NOT NULL,
  PRIMARY KEY (table_id, name)
);
CREATE INDEX ON statstore.constraints (parent_table_id);

-- A lock is granted when no lock with a lower id conflicts with it. Locks name their objects
-- rather than refer to them, as Iceberg locks a table before it exists.
CREATE TABLE statstore.locks (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  user_name bytea NOT NULL,
  host_name bytea NOT NULL,
  agent bytea NOT NULL,
  acquired_at timestamptz,
  heartbeat_at timestamptz NOT NULL,
  expires_at timestamptz NOT NULL
);

CREATE TABLE statstore.lock_components (
  lock_id bigint NOT NULL REFERENCES statstore.locks ON DELETE CASCADE,
  position bigint NOT NULL,
  -- Thrift's LockType.
  lock_type bigint NOT NULL,
  catalog_name bytea NOT NULL,
  database_name bytea NOT NULL,
  table_name bytea,
  partition_name bytea,
  PRIMARY KEY (lock_id, position)
);

-- For operators: the statistics under readable names.

CREATE FUNCTION statstore.readable(bytes bytea) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN convert_from(bytes, 'UTF8');
EXCEPTION WHEN character_not_in_repertoire OR untranslatable_character THEN
  RETURN encode(bytes, 'escape');
END $$;

CREATE VIEW statstore.table_stats AS
SELECT t.id AS table_id, encode(c.name, 'escape') AS catalog_name,
       encode(d.name, 'escape') AS database_name, encode(t.name, 'escape') AS table_name,
       t.num_rows, t.total_size
FROM statstore.tables t
JOIN statstore.databases d ON d.id = t.database_id
JOIN statstore.catalogs c ON c.id = d.catalog_id;

CREATE VIEW statstore.partition_stats AS
SELECT t.catalog_name, t.database_name, t.table_name,
       statstore.readable(p.name) AS partition_name, p.num_rows, p.total_size
FROM statstore.table_stats t JOIN statstore.partitions p USING (table_id);

CREATE VIEW statstore.column_stats AS
SELECT t.catalog_name, t.database_name, t.table_name,
       statstore.readable(p.name) AS partition_name,
       statstore.readable(s.column_name) AS column_name,
       statstore.readable(s.column_type) AS column_type, statstore.readable(s.engine) AS engine,
       s.low, s.high, s.null_count, s.distinct_count, s.true_count, s.false_count, s.max_length,
       s.average_length, s.analyzed_at
FROM statstore.table_stats t
JOIN statstore.column_statistics s USING (table_id)
LEFT JOIN statstore.partitions p ON p.id = s.partition_id;

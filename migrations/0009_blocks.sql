-- What is merged from the partitions of a table that has more than 64, in a tree. A block covers
-- the 16^level partition ids from first_id on. The table's highest block is the root.
CREATE TABLE statstore.blocks (
  table_id bigint NOT NULL,
  level bigint NOT NULL,
  first_id bigint NOT NULL,
  partitions bigint NOT NULL,
  -- A version of the table since which none of them has changed.
  version bigint NOT NULL,
  -- The four figures above for each child, as varints. A block of at most 64 partitions has none.
  children bytea NOT NULL,
  totals bytea NOT NULL,
  -- NULL in a block without children or without analyses. Empty if some analysis has no synopsis.
  synopsis bytea,
  PRIMARY KEY (table_id, level, first_id)
);
ALTER TABLE statstore.blocks ALTER totals SET STORAGE EXTERNAL, ALTER synopsis SET STORAGE EXTERNAL;

-- The changes that the blocks do not show yet. The id 0 stands for all of the table's partitions.
CREATE TABLE statstore.unmerged_changes (
  table_id bigint NOT NULL,
  version bigint NOT NULL,
  partition_ids bigint[] NOT NULL,
  -- Whether any of them may have been added or dropped.
  reshapes boolean NOT NULL,
  PRIMARY KEY (table_id, version)
);
INSERT INTO statstore.unmerged_changes
SELECT id, version, '{0}', true FROM statstore.tables t
WHERE EXISTS (SELECT FROM statstore.partitions WHERE table_id = t.id OFFSET 64);

CREATE INDEX ON statstore.partitions (table_id, id);
-- A new partition's statistics follow soon. With room on its page, that write touches no index.
ALTER TABLE statstore.partitions SET (fillfactor = 45);

-- An earlier server would leave the blocks behind. From here on, its changes to partitions fail.
ALTER TABLE statstore.partition_changes RENAME TO recent_changes;

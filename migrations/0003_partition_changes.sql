-- Which partitions, or their statistics, each of a table's latest versions changed. Servers use it
-- to bring what they have cached up to date. A version takes the place of the one 4,096 before it,
-- and has no row if it changed none. The id 0 stands for the table's own statistics.
CREATE TABLE statstore.partition_changes (
  table_id bigint NOT NULL REFERENCES statstore.tables ON DELETE CASCADE,
  place bigint NOT NULL,
  version bigint NOT NULL,
  partition_ids bigint[] NOT NULL,
  PRIMARY KEY (table_id, place)
) WITH (fillfactor = 70);

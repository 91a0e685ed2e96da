-- What `analyze` found in some of an Iceberg or Delta table's files. The table's statistics are
-- merged from all its pieces, and the next run keeps those whose files are still live.
CREATE TABLE statstore.pieces (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  table_id bigint NOT NULL REFERENCES statstore.tables ON DELETE CASCADE,
  -- The one that all the table's pieces together describe.
  snapshot bigint,
  -- Tells the analyzer which files they are. Starts with its own format version.
  contents bytea NOT NULL,
  -- An AnalysisResult, less its synopsis.
  definition bytea NOT NULL,
  -- It holds sampled rows of the users' data.
  synopsis bytea NOT NULL
);
CREATE INDEX ON statstore.pieces (table_id);
ALTER TABLE statstore.pieces
  ALTER contents SET STORAGE EXTERNAL,
  ALTER definition SET STORAGE EXTERNAL,
  ALTER synopsis SET STORAGE EXTERNAL;

ALTER TABLE statstore.run_parts ADD COLUMN piece bigint NOT NULL DEFAULT 0;

-- Partial statistics, which nobody is served until their run is committed. Servers drop the runs
-- that have expired or lost their table.
CREATE TABLE statstore.runs (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  table_id bigint NOT NULL,
  -- The OpenRunRequest, with the names as they are stored.
  definition bytea NOT NULL,
  lifetime interval NOT NULL,
  expires_at timestamptz NOT NULL
);

CREATE TABLE statstore.run_tasks (
  run_id bigint NOT NULL REFERENCES statstore.runs ON DELETE CASCADE,
  task bytea NOT NULL,
  PRIMARY KEY (run_id, task)
);

CREATE TABLE statstore.run_parts (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  run_id bigint NOT NULL,
  task bytea NOT NULL,
  target bytea NOT NULL,
  num_rows bigint NOT NULL,
  total_size bigint NOT NULL,
  -- An AnalysisResult, whose sketches each start with their format. It holds sampled rows.
  definition bytea NOT NULL,
  FOREIGN KEY (run_id, task) REFERENCES statstore.run_tasks ON DELETE CASCADE
);
CREATE INDEX ON statstore.run_parts (run_id, task);
ALTER TABLE statstore.run_parts ALTER COLUMN definition SET STORAGE EXTERNAL;

-- What watchers know of each table.
CREATE TABLE statstore.watches (
  table_id bigint PRIMARY KEY,
  -- The newest table version that a watcher has noticed, and when.
  seen_version bigint NOT NULL,
  seen_at timestamptz NOT NULL,
  -- When the oldest change that has not been dealt with was noticed.
  stale_since timestamptz,
  listed_at timestamptz NOT NULL DEFAULT '-infinity',
  -- A listing that is wanted before the usual one.
  relist_at timestamptz NOT NULL DEFAULT 'infinity',
  holder bytea,
  held_until timestamptz NOT NULL DEFAULT '-infinity'
) WITH (fillfactor = 70);

-- The journal of directory moves. A row is committed before its move starts. The mover holds the
-- locks on both directories until it has deleted the row, so a row whose locks are free was left by
-- a server that died. It takes the place of pending_moves, which earlier servers still write.
CREATE TABLE statstore.directory_moves (
  -- Names the marker, which travels with the directory and so proves that this move made it.
  token bytea PRIMARY KEY DEFAULT replace(gen_random_uuid()::text, '-', '')::bytea,
  source bytea NOT NULL,
  target bytea NOT NULL,
  -- Set by the transaction that the move is for.
  committed boolean NOT NULL DEFAULT false
);

-- A spelled key is a location's key before symbolic links are followed, or NULL if that is the
-- same. It is empty, for "not known", in tables that an earlier server stored.
ALTER TABLE statstore.tables ADD COLUMN spelled_key bytea DEFAULT '';
CREATE INDEX ON statstore.tables (spelled_key) WHERE spelled_key IS NOT NULL;

CREATE FUNCTION statstore.spelled_key(location bytea, location_key bytea) RETURNS bytea
  LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN substr(location, 1, 5) = 'file:'
      THEN nullif('file://'::bytea || substr(location, 6) || '/'::bytea, location_key) END
  $$;
CREATE INDEX ON statstore.partitions (statstore.spelled_key(location, location_key))
  WHERE statstore.spelled_key(location, location_key) IS NOT NULL;

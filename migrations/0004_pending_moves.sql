-- Directories that may have been moved for a transaction that has not committed. A row is committed
-- before its move starts, and the transaction that makes the move deletes it. So a row that nobody
-- has locked stands for a move that must be taken back.
CREATE TABLE statstore.pending_moves (
  -- Of both locations, which together can be too long for an index.
  digest bytea PRIMARY KEY,
  source bytea NOT NULL,
  target bytea NOT NULL,
  announced_at timestamptz NOT NULL
);

#include "storage/constraint_rows.h"

#include "storage/definition.h"

namespace statstore::storage {
namespace {

TableName ReadTableName(Result::Row& row) {
  const auto next = [&] { return row.Optional<std::string>().value_or(""); };
  return {{next(), next()}, next()};
}

void RunOverConstraints(Connection& db, const char* sql,
                        const std::vector<ConstraintRecord>& records) {
  if (records.empty()) return;
  IntArray table_ids, parent_ids;
  BytesArray names, definitions;
  for (const ConstraintRecord& record : records) {
    table_ids.Add(record.table_id);
    names.Add(record.constraint.name);
    parent_ids.Add(record.parent_id);
    definitions.Add(EncodeDefinition(record.constraint));
  }
  db.Run(sql, {table_ids, names, parent_ids, definitions});
}

}  // namespace

std::vector<ConstraintRecord> ListRelatedConstraints(Connection& db, int64_t table_id) {
  const Result result = db.Run(
      "WITH names AS NOT MATERIALIZED (SELECT t.id, c.name AS c, d.name AS d, t.name AS t "
      "  FROM statstore.tables t JOIN statstore.databases d ON d.id = t.database_id "
      "  JOIN statstore.catalogs c ON c.id = d.catalog_id) "
      "SELECT k.table_id, own.c, own.d, own.t, k.parent_table_id, parent.c, parent.d, parent.t, "
      "k.definition FROM (SELECT * FROM statstore.constraints WHERE table_id = $1 "
      "  UNION SELECT * FROM statstore.constraints WHERE parent_table_id = $1) k "
      "CROSS JOIN LATERAL (SELECT * FROM names WHERE id = k.table_id OFFSET 0) own "
      "LEFT JOIN LATERAL (SELECT * FROM names WHERE id = k.parent_table_id OFFSET 0) parent "
      "ON true ORDER BY k.table_id, k.name",
      {table_id});
  std::vector<ConstraintRecord> records;
  for (Result::Row row : result) {
    records.push_back({.table_id = row.Int(),
                       .table = ReadTableName(row),
                       .parent_id = row.Optional<int64_t>(),
                       .parent = ReadTableName(row)});
    DecodeDefinition(row.Bytes(), records.back().constraint);
  }
  return records;
}

void PutConstraints(Connection& db, const std::vector<ConstraintRecord>& records) {
  RunOverConstraints(db,
                     "INSERT INTO statstore.constraints SELECT * FROM unnest($1, $2, $3, $4) "
                     "ON CONFLICT (table_id, name) DO UPDATE SET definition = excluded.definition",
                     records);
}

void DeleteConstraints(Connection& db, const std::vector<ConstraintRecord>& records) {
  RunOverConstraints(db,
                     "DELETE FROM statstore.constraints k USING unnest($1, $2) gone (id, name) "
                     "WHERE k.table_id = gone.id AND k.name = gone.name",
                     records);
}

}  // namespace statstore::storage

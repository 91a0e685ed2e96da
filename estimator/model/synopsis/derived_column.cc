#include "estimator/model/synopsis/derived_column.h"

#include <fmt/core.h>

#include <algorithm>

#include "estimator/model/synopsis/computing.h"
#include "estimator/model/synopsis/constants.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

std::string NameOf(const ColumnType& type) {
  if (type.kind != ValueKind::kDecimal) return std::string(KindName(type.kind));
  return fmt::format("decimal({},{})", type.precision, type.scale);
}

// `rows` goes by the places in the dictionary.
KeyCounts CountsOf(const SampleColumn& values, const std::vector<double>& rows) {
  KeyCounts counts;
  for (size_t code = 0; code < rows.size(); ++code) {
    const Cell& value = values.dictionary[code];
    if (rows[code] > 0) counts.keys.push_back({value, HashCell(value), std::llround(rows[code])});
  }
  counts.Normalize();
  return counts;
}

ColumnSynopsis Summarize(const Synopsis& synopsis, const ColumnType& type, SampleColumn values,
                         std::optional<KeyCounts> counts) {
  std::vector<double> rows(values.dictionary.size());
  std::vector<int> seen(rows.size());
  double present = 0;
  for (size_t row = 0; row < values.codes.size(); ++row) {
    if (values.codes[row] == SampleColumn::kNull) continue;
    rows[values.codes[row]] += synopsis.weights[row];
    present += synopsis.weights[row];
    ++seen[values.codes[row]];
  }
  const auto lone = static_cast<double>(std::ranges::count(seen, 1));
  if (!counts && (synopsis.SamplesEveryRow() ||
                  lone <= kMostUnseenShare * static_cast<double>(values.codes.size()))) {
    counts = CountsOf(values, rows);
  }
  if (counts) {
    present = 0;
    for (const KeyCount& key : counts->keys) present += static_cast<double>(key.count);
  }
  return {
      .fields = {{"", NameOf(type)}},
      .nulls = std::max<int64_t>(0, synopsis.rows - std::llround(present)),
      .counts = counts ? std::move(*counts) : KeyCounts{.threshold = 0, .cutoff = synopsis.rows},
      .sample = std::move(values)};
}

}  // namespace

DerivedColumn::DerivedColumn(ColumnId id, const FilteredTable& table, const ColumnType& type,
                             SampleColumn values, std::optional<KeyCounts> counts)
    : id(id),
      stats(Summarize(table.synopsis(), type, std::move(values), std::move(counts))),
      column(IndexColumn(table.synopsis(), stats, stats.sample.value(), nullptr)),
      key(stats, {id - table.first_column}, {column.get()}, table.synopsis().rows,
          table.synopsis().weights) {}

const KeyIndex* DerivedColumn::KeyWith(const std::vector<size_t>& positions,
                                       const std::vector<const IndexedColumn*>& members,
                                       const Synopsis& synopsis) const {
  for (const UncountedKey& made : groups_) {
    if (made.key.columns() == members) return &made.key;
  }
  return &groups_.emplace_back(positions, members, synopsis).key;
}

ColumnType TypeHolding(const std::vector<Datum>& values) {
  std::optional<ValueKind> kind;
  for (const Datum& value : values) {
    if (value.is_null() || value.kind == kind) continue;
    kind = !kind                                        ? *value.kind
           : IsNumeric(kind) && IsNumeric(value.kind)   ? ValueKind::kFloating
           : IsTemporal(kind) && IsTemporal(value.kind) ? ValueKind::kTimestamp
                                                        : ValueKind::kString;
  }
  return {.kind = kind.value_or(ValueKind::kString)};
}

SampleColumn ToColumn(const std::vector<Datum>& values, const ColumnType& type) {
  std::vector<std::optional<Cell>> cells(values.size());
  std::ranges::transform(values, cells.begin(), [&](auto& value) { return value.ToCell(type); });
  return SampleColumn::Of(std::move(cells));
}

DerivedColumn::Ptr Derive(ColumnId id, const Expr& expr, const FilteredTable& table,
                          std::optional<ColumnType> type) {
  std::vector<CodedColumn> columns;
  const IndexedColumn* read = nullptr;
  for (const ColumnId column : ColumnsOf(expr)) {
    read = table.Column(column);
    if (read == nullptr) return nullptr;
    columns.push_back(read->Sample());
  }
  const size_t rows = table.synopsis().weights.size();
  const bool by_code = columns.size() == 1;
  std::vector<Datum> results;
  if (!ComputeEach(expr, columns, by_code ? std::nullopt : std::optional(rows),
                   [&](const Datum& result) { results.push_back(result); })) {
    return nullptr;
  }
  if (!type) type = TypeHolding(results);
  SampleColumn values = ToColumn(results, *type);
  if (!by_code) return std::make_shared<DerivedColumn>(id, table, *type, std::move(values));

  // The counts of the column that it reads carry over, if all are known.
  std::optional<KeyCounts> counts;
  if (read->light_rows <= 0) {
    std::vector<double> counted(values.dictionary.size());
    for (size_t code = 0; code < values.codes.size(); ++code) {
      if (values.codes[code] == SampleColumn::kNull) continue;
      counted[values.codes[code]] +=
          code == read->dictionary.size()
              ? static_cast<double>(read->stats->nulls)
              : read->before[code + 1].listed - read->before[code].listed;
    }
    counts = CountsOf(values, counted);
  }
  const std::vector<size_t> codes(read->codes.begin(), read->codes.end());
  return std::make_shared<DerivedColumn>(id, table, *type, values.Select(codes), std::move(counts));
}

}  // namespace statstore::estimator

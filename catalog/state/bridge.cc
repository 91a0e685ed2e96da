#include "catalog/state/bridge.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <set>

#include "stats/basic_stats.h"

namespace statstore::catalog {
namespace {

using stored::Source;

// Lists the translations in a reply as "fact:value" digests. A client that writes the parameters
// back brings it along, so its echo is known for one even after newer statistics have arrived.
// Spark hides it, and drops it whenever it writes statistics of its own.
constexpr const char* kReceipt = "spark.sql.statistics.statstore.translated";

constexpr std::string_view kHiveRowsFact = "hive rows";
constexpr std::string_view kSparkRowsFact = "spark rows";
// Listed while some of Spark's own statistics are stale. If they come back without the receipt,
// Spark has computed them again and got the same figures.
constexpr std::string_view kStaleFact = "stale";

std::string ColumnFact(const std::string& column) { return "column " + column; }

std::string Digest(std::string_view text) {
  return fmt::format("{:010x}", XXH3_64bits(text.data(), text.size()) >> 24);
}

// Each fact has a canonical text, which is empty when the fact is absent.
std::string HiveRowsText(const Parameters& parameters) {
  const auto rows = ReadCount(parameters, kNumRows);
  return rows ? std::to_string(*rows) : "";
}

std::string SparkRowsText(const Parameters& parameters) {
  const std::string_view rows = FindParameter(parameters, kSparkNumRows).value_or("");
  const std::string_view size = FindParameter(parameters, kSparkTotalSize).value_or("");
  return rows.empty() && size.empty() ? "" : fmt::format("{}/{}", rows, size);
}

void CopyParameters(const Parameters& from, Parameters& to,
                    std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (const auto value = FindParameter(from, key)) {
      to[key] = *value;
    } else {
      to.erase(key);
    }
  }
}

class Receipt {
 public:
  Receipt() = default;
  explicit Receipt(const Parameters& parameters) {
    for (const auto entry : Split(FindParameter(parameters, kReceipt).value_or(""), ',')) {
      const auto digests = Split(entry, ':');
      if (digests.size() == 2) entries_.emplace(digests[0], digests[1]);
    }
  }

  bool empty() const { return entries_.empty(); }
  void Add(std::string_view fact, std::string_view text) { entries_[Digest(fact)] = Digest(text); }
  bool Lists(std::string_view fact) const { return entries_.contains(Digest(fact)); }
  bool Lists(std::string_view fact, std::string_view text) const {
    return FindParameter(entries_, Digest(fact)) == Digest(text);
  }

  void AddTo(Parameters& parameters) const {
    for (const auto& [fact, value] : entries_) {
      std::string& text = parameters[kReceipt];
      text += fmt::format("{}{}:{}", text.empty() ? "" : ",", fact, value);
    }
  }

 private:
  Parameters entries_;
};

// Spark cannot take a row count without a size.
int64_t SizeForSpark(const Parameters& parameters, const HiveFacts& hive,
                     const std::vector<SparkField>& columns) {
  if (hive.size.bytes > 0) return *hive.size.bytes;
  if (const auto raw = ReadCount(parameters, kRawDataSize); raw > 0) return *raw;
  double row_width = 8;
  for (const SparkField& column : columns) {
    row_width += static_cast<double>(SparkDefaultWidth(column.type));
  }
  return static_cast<int64_t>(std::min(static_cast<double>(*hive.size.rows) * row_width, 0x1p62));
}

void TranslateRows(Parameters& parameters, Source::type source, const HiveFacts& hive,
                   const std::vector<SparkField>& columns, Receipt& receipt) {
  if (const auto rows = ReadCount(parameters, kSparkNumRows); source == Source::SPARK && rows) {
    parameters[kNumRows] = std::to_string(*rows);
    receipt.Add(kHiveRowsFact, HiveRowsText(parameters));
    // Sizes in Hive's form describe the files, but rawDataSize came with the older count.
    parameters.erase(kRawDataSize);
  } else if (source == Source::HIVE && hive.size.rows > 0) {
    parameters[kSparkNumRows] = std::to_string(*hive.size.rows);
    parameters[kSparkTotalSize] = std::to_string(SizeForSpark(parameters, hive, columns));
    receipt.Add(kSparkRowsFact, SparkRowsText(parameters));
  } else if (source == Source::HIVE && hive.size.rows == 0 && parameters.contains(kSparkNumRows)) {
    // Spark's count is outdated. Zero is not passed on: it is mostly left over from creation, and
    // Spark would broadcast the table on the strength of it.
    EraseSparkStats(parameters);
  }
}

class Reconciler {
 public:
  Reconciler(const Parameters& stored, const Parameters& served, Parameters& incoming,
             stored::Provenance& provenance, const ReconcileOptions& options)
      : stored_(stored),
        served_(served),
        incoming_(incoming),
        provenance_(provenance),
        options_(options),
        served_receipt_(served),
        incoming_receipt_(incoming) {}

  Reconciliation Run() {
    incoming_.erase(kReceipt);
    ReconcileRows();
    ReconcileColumns();
    return std::move(result_);
  }

 private:
  enum class Change { kNone, kWritten, kRemoved };

  Change Classify(std::string_view fact, const std::string& incoming,
                  const std::string& served) const {
    if (incoming == served) return Change::kNone;
    if (!incoming.empty()) {
      return incoming_receipt_.Lists(fact, incoming) ? Change::kNone : Change::kWritten;
    }
    // A client cannot have removed a translation that it was never shown. One that brings a new
    // count in Hive's form is not clearing statistics either; it read the table long ago.
    const bool never_shown = !incoming_receipt_.empty() && !incoming_receipt_.Lists(fact);
    const bool spared = served_receipt_.Lists(fact) && (never_shown || hive_rows_written_);
    return spared ? Change::kNone : Change::kRemoved;
  }

  Change ClassifySpark(std::string_view fact, const std::string& incoming,
                       const std::string& served, Source::type source) const {
    const bool recomputed = source == Source::STALE && !incoming.empty() &&
                            served_receipt_.Lists(kStaleFact) && incoming_receipt_.empty();
    return recomputed ? Change::kWritten : Classify(fact, incoming, served);
  }

  void ReconcileRows() {
    const Source::type before = provenance_.rows;
    Change hive = Classify(kHiveRowsFact, HiveRowsText(incoming_), HiveRowsText(served_));
    if (options_.rows_counted && ReadCount(incoming_, kNumRows)) hive = Change::kWritten;
    hive_rows_written_ = hive == Change::kWritten && ReadTrustedRows(incoming_);
    const Change spark =
        ClassifySpark(kSparkRowsFact, SparkRowsText(incoming_), SparkRowsText(served_), before);
    const bool spark_has_rows = ReadCount(incoming_, kSparkNumRows).has_value();
    const bool spark_written = spark == Change::kWritten && spark_has_rows;
    const bool spark_removed =
        spark == Change::kRemoved ||
        (spark == Change::kWritten && !spark_has_rows && served_.contains(kSparkNumRows));

    echoed_spark_rows_ = spark == Change::kNone && spark_has_rows;
    if (echoed_spark_rows_) {
      CopyParameters(incoming_, spark_rows_, {kSparkNumRows, kSparkTotalSize});
    }
    if (spark == Change::kNone) {
      CopyParameters(stored_, incoming_, {kSparkNumRows, kSparkTotalSize});
    }
    if (hive == Change::kNone &&
        (served_receipt_.Lists(kHiveRowsFact) || incoming_receipt_.Lists(kHiveRowsFact))) {
      CopyParameters(stored_, incoming_, {kNumRows, kRawDataSize});
    }

    result_.data_changed = spark_removed;
    if (spark_written || hive_rows_written_) {
      provenance_.rows = spark_written && !options_.rows_counted ? Source::SPARK : Source::HIVE;
      result_.rows_written = true;
    } else if (spark_removed || hive == Change::kRemoved) {
      provenance_.rows = Source::STALE;
      // A count that had been outdated must not come back when its successor is removed.
      if (options_.bridge && spark_removed && before == Source::SPARK) {
        CopyParameters({}, incoming_, {kNumRows, kRawDataSize});
      }
      if (options_.bridge && hive == Change::kRemoved && before == Source::HIVE) {
        incoming_.erase(kSparkNumRows);
      }
    }
  }

  void ReconcileColumns() {
    auto stored = SparkColumnStats::ReadAll(stored_);
    auto served = SparkColumnStats::ReadAll(served_);
    auto incoming = SparkColumnStats::ReadAll(incoming_);
    std::set<std::string> names;
    for (const auto* columns : {&stored, &served, &incoming}) {
      for (const auto& [name, column] : *columns) names.insert(name);
    }
    for (const std::string& name : names) {
      switch (ClassifySpark(ColumnFact(name), incoming[name].Canonical(), served[name].Canonical(),
                            SourceOfColumn(provenance_, name))) {
        case Change::kNone:
          incoming[name].EraseFrom(incoming_);
          stored[name].AddTo(incoming_);
          break;
        case Change::kWritten:
          RecordSparkColumn(name);
          break;
        case Change::kRemoved:
          if (options_.bridge && SourceOfColumn(provenance_, name) == Source::SPARK) {
            result_.outdated_columns.push_back(name);
          }
          provenance_.columns[name] = Source::STALE;
          provenance_.spark_written_at.erase(name);
          result_.data_changed = true;
      }
    }
  }

  void RecordSparkColumn(const std::string& name) {
    result_.spark_columns_written = true;
    provenance_.columns[name] = Source::SPARK;
    provenance_.spark_written_at[name] = options_.now;
    // Spark counts the rows when it analyzes a column, so this count is its own even where it
    // equals the one that it was served.
    if (echoed_spark_rows_ && incoming_receipt_.empty()) {
      CopyParameters(spark_rows_, incoming_, {kSparkNumRows, kSparkTotalSize});
      if (!hive_rows_written_) provenance_.rows = Source::SPARK;
    }
  }

  const Parameters& stored_;
  const Parameters& served_;
  Parameters& incoming_;
  stored::Provenance& provenance_;
  const ReconcileOptions& options_;
  const Receipt served_receipt_;
  const Receipt incoming_receipt_;

  bool hive_rows_written_ = false;
  bool echoed_spark_rows_ = false;
  Parameters spark_rows_;
  Reconciliation result_;
};

}  // namespace

Source::type SourceOfColumn(const stored::Provenance& provenance, const std::string& column) {
  const auto found = provenance.columns.find(column);
  return found == provenance.columns.end() ? Source::HIVE : found->second;
}

storage::SizeSummary CurrentSize(const Parameters& parameters,
                                 const stored::Provenance& provenance) {
  const storage::SizeSummary spark{ReadCount(parameters, kSparkNumRows),
                                   ReadCount(parameters, kSparkTotalSize)};
  storage::SizeSummary hive{ReadTrustedRows(parameters), ReadCount(parameters, kTotalSize)};
  if (ReadCount(parameters, kNumRows) == 0 && hive.bytes == provenance.bytes_without_rows) {
    hive.rows = 0;
  }
  if (provenance.measured_bytes > 0) {
    hive.bytes = provenance.measured_bytes;
    if (hive.rows == 0) hive.rows.reset();
  }
  return spark.rows && (provenance.rows == Source::SPARK || !hive.rows) ? spark : hive;
}

Parameters Translate(Parameters parameters, const stored::Provenance& provenance,
                     const HiveFacts& hive, const std::vector<SparkField>& columns) {
  Receipt receipt;
  TranslateRows(parameters, provenance.rows, hive, columns, receipt);
  // Spark fails on any statistics that come without a size.
  if (!parameters.contains(kSparkTotalSize)) EraseSparkStats(parameters);

  auto own = SparkColumnStats::ReadAll(parameters);
  const auto rows = ReadCount(parameters, kSparkNumRows);
  const bool rows_current = rows && provenance.rows != Source::STALE;
  const bool may_clear_flags = receipt.Lists(kHiveRowsFact) || !provenance.columns.empty();
  Accuracy accuracy = may_clear_flags ? Accuracy::Read(parameters) : Accuracy();
  bool flags_cleared = receipt.Lists(kHiveRowsFact) && std::exchange(accuracy.basic, false);
  for (const SparkField& column : columns) {
    if (hive.columns.empty() && !may_clear_flags) break;
    const std::string name = Lower(column.name);
    const Source::type source = SourceOfColumn(provenance, name);
    if (source == Source::SPARK) flags_cleared |= accuracy.columns.erase(name) > 0;
    const auto stats = hive.columns.find(name);
    if (source != Source::HIVE || !rows_current || stats == hive.columns.end() ||
        stats->second.kind != KindOfType(column.type) || FindContradiction(stats->second, rows)) {
      continue;
    }
    const SparkColumnStats translated = SparkColumnStats::Format(column, stats->second);
    own[name].EraseFrom(parameters);
    translated.AddTo(parameters);
    receipt.Add(ColumnFact(name), translated.Canonical());
  }
  if (flags_cleared) accuracy.Write(parameters);
  const bool any_stale = std::ranges::any_of(own, [&](const auto& column) {
    return !column.second.fields.empty() &&
           SourceOfColumn(provenance, column.first) == Source::STALE;
  });
  if (any_stale || (rows && provenance.rows == Source::STALE)) receipt.Add(kStaleFact, "");
  if (parameters.contains(kSparkTotalSize)) receipt.AddTo(parameters);
  return parameters;
}

std::map<std::string, ColumnStats> SparkColumnFacts(const Parameters& parameters,
                                                    const stored::Provenance& provenance,
                                                    const std::vector<SparkField>& columns) {
  const auto stored = SparkColumnStats::ReadAll(parameters);
  const auto rows = ReadCount(parameters, kSparkNumRows);
  std::map<std::string, ColumnStats> facts;
  for (const SparkField& column : columns) {
    const std::string name = Lower(column.name);
    const auto found = stored.find(name);
    const auto kind = KindOfType(column.type);
    if (found == stored.end() || !kind) continue;
    ColumnStats stats = found->second.Parse(*kind, rows);
    if (const auto time = provenance.spark_written_at.find(name);
        time != provenance.spark_written_at.end()) {
      stats.analyzed_at = time->second;
    }
    if (!FindContradiction(stats, rows)) facts.emplace(name, std::move(stats));
  }
  return facts;
}

Reconciliation Reconcile(const Parameters& stored, const Parameters& served, Parameters& incoming,
                         stored::Provenance& provenance, const ReconcileOptions& options) {
  return Reconciler(stored, served, incoming, provenance, options).Run();
}

void EraseSparkColumn(Parameters& parameters, const std::string& column) {
  SparkColumnStats::ReadAll(parameters)[column].EraseFrom(parameters);
}

void EraseSparkStats(Parameters& parameters) {
  std::erase_if(parameters,
                [](const auto& entry) { return entry.first.starts_with(kSparkStatsPrefix); });
}

}  // namespace statstore::catalog

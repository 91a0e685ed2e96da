#include "catalog/state/echoes.h"

#include <set>

#include "catalog/state/receipt.h"
#include "stats/basic_stats.h"
#include "stats/spark_stats.h"

namespace statstore::catalog {
namespace {

using stored::Source;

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

Reconciliation Reconcile(const Parameters& stored, const Parameters& served, Parameters& incoming,
                         stored::Provenance& provenance, const ReconcileOptions& options) {
  return Reconciler(stored, served, incoming, provenance, options).Run();
}

bool IsEcho(ColumnStats sent, ColumnStats translated) {
  if (!sent.ndv_sketch.empty()) return false;
  for (ColumnStats* stats : {&sent, &translated}) {
    stats->analyzed_at.reset();
    stats->histogram.reset();
    stats->kll_sketch.clear();
  }
  // Trino is served a distinct count that includes NULL.
  if (sent.nulls > 0 && sent.distinct > 0 && *sent.distinct - 1 == translated.distinct)
    --*sent.distinct;
  return sent == translated;
}

}  // namespace statstore::catalog

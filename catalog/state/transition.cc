#include "catalog/state/transition.h"

#include <algorithm>
#include <cassert>

#include "catalog/state/bridge.h"
#include "catalog/state/echoes.h"
#include "catalog/state/shares.h"
#include "stats/basic_stats.h"

namespace statstore::catalog {
namespace {

using Owner = Occasion::Owner;
using stored::Source;

// Has a rule for each event.
class Stepper {
 public:
  Stepper(Transition& transition, const Occasion& occasion)
      : state_(transition.state),
        parameters_(state_.parameters),
        provenance_(state_.provenance),
        then_(transition.consequences),
        occasion_(occasion) {}

  void operator()(const event::Loaded& loaded) {
    if (loaded.stale_through_version > 0 && state_.rows_version <= loaded.stale_through_version) {
      ClearFlags();
    }
  }

  void operator()(event::ParametersWritten& write) {
    const Accuracy before = Accuracy::Read(parameters_);
    const bool is_new = !write.served;
    is_partition() ? WritePartition(write) : WriteTable(write);
    // Hive flags the columns of an empty table, and later merges statistics into them.
    if (ReadCount(parameters_, kNumRows) == 0) return;
    std::ranges::set_difference(Accuracy::Read(parameters_).columns, before.columns,
                                std::back_inserter(then_.to_verify));
    if (is_new) ClearColumnFlags(parameters_, std::exchange(then_.to_verify, {}));
  }

  void operator()(const event::FlagsUnfounded& unfounded) {
    ClearColumnFlags(parameters_, unfounded.columns);
  }

  void operator()(const event::FilesMeasured& measured) {
    provenance_.measured_bytes = measured.bytes;
    if (measured.was_claimed_empty && measured.bytes > 0) ClearFlags();
  }

  void operator()(const event::TotalDivided& divided) {
    provenance_.last_shared_partition =
        std::max(provenance_.last_shared_partition, divided.last_partition_id);
    if (divided.contradicts_counts) provenance_.stale_through_version = occasion_.version;
  }

  void operator()(const event::RowsConfirmed& confirmed) {
    state_.share_of_rows.reset();
    if (!confirmed.served_share) return;
    parameters_[kNumRows] = std::to_string(*confirmed.served_share);
    provenance_.rows = Source::HIVE;
    ClearContradictedAccuracy(parameters_);
  }

  void operator()(const event::ColumnsWritten& write) {
    EndAnalysis();
    if (write.columns.empty()) return;
    const std::optional<int64_t> rows = CurrentSize(parameters_, provenance_).rows;
    Accuracy accuracy = Accuracy::Read(parameters_);
    // Only a count by Hive shows that the partition has been read since it was served a share.
    const bool is_doubtful = write.may_rest_on_share && !accuracy.basic;
    for (const auto& [name, stats, is_fit] : write.columns) {
      SetColumn(accuracy, name, is_fit && !is_doubtful && IsAnswerable(*stats, rows));
    }
    WriteFlags(accuracy);
    // Whoever analyzes columns has counted the rows, even if the count did not change.
    if (provenance_.rows == Source::STALE && ReadTrustedRows(parameters_))
      provenance_.rows = Source::HIVE;
    if (provenance_.rows != Source::STALE) NoteCount();
    TellTable();
  }

  void operator()(const event::ColumnsDeleted& deletion) {
    EndAnalysis();
    for (const std::string& column : deletion.translated)
      provenance_.columns[column] = Source::STALE;
    // Older statistics of Spark's must not come back when those that outdated them are removed.
    for (const std::string& column : deletion.stored) {
      if (SourceOfColumn(provenance_, column) == Source::HIVE)
        EraseSparkColumn(parameters_, column);
    }
    if (!deletion.own) return;
    const std::set<std::string> flagged = Accuracy::Read(parameters_).columns;
    ClearColumnFlags(parameters_,
                     deletion.named.value_or(std::vector(flagged.begin(), flagged.end())));
  }

  void operator()(const event::Analyzed& analyzed) {
    EndAnalysis();
    const stored::Analysis& analysis = *analyzed.analysis;
    Accuracy accuracy = Accuracy::Read(parameters_);
    const bool flags_hold = analyzed.same_files && accuracy.basic &&
                            ReadCount(parameters_, kNumRows) == analysis.rows &&
                            ReadCount(parameters_, kNumFiles) == analysis.files &&
                            ReadCount(parameters_, kTotalSize) == analysis.bytes;
    if (!flags_hold) accuracy = {.basic = true};
    SetFiles({analysis.files, analysis.bytes});
    parameters_[kNumRows] = std::to_string(analysis.rows);
    parameters_[kRawDataSize] = std::to_string(analysis.raw_bytes);
    state_.share_of_rows.reset();
    provenance_.rows = Source::HIVE;
    provenance_.bytes_without_rows = analysis.rows == 0 ? analysis.bytes : 0;
    for (const auto& [name, answerable] : analysis.columns) SetColumn(accuracy, name, answerable);
    WriteFlags(analyzed.settled && !analysis.hive_may_differ ? accuracy : Accuracy());
    if (analyzed.settled) NoteCount();
    TellTable();
  }

  // The old row count and column statistics stay, as the best there are.
  void operator()(const event::Listed& listed) {
    EndAnalysis();
    if (!listed.same_files) ClearFlags();
    if (listed.listing) SetFiles(*listed.listing);
  }

  void operator()(const event::Truncating& /*truncating*/) {
    EndAnalysis();
    ClearFlags();
    NoteCount();
    provenance_.rows = occasion_.owner == Owner::kPartitionedTable ? Source::HIVE : Source::STALE;
    state_.share_of_rows.reset();
    then_.to_delete.emplace_back();
    then_.analysis_is_void = true;
    if (is_partition()) return;
    EraseSparkStats(parameters_);
    provenance_.columns.clear();
  }

  void operator()(const event::Emptied& emptied) {
    for (const char* key : {kNumRows, kRawDataSize, kNumFiles, kTotalSize}) parameters_[key] = "0";
    parameters_[kDdlTime] = std::to_string(occasion_.now);
    EraseSparkStats(parameters_);
    WriteFlags({.basic = true, .columns = emptied.flagged_columns});
    stored::Provenance old = std::exchange(provenance_, {});
    provenance_.import_digest = std::move(old.import_digest);
    provenance_.import_source = std::move(old.import_source);
    EndAnalysis();
    NoteCount();
  }

  void operator()(const event::Altered& altered) {
    ForgetColumns(altered.changed_columns, std::nullopt);
    ClearColumnFlags(parameters_, altered.moved_columns);
    if (altered.other_rows) ClearFlags();
    if (is_partition()) return;
    if (altered.other_rows && occasion_.owner == Owner::kPartitionedTable) {
      provenance_.stale_through_version = occasion_.version;
    }
    // Under another name, the table is no longer the one that an import made.
    if (altered.renamed) provenance_.import_digest.clear();
    if (!altered.same_data) provenance_.altered_version = occasion_.version;
  }

  // Whoever commits copies the parameters that it does not know, and so the flag.
  void operator()(const event::SnapshotCommitted& committed) {
    EndAnalysis();
    ClearFlags();
    if (!committed.is_counted) provenance_.rows = Source::STALE;
  }

  // The source does not say which engine's statistics are the newer. Hive's are taken where they
  // are flagged accurate, and Spark's elsewhere.
  void operator()(event::Imported& imported) {
    const Accuracy claimed = Accuracy::Read(imported.parameters);
    // The table's partitions that are not imported again stay as stale as they were.
    const stored::Provenance old = std::exchange(state_, {}).provenance;
    provenance_.stale_through_version = old.stale_through_version;
    provenance_.last_shared_partition = old.last_shared_partition;
    event::ParametersWritten write{.sent = std::move(imported.parameters),
                                   .bridged = imported.bridged};
    TakeParameters(write);
    then_ = {};  // An import never looks at files.
    const std::optional<int64_t> rows = CurrentSize(parameters_, provenance_).rows;
    Accuracy accuracy = Accuracy::Read(parameters_);
    const std::set<std::string> taken = accuracy.columns;
    if (ReadCount(parameters_, kNumRows) != 0) accuracy.columns.clear();
    for (const auto& [name, stats] : imported.columns) {
      if (FindContradiction(*stats, rows)) {
        accuracy.columns.erase(name);
      } else if (accuracy.basic && claimed.columns.contains(name)) {
        SetColumn(accuracy, name, true);
      } else if (taken.contains(name)) {
        accuracy.columns.insert(name);
      }
    }
    if (accuracy.columns != taken) WriteFlags(accuracy);
    // Nor does it say when they were gathered.
    for (auto& [column, time] : provenance_.spark_written_at) {
      time = ReadCount(parameters_, kDdlTime).value_or(time);
    }
    provenance_.import_digest = std::move(imported.digest);
    provenance_.import_source = std::move(imported.source);
    NoteCount();
    if (is_partition()) return (*this)(event::ImportedAgain());
    provenance_.altered_version = occasion_.version;
  }

  // What Hive vouches for in a partition is newer than what Spark left on its table.
  void operator()(const event::ImportedAgain& /*again*/) {
    const Accuracy accuracy = Accuracy::Read(parameters_);
    then_.for_table = {accuracy.basic, {accuracy.columns.begin(), accuracy.columns.end()}};
  }

  void operator()(const event::PartitionsWritten& written) {
    if (written.rows) provenance_.rows = Source::HIVE;
    for (const std::string& column : written.columns) provenance_.columns.erase(column);
  }

 private:
  bool is_partition() const { return occasion_.owner == Owner::kPartition; }

  void ClearFlags() { parameters_.erase(kAccuracyParameter); }

  void WriteFlags(const Accuracy& accuracy) {
    accuracy.Write(parameters_);
    ClearContradictedAccuracy(parameters_);
  }

  // Makes the column's statistics in Hive's form the current ones.
  void SetColumn(Accuracy& accuracy, const std::string& name, bool flagged) {
    if (flagged) {
      accuracy.columns.insert(name);
    } else {
      accuracy.columns.erase(name);
    }
    provenance_.columns.erase(name);
    written_columns_.push_back(name);
  }

  void SetFiles(const event::FileTotals& totals) {
    parameters_[kNumFiles] = std::to_string(totals.files);
    parameters_[kTotalSize] = std::to_string(totals.bytes);
    provenance_.measured_bytes = 0;
  }

  void NoteCount() {
    if (is_partition()) state_.rows_version = occasion_.version;
  }

  void TellTable() {
    if (is_partition()) then_.for_table = {.columns = std::move(written_columns_)};
  }

  // An analysis of this very version goes on. A partition's ends with the version of its own row.
  void EndAnalysis() {
    if (occasion_.owner == Owner::kUnpartitionedTable)
      provenance_.altered_version = occasion_.version;
  }

  void ForgetColumns(const std::vector<std::string>& columns, std::optional<std::string> engine) {
    if (columns.empty()) return;
    then_.to_delete.push_back({columns, std::move(engine)});
    ClearColumnFlags(parameters_, columns);
    if (is_partition()) return;
    for (const std::string& column : columns) {
      EraseSparkColumn(parameters_, column);
      provenance_.columns.erase(column);
      provenance_.spark_written_at.erase(column);
    }
  }

  void WriteTable(event::ParametersWritten& write) {
    const Reconciliation result = TakeParameters(write);
    if (!write.served) return;
    if (result.data_changed) provenance_.stale_through_version = occasion_.version;
    if (occasion_.owner == Owner::kPartitionedTable && provenance_.rows == Source::SPARK &&
        (result.rows_written || result.spark_columns_written)) {
      then_.to_divide = ReadCount(parameters_, kSparkNumRows);
    }
    ForgetColumns(result.outdated_columns, kHiveEngine);
  }

  // A share that comes back unchanged gives way to the partition's own count. Anything else ends
  // the share, and is new even if it equals that count.
  void WritePartition(event::ParametersWritten& write) {
    const bool echoes_share = RemoveEchoedShare(write.sent) && write.served;
    if (echoes_share && write.served->contains(kNumRows))
      write.sent[kNumRows] = write.served->at(kNumRows);
    if (!echoes_share && write.share_was_served) {
      write.served->erase(kNumRows);
      state_.share_of_rows.reset();
    }
    const Reconciliation result = TakeParameters(write);
    if (echoes_share) ClearFlags();
    if (result.rows_written) {
      NoteCount();
      state_.share_of_rows.reset();
    }
    if (provenance_.rows == Source::STALE) state_.rows_version = 0;
    if (result.rows_written || !write.served) TellTable();
  }

  // Turns the parameters that were sent into those to store.
  Reconciliation TakeParameters(event::ParametersWritten& write) {
    static const Parameters kNothing;
    const Parameters& served = write.served ? *write.served : kNothing;
    const Parameters before = std::exchange(parameters_, std::move(write.sent));
    parameters_.erase(kDoNotUpdateStats);
    if (ReadCount(parameters_, kDdlTime).value_or(0) == 0)
      parameters_[kDdlTime] = std::to_string(occasion_.now);
    Accuracy accuracy = Accuracy::Read(parameters_);
    const bool newly_flagged = std::exchange(accuracy.basic, true) && !Accuracy::Read(served).basic;
    if (write.listing) SetFiles(*write.listing);
    if (write.doubts_flag) (write.by_task ? accuracy : Accuracy()).Write(parameters_);

    const bool counted = newly_flagged || (write.by_task && provenance_.rows != Source::SPARK);
    Reconciliation result =
        Reconcile(before, served, parameters_, provenance_,
                  {.bridge = write.bridged, .rows_counted = counted, .now = occasion_.now});

    // Two cases need the true size although the client asked to keep its own: a claim that there
    // are no rows, and a new count beside an old size, which Spark would be given to plan with.
    const bool size_changed = ReadCount(parameters_, kTotalSize) != ReadCount(before, kTotalSize);
    if (size_changed) provenance_.measured_bytes = 0;
    const bool claims_empty =
        ReadCount(parameters_, kNumRows) == 0 && Accuracy::Read(parameters_).basic;
    const bool size_is_old =
        write.bridged && result.rows_written && !size_changed && provenance_.rows == Source::HIVE;
    if (!write.was_listed && (claims_empty || size_is_old)) then_.to_measure = {claims_empty};
    ClearContradictedAccuracy(parameters_);
    ClearFlagsOfOtherSources();
    return result;
  }

  // Hive may answer queries only from figures that are both in its own form and current.
  void ClearFlagsOfOtherSources() {
    if (provenance_.rows == Source::SPARK &&
        ReadCount(parameters_, kSparkNumRows) != ReadCount(parameters_, kNumRows)) {
      ClearFlags();
    }
    Accuracy accuracy = Accuracy::Read(parameters_);
    bool cleared = provenance_.rows != Source::HIVE && std::exchange(accuracy.basic, false);
    for (const auto& [column, source] : provenance_.columns)
      cleared |= accuracy.columns.erase(column) > 0;
    if (cleared) accuracy.Write(parameters_);
  }

  StatsState& state_;
  Parameters& parameters_;
  stored::Provenance& provenance_;
  Consequences& then_;
  const Occasion& occasion_;
  std::vector<std::string> written_columns_;
};

}  // namespace

Transition Next(StatsState state, const Occasion& occasion, event::Any event) {
  Transition transition{std::move(state)};
  std::visit(Stepper(transition, occasion), event);
  assert(!FindViolation(transition.state, occasion.version));
  return transition;
}

bool IsAnswerable(const ColumnStats& stats, std::optional<int64_t> rows) {
  const bool has_bounds = stats.low && stats.high;
  const bool needs_bounds =
      stats.low || stats.high || (IsOrdered(stats.kind) && stats.distinct.value_or(2) > 1);
  return stats.nulls && (has_bounds || !needs_bounds) && !FindContradiction(stats, rows);
}

}  // namespace statstore::catalog

// Engines and `analyze` act on a table at random. A model keeps what its files truly hold, and
// whatever is served with the accuracy flag must agree with that.
#include "catalog/state/transition.h"

#include <gmock/gmock.h>

#include <deque>
#include <random>

#include "catalog/state/bridge.h"
#include "catalog/state/shares.h"
#include "stats/basic_stats.h"
#include "stats/merge.h"

namespace statstore::catalog {
namespace {

using ColumnsByName = std::map<std::string, ColumnStats>;

const std::vector<SparkField> kModelColumns{{"a", "bigint"}, {"b", "bigint"}};

// A table or a partition: what its files hold, and what the catalog has stored of it.
struct ModelObject {
  int64_t rows = 0;
  // Each column holds the numbers from its `first` on.
  std::map<std::string, int64_t> first{{"a", 0}, {"b", 0}};
  StatsState state;
  ColumnsByName stored;

  event::FileTotals Files() const { return {rows > 0 ? 1 : 0, 100 * rows}; }
  ColumnStats TrueStats(const std::string& column) const {
    ColumnStats stats{.kind = ValueKind::kInteger, .nulls = 0, .distinct = rows};
    if (rows > 0) stats.low = first.at(column);
    if (rows > 0) stats.high = first.at(column) + rows - 1;
    return stats;
  }
  ColumnsByName TrueColumns() const { return {{"a", TrueStats("a")}, {"b", TrueStats("b")}}; }
};

// Plays the part of the catalog around Next, and those of its clients.
class ModelWarehouse {
 public:
  ModelWarehouse(size_t partitions, uint32_t seed) : partitions_(partitions), random_(seed) {
    Apply(table_, event::ParametersWritten{.bridged = true});
    for (ModelObject& partition : partitions_)
      Apply(partition, event::ParametersWritten{.bridged = true});
    if (partitions == 0 && Pick(2) == 0) Apply(table_, event::Emptied{{"a", "b"}});
  }

  // Returns the name of what was done.
  std::string_view Step() {
    using Action = void (ModelWarehouse::*)(ModelObject&);
    static constexpr auto kActions = std::to_array<std::pair<std::string_view, Action>>(
        {{"Hive inserts", &ModelWarehouse::HiveInserts},
         {"Hive loads files", &ModelWarehouse::HiveLoads},
         {"Hive counts", &ModelWarehouse::HiveCounts},
         {"Hive analyzes a column", &ModelWarehouse::HiveAnalyzesColumn},
         {"Hive deletes a column's statistics", &ModelWarehouse::HiveDeletesColumn},
         {"Spark inserts", &ModelWarehouse::SparkInserts},
         {"Spark analyzes", &ModelWarehouse::SparkAnalyzes},
         {"Trino adds to a share", &ModelWarehouse::TrinoAddsToShare},
         {"a client echoes", &ModelWarehouse::Echoes},
         {"a column changes", &ModelWarehouse::ChangeColumn},
         {"analyze", &ModelWarehouse::Analyze},
         {"analyze races a writer", &ModelWarehouse::AnalyzeDuringWrite},
         {"analyze lists new files", &ModelWarehouse::ListNewFiles},
         {"analyze doubts what it read", &ModelWarehouse::AnalyzeWithDoubt},
         {"a client flags a column", &ModelWarehouse::FlagColumnWithoutStatistics},
         {"the location changes", &ModelWarehouse::MoveToOtherFiles},
         {"a snapshot is committed", &ModelWarehouse::CommitSnapshot},
         {"truncate", &ModelWarehouse::Truncate},
         {"import", &ModelWarehouse::Import}});
    const auto& [name, action] = kActions.at(Pick(kActions.size()));
    ++version_;
    (this->*action)(Load(partitions_.empty() ? table_ : partitions_[Pick(partitions_.size())]));
    return name;
  }

  // Returns how many flags are served.
  int CheckFlags() {
    int flags = 0;
    for (ModelObject object : partitions_.empty() ? std::deque{table_} : partitions_) {
      EXPECT_EQ(FindViolation(object.state, version_), std::nullopt);
      const Parameters served = Serve(Load(object), Shares::kServed);
      const Accuracy accuracy = Accuracy::Read(served);
      if (accuracy.basic) {
        EXPECT_EQ(ReadCount(served, kNumRows), object.rows);
      }
      for (const std::string& column : accuracy.columns) {
        // Hive takes a flagged column without statistics to have no values.
        const auto found = object.stored.find(column);
        EXPECT_TRUE(found == object.stored.end() ? object.rows == 0
                                                 : found->second == object.TrueStats(column))
            << column;
      }
      flags += static_cast<int>(accuracy.columns.size()) + (accuracy.basic ? 1 : 0);
    }
    return flags;
  }

 private:
  enum class Shares { kLeftOut, kServed };

  size_t Pick(size_t choices) { return random_() % choices; }
  std::string PickColumn() { return kModelColumns[Pick(2)].name; }
  void Grow(ModelObject& object) { object.rows += 1 + static_cast<int64_t>(Pick(3)); }

  void Apply(ModelObject& object, event::Any event) {
    using enum Occasion::Owner;
    const auto owner = partitions_.empty()  ? kUnpartitionedTable
                       : &object == &table_ ? kPartitionedTable
                                            : kPartition;
    auto [state, then] = Next(object.state, {owner, version_, version_}, std::move(event));
    object.state = std::move(state);
    for (const VoidStatistics& statistics : then.to_delete) {
      std::erase_if(object.stored, [&](const auto& entry) {
        return !statistics.columns || std::ranges::count(*statistics.columns, entry.first) > 0;
      });
    }
    if (then.for_table) Apply(table_, *then.for_table);
    if (then.to_divide) Divide(*then.to_divide);
    std::erase_if(then.to_verify, [&](const auto& name) { return object.stored.contains(name); });
    if (!then.to_verify.empty()) Apply(object, event::FlagsUnfounded{then.to_verify});
    if (then.to_measure && owner != kPartitionedTable) {
      Apply(object, event::FilesMeasured{then.to_measure->was_claimed_empty, object.Files().bytes});
    }
  }

  void Divide(int64_t total) {
    std::vector<PartitionCount> counts;
    counts.reserve(partitions_.size());
    for (const ModelObject& partition : partitions_) {
      counts.push_back({std::ssize(counts), SizeOf(partition).rows, partition.state.rows_version});
    }
    const Division division =
        DivideTotal(total, counts, table_.state.provenance.stale_through_version);
    Apply(table_, event::TotalDivided{std::ssize(counts), division.contradicts_counts});
    for (size_t i = 0; i < division.ids.size(); ++i)
      partitions_[division.ids[i]].state.share_of_rows = division.shares[i];
  }

  ModelObject& Load(ModelObject& object) {
    if (!partitions_.empty())
      Apply(object, event::Loaded{table_.state.provenance.stale_through_version});
    return object;
  }

  static SizeSummary SizeOf(const ModelObject& object) {
    return CurrentSize(object.state.parameters, object.state.provenance);
  }

  std::optional<int64_t> ShareOf(const ModelObject& object) const {
    return table_.state.parameters.contains(kSparkNumRows) ? object.state.share_of_rows
                                                           : std::nullopt;
  }

  Parameters Serve(const ModelObject& object, Shares shares) const {
    HiveFacts facts{SizeOf(object), partitions_.empty() ? object.stored : ColumnsByName()};
    if (&object == &table_ && !partitions_.empty()) {
      facts.size = {0, 0};
      for (const ModelObject& partition : partitions_) {
        const bool is_current =
            partition.state.rows_version > table_.state.provenance.stale_through_version;
        facts.size.rows =
            AddCounts(facts.size.rows, is_current ? SizeOf(partition).rows : std::nullopt);
      }
    }
    Parameters served =
        Translate(object.state.parameters, object.state.provenance, facts, kModelColumns);
    if (const auto share = ShareOf(object); share && shares == Shares::kServed)
      LayShareOver(served, *share);
    return served;
  }

  // Reads the object, edits it, and writes it back.
  void Alter(ModelObject& object, event::ParametersWritten write,
             const std::function<void(Parameters&)>& edit) {
    write.sent = Serve(object, Shares::kServed);
    edit(write.sent);
    write.served = Serve(object, Shares::kLeftOut);
    write.bridged = true;
    write.share_was_served = ShareOf(object).has_value();
    if (write.was_listed) write.listing = object.Files();
    Apply(object, std::move(write));
  }

  void WriteColumns(ModelObject& object, const ColumnsByName& columns) {
    if (!partitions_.empty()) Apply(object, event::RowsConfirmed{ShareOf(object)});
    event::ColumnsWritten write{.may_rest_on_share =
                                    table_.state.provenance.last_shared_partition > 0};
    for (const auto& [name, stats] : columns)
      write.columns.push_back({name, &(object.stored[name] = stats)});
    Apply(object, std::move(write));
  }

  void HiveLoads(ModelObject& object) {
    Grow(object);
    Alter(object, {.doubts_flag = true, .was_listed = true}, [](Parameters& /*sent*/) {});
  }

  void HiveCounts(ModelObject& object) {
    Alter(object, {.by_task = true, .doubts_flag = true, .was_listed = true},
          [&](Parameters& sent) { sent[kNumRows] = std::to_string(object.rows); });
  }

  // It adds to the figures that are flagged, and trusts them as far as it does.
  void HiveInserts(ModelObject& object) {
    const Accuracy before = Accuracy::Read(Serve(object, Shares::kServed));
    if (!before.basic) return HiveLoads(object);
    Grow(object);
    HiveCounts(object);
    ColumnsByName merged = object.TrueColumns();
    std::erase_if(merged, [&](const auto& entry) { return !before.columns.contains(entry.first); });
    if (!merged.empty()) WriteColumns(object, merged);
  }

  void HiveAnalyzesColumn(ModelObject& object) {
    HiveCounts(object);
    const std::string column = PickColumn();
    WriteColumns(object, {{column, object.TrueStats(column)}});
  }

  void HiveDeletesColumn(ModelObject& object) {
    const std::vector<std::string> named{PickColumn()};
    const bool existed = object.stored.erase(named[0]) > 0;
    Apply(table_, event::ColumnsDeleted{.named = named,
                                        .own = &object == &table_,
                                        .stored = existed ? named : std::vector<std::string>()});
    if (&object != &table_) Apply(object, event::ColumnsDeleted{.named = named});
  }

  // Spark tells the catalog of an insert only by removing the table's statistics.
  void SparkInserts(ModelObject& object) {
    if (!Serve(table_, Shares::kServed).contains(kSparkNumRows)) return;
    Grow(object);
    const bool lists = partitions_.empty();
    Alter(table_, {.doubts_flag = lists, .was_listed = lists}, EraseSparkStats);
  }

  void SparkAnalyzes(ModelObject& /*object*/) {
    int64_t rows = table_.rows;
    for (const ModelObject& partition : partitions_) rows += partition.rows;
    const bool with_column = Pick(2) == 0;
    Alter(table_, {}, [&](Parameters& sent) {
      EraseSparkStats(sent);
      sent[kSparkNumRows] = std::to_string(rows);
      sent[kSparkTotalSize] = std::to_string(100 * rows);
      if (with_column)
        SparkColumnStats::Format(kModelColumns[0], ModelObject{.rows = rows}.TrueStats("a"))
            .AddTo(sent);
    });
  }

  // It cannot tell a share from a count, so its sums are wrong.
  void TrinoAddsToShare(ModelObject& object) {
    const auto share = ShareOf(object);
    if (!share) return;
    ++object.rows;
    Alter(object, {}, [&](Parameters& sent) { sent[kNumRows] = std::to_string(*share + 1); });
    WriteColumns(object, ModelObject{.rows = *share + 1}.TrueColumns());
  }

  void Echoes(ModelObject& object) {
    Alter(Pick(2) == 0 ? object : table_, {}, [](Parameters& sent) { sent["comment"] += "!"; });
  }

  void ChangeColumn(ModelObject& object) {
    const std::string column = PickColumn();
    object.first[column] += 1'000;
    Apply(object, event::Altered{{column}});
  }

  void Publish(ModelObject& object, const ModelObject& scanned, event::Analyzed analyzed) {
    stored::Analysis analysis;
    analysis.rows = scanned.rows;
    analysis.files = scanned.Files().files;
    analysis.bytes = scanned.Files().bytes;
    for (const auto& [name, stats] : scanned.TrueColumns()) {
      if (name == "b" && Pick(2) == 0) continue;
      analysis.columns[name] = true;
      object.stored[name] = stats;
    }
    analyzed.analysis = &analysis;
    Apply(object, analyzed);
  }

  void Analyze(ModelObject& object) {
    const bool same_files = Pick(2) == 0;
    if (!same_files) Grow(object);
    Publish(object, object, {.settled = true, .same_files = same_files});
    const Accuracy accuracy = Accuracy::Read(Serve(Load(object), Shares::kServed));
    EXPECT_TRUE(accuracy.basic && accuracy.columns.contains("a"));
  }

  void AnalyzeDuringWrite(ModelObject& object) {
    const ModelObject scanned = object;
    HiveInserts(object);
    Publish(object, scanned, {.settled = false, .same_files = true});
  }

  void AnalyzeWithDoubt(ModelObject& object) {
    stored::Analysis analysis;
    analysis.rows = object.rows + 1;
    analysis.hive_may_differ = true;
    Apply(object, event::Analyzed{.analysis = &analysis, .settled = true, .same_files = true});
  }

  void FlagColumnWithoutStatistics(ModelObject& object) {
    const std::string column = PickColumn();
    if (object.stored.contains(column) || SizeOf(object).rows != object.rows) return;
    Alter(object, {}, [&](Parameters& sent) {
      Accuracy accuracy = Accuracy::Read(sent);
      accuracy.columns.insert(column);
      accuracy.Write(sent);
    });
  }

  void MoveToOtherFiles(ModelObject& object) {
    Grow(object);
    Apply(object, event::Altered{.other_rows = true});
  }

  void CommitSnapshot(ModelObject& object) {
    Grow(object);
    Apply(object, event::SnapshotCommitted{.is_counted = Pick(2) == 0});
  }

  void ListNewFiles(ModelObject& object) {
    Grow(object);
    Apply(object, event::Listed{.listing = object.Files()});
  }

  // Half of them fail among the deletions.
  void Truncate(ModelObject& object) {
    Apply(object, event::Truncating());
    if (&object != &table_) Apply(table_, event::Truncating());
    ++version_;
    object.rows = Pick(2) == 0 ? 0 : object.rows / 2;
    if (object.rows == 0) Apply(object, event::Emptied());
  }

  // The source flags only what is true, and has older figures too.
  void Import(ModelObject& object) {
    const ModelObject older = object;
    Grow(object);
    const bool is_current = Pick(2) == 0;
    object.stored = {{"a", (is_current ? object : older).TrueStats("a")},
                     {"b", older.TrueStats("b")}};
    event::Imported imported{
        .parameters = {{kNumRows, std::to_string(is_current ? object.rows : older.rows)}},
        .bridged = true};
    if (is_current) Accuracy{true, {"a"}}.Write(imported.parameters);
    if (Pick(2) == 0)
      imported.parameters[kSparkNumRows] = imported.parameters[kSparkTotalSize] =
          std::to_string(older.rows);
    for (const auto& [name, stats] : object.stored) imported.columns.emplace_back(name, &stats);
    Apply(object, std::move(imported));
  }

  ModelObject table_;
  std::deque<ModelObject> partitions_;
  std::mt19937 random_;
  int64_t version_ = 1;
};

TEST(StatsState, AFigureIsFlaggedOnlyIfTheModelSaysThatItIsTrue) {
  int flags = 0;
  for (uint32_t seed = 0; seed < 600; ++seed) {
    ModelWarehouse warehouse(/*partitions=*/seed % 3, seed);
    std::string history;
    for (int step = 0; step < 25; ++step) {
      (history += "\n") += warehouse.Step();
      flags += warehouse.CheckFlags();
      ASSERT_FALSE(HasFailure()) << "seed " << seed << history;
    }
  }
  EXPECT_GT(flags, 5'000);
}

}  // namespace
}  // namespace statstore::catalog

#include "analyze/formats/hive/hive_folders.h"

#include <fmt/format.h>

#include <mutex>

#include "analyze/formats/hive/definition_doubts.h"
#include "analyze/formats/hive/folder_listing.h"
#include "analyze/formats/hive/layout_options.h"
#include "analyze/formats/hive/partition_discovery.h"
#include "analyze/formats/hive/read_files.h"
#include "common/bytes.h"
#include "common/error.h"
#include "stats/digest.h"

namespace statstore::analyze {
namespace {

struct DescribedLayout {
  std::shared_ptr<const Layout> layout;
  std::string signature;
  std::string failure;
};

std::string DigestFiles(const Listing& listing, const std::string& layout_signature,
                        const Doubt& doubt) {
  std::string text = layout_signature + doubt.reason;
  for (const DataFile& file : listing.files) {
    (text += '\0') += file.name + '\0';
    AppendBig(text, file.size);
    AppendBig(text, file.modified_nanos);
  }
  return DigestOf(text);
}

// As in Hive, a partition without a directory is empty, and an object store has no empty
// directories. But where the table's own is missing too, this may just be the wrong machine.
Listing ListTarget(FileSystems& file_systems, const wire::AnalysisPlan& plan,
                   const std::string& target_location) {
  if (target_location.empty()) throw Error(ErrorCode::kInvalidInput, "it has no location");
  const Location location = Location::Parse(target_location);
  if (auto listing = ListDataFiles(file_systems, location)) return std::move(*listing);
  const Location root = Location::Parse(
      location.is_local() ? plan.table.sd.location
                          : fmt::format("{}://{}/", location.scheme(), location.authority()));
  if (location.is_local() && !location.UnresolvedKey().starts_with(root.UnresolvedKey())) {
    throw Error(ErrorCode::kNotFound, "{} does not exist", location.ToString());
  }
  if (!Exists(file_systems, root)) {
    throw Error(ErrorCode::kNotFound, "{} does not exist", root.ToString());
  }
  return {location, {}};
}

class HiveFolders : public TableFormat {
 public:
  HiveFolders(FileSystems& file_systems, const wire::AnalysisPlan& plan)
      : file_systems_(file_systems), plan_(plan) {
    for (const wire::StorageDescriptor& descriptor : plan.descriptors) {
      DescribedLayout& described = layouts_.emplace_back();
      try {
        described.layout = std::make_shared<Layout>(HiveFolders::LayoutOf(descriptor));
        described.signature = described.layout->Signature();
      } catch (const Error& error) {
        described.failure = error.what();
      }
    }
  }

  const std::vector<wire::FieldSchema>& columns() const override { return plan_.columns; }

  Parameters Settings() const override {
    const auto has_leaves = [&](const wire::StorageDescriptor& descriptor) {
      try {
        const Layout layout = LayoutOf(descriptor);
        return !layout.is_text() || layout.format == Layout::Format::kJson;
      } catch (const Error&) {
        return true;  // Nothing of it is read.
      }
    };
    const bool are_read =
        has_leaves(plan_.table.sd) && std::ranges::all_of(plan_.descriptors, has_leaves);
    return are_read ? Parameters() : Parameters{{kLeavesParameter, "false"}};
  }

  NewPartitions FindNewPartitions(const IsKnown& is_known) const override {
    return FindPartitionFolders(file_systems_, Location::Parse(plan_.table.sd.location),
                                plan_.table.partitionKeys, is_known);
  }

  void CheckDirectory() const override {
    if (plan_.partition_count > 0)
      CheckTableRoot(file_systems_, Location::Parse(plan_.table.sd.location));
  }

  TargetFiles List(const wire::AnalysisTarget& target) const override try {
    const DescribedLayout& described = layouts_.at(target.descriptor);
    Listing listing = ListTarget(file_systems_, plan_, target.location);
    Doubt doubt;
    if (const auto& layout = described.layout) {
      doubt = layout->doubt;
      doubt.Add(DoubtOfPartition(plan_.table, target.name));
      doubt.Add(KeepReadFiles(*layout, listing));
      if (HasSinkLog()) {
        doubt.Add(target.name.empty()
                      ? KeepLoggedFiles(file_systems_, *layout, listing)
                      : Doubt::OfAnyEngine(fmt::format("Spark finds its files in {}", kSinkLog)));
      }
    }
    const std::string digest = DigestFiles(listing, described.signature, doubt);
    return {std::nullopt, std::move(listing), described.layout, described.failure, digest, doubt};
  } catch (const std::exception& error) {
    return {error.what()};
  }

  Listing ListWritten(const Location& location) const override {
    return RequireDataFiles(file_systems_, location);
  }

  Layout LayoutOf(const wire::StorageDescriptor& descriptor) const override {
    return analyze::LayoutOf(plan_.table, descriptor, plan_.columns);
  }

 private:
  bool HasSinkLog() const {
    std::call_once(looked_for_sink_log_, [&] {
      const Location log = Location::Parse(plan_.table.sd.location).Child(kSinkLog);
      has_sink_log_ = Exists(file_systems_, log);
    });
    return has_sink_log_;
  }

  FileSystems& file_systems_;
  const wire::AnalysisPlan& plan_;
  std::vector<DescribedLayout> layouts_;
  mutable std::once_flag looked_for_sink_log_;
  mutable bool has_sink_log_ = false;
};

}  // namespace

std::unique_ptr<TableFormat> OpenHiveFolders(FileSystems& file_systems,
                                             const wire::AnalysisPlan& plan) {
  CheckReadable(plan.table);
  return std::make_unique<HiveFolders>(file_systems, plan);
}

}  // namespace statstore::analyze

#include "analyze/survey.h"

#include <thread>

#include "analyze/collect/recipe.h"
#include "analyze/scanner.h"
#include "common/bytes.h"

namespace statstore::analyze {
namespace {

// Listing an object store is mostly waiting.
constexpr size_t kRemoteListers = 16;

struct DescribedLayout {
  std::shared_ptr<const Layout> layout;
  std::string signature;
  std::string failure;
};

std::string DigestFiles(const Listing& listing, const std::string& layout_signature) {
  std::string text = layout_signature;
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

}  // namespace

std::vector<SurveyedTarget> Survey(FileSystems& file_systems, const wire::AnalysisPlan& plan) {
  CheckReadable(plan.table);
  if (plan.targets.empty()) return {};
  const Location root = Location::Parse(plan.table.sd.location);
  if (plan.partition_count > 0) CheckTableRoot(file_systems, root);
  std::vector<DescribedLayout> layouts;
  for (const wire::StorageDescriptor& descriptor : plan.descriptors) {
    DescribedLayout& described = layouts.emplace_back();
    try {
      described.layout = std::make_shared<Layout>(LayoutOf(plan.table, descriptor, plan.columns));
      described.signature = described.layout->Signature();
    } catch (const Error& error) {
      described.failure = error.what();
    }
  }
  std::vector<SurveyedTarget> surveyed(plan.targets.size());
  std::atomic<size_t> next = 0;
  const size_t listers = root.is_local() ? std::thread::hardware_concurrency() : kRemoteListers;
  RunOnThreads(std::min(listers, surveyed.size()), [&] {
    for (size_t i = next++; i < surveyed.size(); i = next++) {
      try {
        const DescribedLayout& described = layouts.at(plan.targets[i].descriptor);
        Listing listing = ListTarget(file_systems, plan, plan.targets[i].location);
        const std::string digest = DigestFiles(listing, described.signature);
        surveyed[i] = {std::nullopt, std::move(listing), described.layout, described.failure,
                       digest};
      } catch (const std::exception& error) {
        surveyed[i].failure = error.what();
      }
    }
  });
  return surveyed;
}

bool FilesChanged(FileSystems& file_systems, const SurveyedTarget& target) {
  const Listing& before = target.listing.value();
  try {
    const Listing now =
        ListDataFiles(file_systems, before.location).value_or(Listing{before.location, {}});
    return DigestFiles(now, "") != DigestFiles(before, "");
  } catch (const std::exception&) {
    return true;
  }
}

void ForEachPlanPage(Client& client, wire::AnalysisPlanRequest request,
                     const std::function<bool(const wire::AnalysisPlan&)>& visit) {
  for (bool more = true; more;) {
    const wire::AnalysisPlan plan = client.PlanAnalysis(request);
    more = visit(plan) && plan.__isset.next_page;
    request.__set_after(plan.next_page);
  }
}

std::vector<std::string> FindChangedTargets(Client& client, FileSystems& file_systems,
                                            const wire::AnalysisPlanRequest& request,
                                            const std::function<bool(const std::string&)>& wanted) {
  std::vector<std::string> changed;
  std::optional<std::string> failure;
  ForEachPlanPage(client, request, [&](wire::AnalysisPlan plan) {
    std::erase_if(plan.targets,
                  [&](auto& target) { return !target.current || !wanted(target.name); });
    if (plan.targets.empty()) return true;
    const std::vector<SurveyedTarget> surveyed = Survey(file_systems, plan);
    for (size_t i = 0; i < surveyed.size(); ++i) {
      if (surveyed[i].failure) {
        failure = surveyed[i].failure;
      } else if (surveyed[i].digest != plan.targets[i].analyzed.files) {
        changed.push_back(plan.targets[i].name);
      }
    }
    return true;
  });
  if (failure && changed.empty()) throw Error(ErrorCode::kFailed, "{}", *failure);
  return changed;
}

}  // namespace statstore::analyze

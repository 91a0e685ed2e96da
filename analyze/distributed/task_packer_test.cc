#include "analyze/distributed/task_packer.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace statstore::analyze {
namespace {

constexpr int64_t kPackedTaskBytes = 4 << 20;

RC_GTEST_PROP(TaskPacker, GivesEachByteToOneTask, ()) {
  const Layout layout{.format = Layout::Format::kText};
  TaskPacker packer(kPackedTaskBytes, 3);
  std::map<std::string, int64_t> sizes;
  std::set<std::string> small_targets;
  const int targets = *rc::gen::inRange(1, 8);
  for (int i = 0; i < targets; ++i) {
    wire::TargetPart target;
    target.name = std::to_string(i);
    Listing listing{Location::Parse("/t"), {}};
    for (int file = *rc::gen::inRange(0, 5); file > 0; --file) {
      const std::string name = fmt::format("{}-{}{}", i, file, file == 2 ? ".gz" : "");
      listing.files.push_back({name, sizes[name] = *rc::gen::inRange(0, 20 << 20)});
    }
    if (TaskPacker::CostOf(listing) <= kPackedTaskBytes) small_targets.insert(target.name);
    packer.Add(target, listing, layout);
  }

  std::map<std::string, int64_t> covered;
  std::map<std::string, int> parts;
  for (const wire::ScanTask& task : std::move(packer).Finish()) {
    RC_ASSERT(!task.parts.empty());
    RC_ASSERT(task.parts.size() <= 3U);
    int64_t splittable_bytes = 0;
    for (const wire::TargetPart& part : task.parts) {
      ++parts[part.name];
      for (const wire::FileRange& range : part.ranges) {
        RC_ASSERT(std::exchange(covered[range.name], range.limit) == range.first);
        if (range.name.ends_with(".gz")) {
          RC_ASSERT(range.limit - range.first == range.size);
        } else {
          splittable_bytes += range.limit - range.first;
        }
      }
    }
    RC_ASSERT(splittable_bytes <= kPackedTaskBytes * 11 / 10);
  }
  for (const auto& [name, size] : sizes) RC_ASSERT(covered[name] == size);
  RC_ASSERT(std::ssize(parts) == targets);
  for (const std::string& name : small_targets) RC_ASSERT(parts[name] == 1);
}

}  // namespace
}  // namespace statstore::analyze

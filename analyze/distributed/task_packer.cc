#include "analyze/distributed/task_packer.h"

#include <fmt/format.h>

#include "analyze/formats/file_details.h"
#include "analyze/formats/live_rows.h"

namespace statstore::analyze {
namespace {

constexpr int64_t kCostOfOpening = 64 << 10;

int64_t DivideUp(int64_t dividend, int64_t divisor) { return (dividend + divisor - 1) / divisor; }

}  // namespace

int64_t TaskPacker::CostOf(const Listing& listing) {
  return listing.TotalBytes() + kCostOfOpening * std::ssize(listing.files);
}

void TaskPacker::StartTask() {
  // Parts are merged in the order of their keys.
  const std::string key = fmt::format("{:07}", tasks_.size());
  tasks_.emplace_back().key = key;
  cost_ = 0;
}

void TaskPacker::Add(const wire::TargetPart& target, const Listing& listing, const Layout& layout) {
  const int64_t cost = CostOf(listing);
  const int64_t slice = DivideUp(cost, std::max<int64_t>(DivideUp(cost, task_bytes_), 1));
  if (tasks_.empty() || cost_ + cost > task_bytes_ || tasks_.back().parts.size() >= most_parts_) {
    StartTask();
  }
  const auto start_part = [&] {
    wire::TargetPart& part = tasks_.back().parts.emplace_back(target);
    part.__isset.ranges = true;
    if (listing.TotalBytes() > 0) part.share = 0;
  };
  start_part();
  const double share_per_byte =
      target.share / static_cast<double>(std::max<int64_t>(listing.TotalBytes(), 1));
  int64_t room = slice;
  for (const DataFile& file : listing.files) {
    const bool splittable = IsSplittable(layout, listing, file);
    room -= kCostOfOpening;
    for (int64_t first = 0; first < file.size;) {
      if (room <= 0 && !tasks_.back().parts.back().ranges.empty()) {
        StartTask();
        start_part();
        room = slice;
      }
      // A sliver of a file is not worth opening it for.
      const bool cut = splittable && room > 0 && file.size - first > room + kCostOfOpening;
      wire::TargetPart& part = tasks_.back().parts.back();
      wire::FileRange& range = part.ranges.emplace_back();
      range.name = file.name;
      range.size = file.size;
      if (file.details) range.details = file.details->Serialize();
      range.first = first;
      range.limit = cut ? first + room : file.size;
      part.share += share_per_byte * static_cast<double>(range.limit - first);
      room -= range.limit - first;
      first = range.limit;
    }
  }
  cost_ += slice - room;
}

}  // namespace statstore::analyze

#pragma once

#include <cstdint>
#include <vector>

#include "analyze/scanner.h"
#include "tasks_types.h"

namespace statstore::analyze {

// Fills tasks of about one size with targets' files, in order. A target is cut only if it is larger
// than a task, as keys are best proved by one collector; a file is cut only if its format allows.
class TaskPacker {
 public:
  TaskPacker(int64_t task_bytes, size_t most_parts)
      : task_bytes_(task_bytes), most_parts_(most_parts) {}

  // `target` has no ranges yet, and the whole target's share.
  void Add(const wire::TargetPart& target, const Listing& listing, const Layout& layout);
  std::vector<wire::ScanTask> Finish() && { return std::move(tasks_); }

  // The bytes of the files, and some more for opening each.
  static int64_t CostOf(const Listing& listing);

 private:
  void StartTask();

  const int64_t task_bytes_;
  const size_t most_parts_;
  std::vector<wire::ScanTask> tasks_;
  // Of the last task.
  int64_t cost_ = 0;
};

}  // namespace statstore::analyze

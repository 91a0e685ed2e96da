#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "common/file_descriptor.h"

namespace statstore::analyze {

// A nameless file in $TMPDIR, which vanishes however the process ends. Failures throw Error.
class TempFile {
 public:
  TempFile();

  int64_t size() const { return size_; }
  void Append(std::span<const char> bytes);
  // Fills `bytes`.
  void Read(int64_t offset, std::span<char> bytes) const;

 private:
  FileDescriptor file_;
  int64_t size_ = 0;
};

}  // namespace statstore::analyze

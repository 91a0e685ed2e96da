// What an Iceberg or Delta table's metadata says of one data file, beyond its name and size.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analyze/readers/layout.h"
#include "stats/hidden_partitions.h"

namespace statstore::analyze {

// A column that may no longer be in the table. If it is a leaf, each of its structs has one member.
struct KeyColumn {
  std::string type;
  FieldSource source;

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(type, source);
  }
};

struct DeleteFile {
  enum class Kind : uint8_t { kVector, kPositions, kEquality };

  Kind kind = Kind::kVector;
  // Empty for a vector that stands in the metadata itself.
  std::string location;
  std::optional<int64_t> size;
  Layout::Format format = Layout::Format::kParquet;
  int64_t rows = 0;
  // Of a vector: where it is in the file, with its length and checksum. Or else its bytes.
  int64_t offset = 0;
  int64_t length = 0;
  std::string bitmap;
  // What an equality delete compares.
  std::vector<KeyColumn> keys;

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(kind, location, size, format, rows, offset, length, bitmap, keys);
  }
};

// What the files of one partition share.
struct FilePartition {
  // By FieldSource::id, the value of all rows. Nothing is NULL.
  std::map<int32_t, std::optional<Cell>> constants;
  // As in HiddenPartition. A task has no need of them.
  std::map<std::string, SourceValues> columns;
  // Why engines might read those values differently, if they might.
  std::string doubt;

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(constants, doubt);
  }
};

struct FileDetails {
  // For a task, which is run by the same version of the program.
  std::string Serialize() const;
  // Throws kInvalidInput for other bytes.
  static std::shared_ptr<const FileDetails> Parse(std::string_view bytes);

  // Less those that a vector takes out. How many other deletes take is known only from a scan.
  std::optional<int64_t> MostLiveRows() const;

  Layout::Format format = Layout::Format::kParquet;
  // With the deleted ones.
  std::optional<int64_t> rows;
  std::shared_ptr<const FilePartition> partition;
  // Those that apply to it.
  std::vector<std::shared_ptr<const DeleteFile>> deletes;
  // Tells it from an earlier file of the same name and size. A task has no need of it.
  int64_t origin = 0;

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(format, rows, partition, deletes);
  }
};

}  // namespace statstore::analyze

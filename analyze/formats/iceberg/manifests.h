// A snapshot's manifest list, and the entries of its manifests.
#pragma once

#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "analyze/formats/iceberg/table_metadata.h"
#include "analyze/formats/snapshots/metadata_budget.h"
#include "analyze/formats/snapshots/metadata_figures.h"

namespace statstore::analyze {

struct Manifest {
  std::string location;
  std::optional<int64_t> size;
  // Unknown where a snapshot lists its manifests itself.
  std::optional<int64_t> spec_id;
  // Its entries inherit these.
  int64_t sequence = 0;
  int64_t snapshot = 0;
};

std::vector<Manifest> ListManifests(const MetadataStore& store, const Json& snapshot);

struct DataEntry {
  DataFile file;
  // Has no deletes yet.
  std::shared_ptr<FileDetails> details;
  int64_t sequence = 0;
};

struct DeleteEntry {
  // Has no keys yet.
  std::shared_ptr<DeleteFile> file;
  int64_t sequence = 0;
  // The same object as that of the partition's data files. Null if it applies in all partitions.
  const FilePartition* partition = nullptr;
  std::vector<int32_t> equality_ids;
  // Of the data files' locations that it names, both included. Empty if unknown.
  std::string first_location;
  std::string last_location;
};

// The live ones.
struct ManifestEntries {
  std::vector<DataEntry> data;
  std::vector<DeleteEntry> deletes;
};

// Reads the manifests of one snapshot. Thread-safe.
class ManifestReader {
 public:
  // `figures` may be null.
  ManifestReader(const MetadataStore& store, const TableMetadata& table, MetadataFigures* figures)
      : store_(store),
        table_(table),
        figures_(figures),
        columns_(PrimitiveColumns(table.layout().fields, /*with_leaves=*/true)) {}

  ManifestEntries Read(const Manifest& manifest);

 private:
  class Entry;

  const MetadataStore& store_;
  const TableMetadata& table_;
  MetadataFigures* const figures_;
  const std::vector<ScanColumn> columns_;
  MetadataBudget budget_;
  std::mutex mutex_;
  // By spec and values. Guarded by mutex_.
  std::unordered_map<std::string, std::shared_ptr<const FilePartition>> partitions_;
};

}  // namespace statstore::analyze

#include "fuzz/table_files.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>

#include <fstream>
#include <map>

#include "analyze/formats/deletion_vector.h"
#include "analyze/formats/delta/delta_table.h"
#include "analyze/formats/iceberg/delete_index.h"
#include "analyze/formats/iceberg/iceberg_table.h"
#include "analyze/formats/iceberg/next_metadata.h"
#include "analyze/formats/iceberg/puffin.h"
#include "analyze/readers/reader.h"
#include "stats/table_formats.h"

namespace statstore::analyze {
namespace {

class TableFiles {
 public:
  explicit TableFiles(const std::string& folder)
      : folder_(Location::Parse(folder)),
        file_systems_([] { return ""; }),
        store_(file_systems_, {{folder_.Key()}}),
        iceberg_(store_, folder_.Child("sound.metadata.json")) {}

  void Metadata(std::string_view input) const {
    const Location file = Write("input", input);
    ReadSnapshot(*OpenIcebergLog(store_, file));
    WhileReading("", [&] { NextMetadata({store_, file}, "previous", {{"snapshot-id", 1}}); });
  }

  void ManifestList(std::string_view input) const {
    const std::string snapshot =
        fmt::format(R"({{"manifest-list": "{}"}})", Write("input", input).ToString());
    ListManifests(store_, JsonReader().Parse(snapshot));
  }

  void Manifest(std::string_view input) const {
    MetadataFigures figures(iceberg_.layout());
    ManifestReader reader(store_, iceberg_, &figures);
    AssignDeletes(iceberg_, reader.Read({Write("input", input).ToString()}), &figures);
    std::move(figures).Finish();
  }

  void DeltaLog(std::string_view input) const {
    Write(fmt::format("fuzzed/{}/{}", kDeltaLog, DeltaCommitName(0)), input);
    ReadSnapshot(*OpenDeltaLog(store_, folder_.Child("fuzzed"), std::nullopt));
  }

  void Avro(std::string_view input) const {
    if (input.empty()) return;
    Layout layout = iceberg_.layout();
    layout.format = Layout::Format::kAvro;
    layout.matching = Layout::Matching::kHive;
    MemoryGate memory(int64_t{1} << 30);
    Doubt doubt;
    const auto bytes = std::make_shared<arrow::Buffer>(input);
    ReadSplit({.layout = layout,
               .columns = PrimitiveColumns(layout.fields, /*with_leaves=*/true),
               .file = std::make_shared<arrow::io::BufferReader>(bytes),
               .end = bytes->size(),
               .memory = memory,
               .doubt = doubt,
               .consume = [](const Batch& /*batch*/) {}});
  }

 private:
  Location Write(const std::string& name, std::string_view input) const {
    const std::string path = folder_.path() + '/' + name;
    std::ofstream(path) << input;
    return Location::Parse(path);
  }

  static void ReadSnapshot(const SnapshotLog& log) {
    if (!log.header().snapshot) return;
    MetadataFigures figures(log.header().layout);
    KeysOfFiles(log.ReadFiles(*log.header().snapshot, &figures));
    std::move(figures).Finish();
    log.FindRewrites(0);
  }

  const Location folder_;
  FileSystems file_systems_;
  const MetadataStore store_;
  const TableMetadata iceberg_;
};

// The first byte is the number of rows. No mutation would get past the checksum, so the bitmap is
// tried without it.
void FuzzVector(std::string_view input) {
  if (input.empty()) return;
  const RowNumbers rows = ParseVector(input.substr(1), static_cast<uint8_t>(input[0]));
  (rows | RowNumbers::bitmapOf(2, 1, 70'000)).contains(rows.maximum());
  UnframeVector(input);
}

}  // namespace
}  // namespace statstore::analyze

std::function<void(std::string_view)> statstore::FindTableFileParser(const std::string& name,
                                                                     const std::string& tables) {
  using analyze::TableFiles;
  if (name == "vector") return analyze::FuzzVector;
  if (name == "puffin") {
    return [](std::string_view input) {
      analyze::WhileReading("", [&] { analyze::PuffinFile::Of(analyze::ReadPuffin(input)); });
    };
  }
  const std::map<std::string, void (TableFiles::*)(std::string_view) const> parsers{
      {"metadata", &TableFiles::Metadata},
      {"manifest-list", &TableFiles::ManifestList},
      {"manifest", &TableFiles::Manifest},
      {"delta-log", &TableFiles::DeltaLog},
      {"avro", &TableFiles::Avro}};
  if (!parsers.contains(name)) return nullptr;
  return std::bind_front(parsers.at(name), std::make_shared<TableFiles>(tables));
}

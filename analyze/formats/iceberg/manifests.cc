#include "analyze/formats/iceberg/manifests.h"

#include "analyze/formats/iceberg/iceberg_values.h"
#include "analyze/formats/snapshots/snapshot_log.h"
#include "analyze/readers/avro_file.h"

namespace statstore::analyze {
namespace {

// The specification's field ids.
enum FieldId : int32_t {
  kEntryStatus = 0,
  kEntrySnapshot = 1,
  kEntryFile = 2,
  kEntrySequence = 3,
  kFilePath = 100,
  kFileFormat = 101,
  kFileTuple = 102,
  kFileRows = 103,
  kFileSize = 104,
  kNullCounts = 110,
  kLowerBounds = 125,
  kUpperBounds = 128,
  kFileKey = 131,
  kFileContent = 134,
  kEqualityIds = 135,
  kReferencedFile = 143,
  kContentOffset = 144,
  kContentSize = 145,
  kManifestPath = 500,
  kManifestSize = 501,
  kManifestSpec = 502,
  kManifestSnapshot = 503,
  kManifestSequence = 515,
  kManifestKey = 519,
  kDeletedPath = 2'147'483'546,
};

constexpr int64_t kStatusDeleted = 2;

void ForEachRecord(AvroFile& file, const std::function<void(const AvroRecord&)>& visit) {
  AvroRecord record;
  while (const auto block = file.Next()) {
    ByteReader in(block->bytes);
    for (int64_t left = block->records; left > 0; --left) {
      record.Take(file.record(), in);
      visit(record);
    }
    if (!in.Finished()) throw Error(ErrorCode::kInvalidInput, "an Avro block has bytes left over");
  }
}

// A map with the columns' ids as keys is an array of pairs.
std::map<int64_t, AvroValue> ByColumn(const AvroValue& map) {
  std::map<int64_t, AvroValue> values;
  std::vector<AvroValue> pair;
  for (const AvroValue& item : map.Items()) {
    item.Fields(pair);
    if (pair.size() == 2) values[pair[0].Integer()] = pair[1];
  }
  return values;
}

std::string BytesOrNone(const AvroValue& value) {
  return std::string(value.is_null() ? "" : value.Bytes());
}

void RefuseEncrypted(const AvroValue& key) {
  if (!BytesOrNone(key).empty()) RefuseFeature("a file with the Iceberg feature", "encryption");
}

Layout::Format FormatNamed(std::string_view name) {
  if (EqualsIgnoreCase(name, "parquet")) return Layout::Format::kParquet;
  if (EqualsIgnoreCase(name, "orc")) return Layout::Format::kOrc;
  if (EqualsIgnoreCase(name, "avro")) return Layout::Format::kAvro;
  RefuseFeature("files of the format", name);
}

}  // namespace

std::vector<Manifest> ListManifests(const MetadataStore& store, const Json& snapshot) {
  std::vector<Manifest> manifests;
  if (snapshot["manifests"] && !snapshot["manifest-list"]) {
    for (const Json& location : snapshot["manifests"].Items())
      manifests.push_back({std::string(location.Text())});
    return manifests;
  }
  const std::string list(snapshot["manifest-list"].Text());
  WhileReading(list, [&] {
    AvroFile file(store.Open(Location::Parse(list)));
    MetadataBudget budget;
    ForEachRecord(file, [&](const AvroRecord& one) {
      RefuseEncrypted(one[kManifestKey]);
      budget.CountEntry(one[kManifestPath].Bytes().size());
      manifests.push_back({std::string(one[kManifestPath].Bytes()),
                           CheckedFileSize(one[kManifestSize].Integer()),
                           one[kManifestSpec].Integer(), one[kManifestSequence].IntegerOr(0),
                           one[kManifestSnapshot].IntegerOr(0)});
    });
  });
  return manifests;
}

// Reads one entry of a manifest after another.
class ManifestReader::Entry {
 public:
  Entry(ManifestReader& reader, int64_t spec_id, const Manifest& manifest)
      : reader_(reader),
        spec_id_(spec_id),
        spec_(reader.table_.Spec(spec_id)),
        manifest_(manifest) {}

  void AddTo(const AvroRecord& entry, ManifestEntries& entries) {
    file_.Load(entry[kEntryFile]);
    reader_.budget_.CountEntry(file_[kFilePath].Bytes().size());
    if (entry[kEntryStatus].Integer() == kStatusDeleted) return;
    RefuseEncrypted(file_[kFileKey]);
    const int64_t sequence = entry[kEntrySequence].IntegerOr(manifest_.sequence);
    const int64_t content = file_[kFileContent].IntegerOr(0);
    if (content < 0 || content > 2)
      RefuseFeature("a file with the content", std::to_string(content));
    if (content == 0) {
      entries.data.emplace_back(Data(sequence)).details->origin =
          entry[kEntrySnapshot].IntegerOr(manifest_.snapshot);
      return;
    }
    entries.deletes.push_back(content == 1 ? Positions(sequence) : Equalities(sequence));
  }

 private:
  std::shared_ptr<const FilePartition> Partition() {
    file_[kFileTuple].Fields(tuple_);
    const std::string key = fmt::format("{} {}", spec_id_, PartitionKeyOf(tuple_));
    const std::lock_guard lock(reader_.mutex_);
    auto& partition = reader_.partitions_[key];
    if (!partition) {
      reader_.budget_.CountBytes(3 * key.size());
      partition = std::make_shared<FilePartition>(
          ReadPartition(reader_.table_.layout(), reader_.columns_, spec_, tuple_));
    }
    return partition;
  }

  int64_t Rows() const {
    const int64_t rows = file_[kFileRows].Integer();
    if (rows < 0) RefuseFeature("a file with the row count", std::to_string(rows));
    return rows;
  }

  DataEntry Data(int64_t sequence) {
    const auto details = std::make_shared<FileDetails>(
        FileDetails{FormatNamed(file_[kFileFormat].Bytes()), Rows(), Partition()});
    if (reader_.figures_ != nullptr) AddFigures(*details);
    return {{std::string(file_[kFilePath].Bytes()), CheckedFileSize(file_[kFileSize].Integer()), 0,
             details},
            details,
            sequence};
  }

  void AddFigures(const FileDetails& details) const {
    std::map<int64_t, AvroValue> nulls = ByColumn(file_[kNullCounts]);
    std::map<int64_t, AvroValue> lows = ByColumn(file_[kLowerBounds]);
    std::map<int64_t, AvroValue> highs = ByColumn(file_[kUpperBounds]);
    reader_.figures_->AddFile(details, [&](const ScanColumn& column) {
      const FieldSource& source = reader_.table_.layout().SourceOf(column);
      const auto bound = [&](const AvroValue& value) {
        return value.is_null() ? std::nullopt
                               : CellOfBound(value.Bytes(), column.type, source.form);
      };
      return FileFigures{nulls[source.id].IntegerOr(-1), bound(lows[source.id]),
                         bound(highs[source.id])};
    });
  }

  DeleteEntry Delete(DeleteFile::Kind kind, int64_t sequence) {
    DeleteFile file{kind, std::string(file_[kFilePath].Bytes()),
                    CheckedFileSize(file_[kFileSize].Integer())};
    if (kind != DeleteFile::Kind::kVector) file.format = FormatNamed(file_[kFileFormat].Bytes());
    file.rows = Rows();
    return {std::make_shared<DeleteFile>(std::move(file)), sequence, Partition().get()};
  }

  DeleteEntry Positions(int64_t sequence) {
    const bool is_vector = EqualsIgnoreCase(file_[kFileFormat].Bytes(), "puffin");
    DeleteEntry entry =
        Delete(is_vector ? DeleteFile::Kind::kVector : DeleteFile::Kind::kPositions, sequence);
    if (is_vector) {
      entry.file->offset = file_[kContentOffset].Integer();
      entry.file->length = file_[kContentSize].Integer();
    }
    if (is_vector || !file_[kReferencedFile].is_null()) {
      entry.first_location = entry.last_location = file_[kReferencedFile].Bytes();
    } else {
      entry.first_location = BytesOrNone(ByColumn(file_[kLowerBounds])[kDeletedPath]);
      entry.last_location = BytesOrNone(ByColumn(file_[kUpperBounds])[kDeletedPath]);
    }
    reader_.budget_.CountBytes(entry.first_location.size() + entry.last_location.size());
    return entry;
  }

  DeleteEntry Equalities(int64_t sequence) {
    DeleteEntry entry = Delete(DeleteFile::Kind::kEquality, sequence);
    if (std::ranges::count(spec_, "void", &PartitionField::transform) == std::ssize(spec_))
      entry.partition = nullptr;
    for (const AvroValue& id : file_[kEqualityIds].Items())
      entry.equality_ids.push_back(static_cast<int32_t>(id.Integer()));
    if (entry.equality_ids.empty() || entry.equality_ids.size() > kLeadingColumns) {
      throw Error(ErrorCode::kInvalidInput, "an equality delete compares from 1 to {} columns",
                  kLeadingColumns);
    }
    std::ranges::sort(entry.equality_ids);
    return entry;
  }

  ManifestReader& reader_;
  const int64_t spec_id_;
  const PartitionSpec& spec_;
  const Manifest& manifest_;
  AvroRecord file_;
  std::vector<AvroValue> tuple_;
};

ManifestEntries ManifestReader::Read(const Manifest& manifest) {
  return WhileReading(manifest.location, [&] {
    AvroFile file(store_.Open(Location::Parse(manifest.location), manifest.size));
    const auto own_spec =
        ParseNumber<int64_t>(FindParameter(file.metadata(), "partition-spec-id").value_or(""));
    Entry entry(*this, manifest.spec_id.value_or(own_spec.value_or(0)), manifest);
    ManifestEntries entries;
    ForEachRecord(file, [&](const AvroRecord& one) { entry.AddTo(one, entries); });
    return entries;
  });
}

}  // namespace statstore::analyze

#include "analyze/formats/live_rows.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>

#include <boost/unordered/unordered_flat_set.hpp>

#include "analyze/formats/deletion_vector.h"
#include "analyze/formats/file_details.h"
#include "analyze/readers/arrow_status.h"
#include "analyze/readers/row_filter.h"
#include "common/bytes.h"

namespace statstore::analyze {
namespace {

using Kind = DeleteFile::Kind;

constexpr int64_t kMostVectorBytes = 256 << 20;
// Of the equality deletes that apply to one data file.
constexpr size_t kMostKeyBytes = size_t{1} << 30;
constexpr size_t kBytesPerKey = 64;

void ApplyConstants(const FilePartition& partition, std::vector<FieldSource>& sources) {
  for (FieldSource& source : sources) {
    ApplyConstants(partition, source.members);
    const auto constant = partition.constants.find(source.id);
    if (constant == partition.constants.end()) continue;
    source.is_constant = true;
    source.initial = constant->second;
  }
}

// A layout of just these columns, and how to ask for them.
struct KeyScan {
  KeyScan(const Layout& table, Layout::Format format, const std::vector<KeyColumn>& keys)
      : layout{.format = format, .matching = table.matching, .is_proleptic = table.is_proleptic} {
    for (const KeyColumn& key : keys) {
      ScanColumn& column = columns.emplace_back(layout.sources.size(), "",
                                                ColumnType::Parse(key.type).value(), key.type);
      const FieldSource* source = &layout.sources.emplace_back(key.source);
      for (; !source->members.empty(); source = source->members.data()) column.below.emplace_back();
      column.name = fmt::format("with the id {}", source->id);
    }
  }

  Layout layout;
  std::vector<ScanColumn> columns;
};

// The cell of each of a column's rows in turn.
class CellCursor {
 public:
  explicit CellCursor(const ColumnVector& column)
      : column_(column), cells_(column.dictionary ? *column.dictionary : column.cells) {}

  // Returns false for NULL.
  bool Next() {
    if (!column_.present.empty() && column_.present[row_++] == 0) return false;
    place_ = column_.dictionary ? column_.codes[values_] : values_;
    ++values_;
    return true;
  }
  bool has_bytes() const { return !cells_.bytes.empty(); }
  int64_t number() const { return cells_.numbers[place_]; }
  std::string_view bytes() const { return cells_.bytes[place_]; }

 private:
  const ColumnVector& column_;
  const CellSpan cells_;
  size_t row_ = 0;
  size_t values_ = 0;
  size_t place_ = 0;
};

// Two rows have the same key if they are equal in all columns, with NULL equal to NULL.
void ForEachKey(const Batch& batch, const std::function<void(size_t, const std::string&)>& visit) {
  std::vector<CellCursor> cursors(batch.columns.begin(), batch.columns.end());
  std::string key;
  for (size_t row = 0; row < batch.rows; ++row) {
    key.clear();
    for (CellCursor& cursor : cursors) {
      const bool has_value = cursor.Next();
      AppendVarint(key, !has_value ? 0 : cursor.has_bytes() ? cursor.bytes().size() + 1 : 1);
      if (has_value)
        cursor.has_bytes() ? void(key += cursor.bytes()) : AppendLittle(key, cursor.number());
    }
    visit(row, key);
  }
}

void CheckKeyBytes(size_t bytes) {
  if (bytes <= kMostKeyBytes) return;
  throw Error(ErrorCode::kUnsupported,
              "its equality deletes take more than {} MiB of memory; compact the table",
              kMostKeyBytes >> 20);
}

std::vector<int32_t> IdsOf(const std::vector<KeyColumn>& keys) {
  std::vector<int32_t> ids;
  for (const KeyColumn& key : keys) {
    for (const FieldSource* source = &key.source;; source = source->members.data()) {
      ids.push_back(source->id);
      if (source->members.empty()) break;
    }
  }
  return ids;
}

}  // namespace

// What one delete file holds.
struct LiveRows::Deletes {
  // By the data file's location. A vector has its rows under the empty one.
  std::map<std::string, RowNumbers, std::less<>> positions;
  std::vector<std::string> keys;
  size_t bytes = 0;
  Doubt doubt;
};

class LiveRows::Split {
 public:
  Split(LiveRows& owner, const Listing& listing, const DataFile& file, const SplitRead& read)
      : owner_(owner), listing_(listing), file_(file), details_(*file.details), read_(read) {}

  SplitTotals Read() {
    Layout layout = read_.layout;
    layout.format = details_.format;
    ApplyConstants(*details_.partition, layout.sources);
    FindDeleted();
    if (deleted_.isEmpty()) return ReadOwn(layout, read_.columns, read_.consume);

    int64_t dropped = 0;
    RowFilter filter;
    std::vector<uint8_t> is_live;
    const auto consume = [&](const Batch& batch) {
      is_live.assign(batch.rows, 1);
      auto number = deleted_.begin();
      number.equalorlarger(RowNumberOf(static_cast<int64_t>(batch.position)));
      size_t count = 0;
      for (; number.i.has_value && *number - batch.position < batch.rows; ++number, ++count) {
        is_live[*number - batch.position] = 0;
      }
      if (batch.first_column == 0) dropped += static_cast<int64_t>(count);
      if (read_.columns.empty() || count == batch.rows) return read_.consume({});
      read_.consume(count == 0 ? batch : filter.Keep(batch, is_live));
    };
    // Without a column, a reader would give no batches.
    const KeyScan nothing(layout, layout.format, {{"int", {.is_constant = true}}});
    SplitTotals totals = read_.columns.empty() ? ReadOwn(nothing.layout, nothing.columns, consume)
                                               : ReadOwn(layout, read_.columns, consume);
    totals.rows -= dropped;
    return totals;
  }

 private:
  using Consume = std::function<void(const Batch&)>;

  SplitTotals ReadOwn(const Layout& layout, std::span<const ScanColumn> columns, Consume consume) {
    return ReadSplit({layout, columns, read_.file, read_.name, read_.is_remote, read_.begin,
                      read_.end, read_.memory, read_.doubt, std::move(consume)});
  }

  void FindDeleted() {
    std::map<std::vector<int32_t>, std::vector<const DeleteFile*>> by_columns;
    for (const auto& one : details_.deletes) {
      if (one->kind == Kind::kEquality) {
        by_columns[IdsOf(one->keys)].push_back(one.get());
        continue;
      }
      const auto deletes = Load(*one);
      const auto own = deletes->positions.find(one->kind == Kind::kVector ? "" : file_.name);
      if (own != deletes->positions.end()) deleted_ |= own->second;
    }
    for (const auto& [ids, files] : by_columns) FindEqual(files);
  }

  // The files compare the same columns.
  void FindEqual(const std::vector<const DeleteFile*>& files) {
    std::vector<std::shared_ptr<const Deletes>> held;
    boost::unordered_flat_set<std::string_view> keys;
    size_t bytes = 0;
    for (const DeleteFile* one : files) {
      const Deletes& deletes = *held.emplace_back(Load(*one));
      CheckKeyBytes(bytes += deletes.bytes);
      keys.insert(deletes.keys.begin(), deletes.keys.end());
    }
    KeyScan scan(read_.layout, details_.format, files[0]->keys);
    ApplyConstants(*details_.partition, scan.layout.sources);
    ReadOwn(scan.layout, scan.columns, [&](const Batch& batch) {
      read_.consume({});
      ForEachKey(batch, [&](size_t row, const std::string& key) {
        if (keys.contains(key))
          deleted_.add(RowNumberOf(static_cast<int64_t>(batch.position + row)));
      });
    });
  }

  std::shared_ptr<const Deletes> Load(const DeleteFile& one) {
    const std::string name = fmt::format("{} {} {} {}", one.location, one.offset, one.bitmap,
                                         fmt::join(IdsOf(one.keys), ","));
    std::shared_ptr<const Deletes> deletes = owner_.cache_.Find(name);
    if (!deletes) {
      deletes = std::make_shared<Deletes>(WhileReading(
          one.location.empty() ? "its deletion vector" : one.location, [&] { return Parse(one); }));
      owner_.cache_.Put(name, deletes, name.size() + deletes->bytes);
    }
    read_.doubt.Add(deletes->doubt);
    return deletes;
  }

  Deletes Parse(const DeleteFile& one) {
    Deletes deletes;
    if (one.kind == Kind::kVector) {
      deletes.positions[""] = one.location.empty()
                                  ? ParseVector(one.bitmap, one.rows)
                                  : ParseVector(UnframeVector(ReadVector(one)), one.rows);
    } else if (one.kind == Kind::kPositions) {
      ReadPositions(one, deletes);
    } else {
      ReadDeleteFile(one, one.keys, deletes, [&](const Batch& batch) {
        ForEachKey(batch, [&](size_t /*row*/, const std::string& key) {
          CheckKeyBytes(deletes.bytes += deletes.keys.emplace_back(key).size() + kBytesPerKey);
        });
      });
    }
    for (const auto& [location, numbers] : deletes.positions) {
      deletes.bytes += location.size() + numbers.getSizeInBytes() + kBytesPerKey;
    }
    return deletes;
  }

  std::shared_ptr<arrow::io::RandomAccessFile> Open(const DeleteFile& one) const {
    return OpenNamedFile(owner_.file_systems_, listing_.allowed, Location::Parse(one.location),
                         one.size);
  }

  std::string ReadVector(const DeleteFile& one) const {
    if (one.offset < 0 || one.length < 0 || one.length > kMostVectorBytes) {
      throw Error(ErrorCode::kInvalidInput, "a deletion vector has from 0 to {} MiB",
                  kMostVectorBytes >> 20);
    }
    return OrThrow(Open(one)->ReadAt(one.offset, one.length))->ToString();
  }

  void ReadPositions(const DeleteFile& one, Deletes& deletes) {
    static const std::vector<KeyColumn> kColumns{{"string", {2'147'483'546, {"file_path"}}},
                                                 {"bigint", {2'147'483'545, {"pos"}}}};
    auto last = deletes.positions.end();
    ReadDeleteFile(one, kColumns, deletes, [&](const Batch& batch) {
      CellCursor location(batch.columns[0]);
      CellCursor position(batch.columns[1]);
      for (size_t row = 0; row < batch.rows; ++row) {
        if (!location.Next() || !position.Next()) {
          throw Error(ErrorCode::kInvalidInput, "a position delete lacks its file or its position");
        }
        if (last == deletes.positions.end() || last->first != location.bytes()) {
          last = deletes.positions.try_emplace(std::string(location.bytes())).first;
        }
        last->second.add(RowNumberOf(position.number()));
      }
    });
  }

  void ReadDeleteFile(const DeleteFile& one, const std::vector<KeyColumn>& keys, Deletes& deletes,
                      const Consume& consume) {
    const KeyScan scan(read_.layout, one.format, keys);
    ReadSplit({scan.layout, scan.columns, Open(one), one.location, read_.is_remote, 0, INT64_MAX,
               read_.memory, deletes.doubt, [&](const Batch& batch) {
                 read_.consume({});
                 consume(batch);
               }});
  }

  LiveRows& owner_;
  const Listing& listing_;
  const DataFile& file_;
  const FileDetails& details_;
  const SplitRead& read_;
  RowNumbers deleted_;
};

SplitTotals LiveRows::Read(const Listing& listing, const DataFile& file, const SplitRead& read) {
  if (!file.details) return ReadSplit(read);
  if (const auto& partition = file.details->partition; partition && !partition->doubt.empty()) {
    read.doubt.Add(Doubt::OfAnyEngine(partition->doubt));
  }
  return Split(*this, listing, file, read).Read();
}

bool IsSplittable(const Layout& layout, const Listing& listing, const DataFile& file) {
  if (!file.details) return IsSplittable(layout, listing.PathOf(file));
  // Deletes go by a row's number, which an Avro block does not tell.
  return file.details->format != Layout::Format::kAvro || file.details->deletes.empty();
}

}  // namespace statstore::analyze

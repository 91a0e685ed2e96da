#include "analyze/formats/delta/file_actions.h"

#include "analyze/formats/delta/log_files.h"
#include "common/bytes.h"

namespace statstore::analyze {
namespace {

// ZeroMQ's form: five digits for four bytes.
std::string DecodeZ85(std::string_view text) {
  constexpr std::string_view kDigits =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
  constexpr size_t kGroup = 5;
  if (text.size() % kGroup != 0 || text.find_first_not_of(kDigits) != std::string_view::npos) {
    throw Error(ErrorCode::kInvalidInput, "a deletion vector is not in Z85");
  }
  std::string bytes;
  for (; !text.empty(); text.remove_prefix(kGroup)) {
    uint32_t number = 0;
    for (const char digit : text.substr(0, kGroup))
      number = number * kDigits.size() + kDigits.find(digit);
    AppendBig(bytes, number);
  }
  return bytes;
}

}  // namespace

std::string VectorId(const Json& vector) {
  if (!vector) return "";
  return fmt::format("{}{}@{}", vector["storageType"].Text(), vector["pathOrInlineDv"].Text(),
                     vector["offset"].IntegerOr(-1));
}

DeleteFile ReadVectorAction(const Json& vector, const Location& root) {
  constexpr size_t kUuidDigits = 20;
  constexpr int64_t kFrameBytes = 8;
  const std::string_view kind = vector["storageType"].Text();
  const std::string_view place = vector["pathOrInlineDv"].Text();
  const int64_t size = std::clamp<int64_t>(vector["sizeInBytes"].Integer(), 0, INT32_MAX);
  // A file of vectors starts with a byte for its version.
  DeleteFile file{.rows = std::max<int64_t>(vector["cardinality"].Integer(), 0),
                  .offset = vector["offset"].IntegerOr(1),
                  .length = size + kFrameBytes};
  if (kind == "i") {
    file.bitmap = DecodeZ85(place).substr(0, size);
  } else if (kind == "p") {
    file.location = ResolveDeltaPath(root, place);
  } else if (kind == "u" && place.size() >= kUuidDigits) {
    const size_t prefix = place.size() - kUuidDigits;
    file.location =
        fmt::format("{}/{}/deletion_vector_{}.bin", root.ToString(), place.substr(0, prefix),
                    SpellUuid(DecodeZ85(place.substr(prefix))));
  } else {
    RefuseFeature("a deletion vector that is stored as", VectorId(vector));
  }
  return file;
}

FilePartition ReadPartitionValues(const Json& values, const DeltaSchema& schema) {
  std::map<std::string, Json> texts;
  for (const auto& [key, value] : values.Entries()) texts[Lower(key)] = value;
  FilePartition partition;
  for (const auto& [name, column] : schema.partition_columns) {
    const std::string_view text = texts[name].TextOr("");
    if (texts[name] && text.empty() && column.type.kind == ValueKind::kString) {
      partition.doubt = fmt::format(
          "the partition column {} has an empty value, which only some engines read as NULL",
          column.name);
    }
    const std::optional<Cell> value = text.empty() ? std::nullopt : CellOfText(text, column.type);
    if (!text.empty() && !value) {
      throw Error(ErrorCode::kInvalidInput, "the partition value '{}' of {} is no {}",
                  text.substr(0, 100), column.name, column.spelled_type);
    }
    partition.constants[schema.layout.SourceOf(column).id] = value;
    partition.columns[column.name] = {!value, value.has_value(), value, value};
  }
  return partition;
}

std::string DeltaFigures::TextOf(const Json& add) {
  const Json figures = add["stats"] ? add["stats"] : add["stats_parsed"];
  return figures ? figures.Spelling() : "";
}

simdjson::simdjson_result<simdjson::ondemand::document> DeltaFigures::Start(std::string_view text) {
  padded_.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
  return parser_.iterate(padded_.data(), text.size(), padded_.size());
}

std::optional<int64_t> DeltaFigures::Rows(std::string_view text) {
  auto document = Start(text);
  int64_t rows = 0;
  if (document["numRecords"].get(rows) != simdjson::SUCCESS || rows < 0) return std::nullopt;
  return rows;
}

void DeltaFigures::Load(std::string_view text) {
  figures_.clear();
  auto document = Start(text);
  simdjson::ondemand::object object;
  if (document.get_object().get(object) != simdjson::SUCCESS || !Flatten(object, "", 0))
    figures_.clear();
}

bool DeltaFigures::Flatten(simdjson::ondemand::object object, const std::string& prefix,
                           int depth) {
  constexpr int kDeepest = 10;
  for (auto field : object) {
    std::string_view key;
    simdjson::ondemand::value value;
    if (field.unescaped_key().get(key) != simdjson::SUCCESS ||
        field.value().get(value) != simdjson::SUCCESS)
      return false;
    const std::string path = prefix + Lower(key) + '\0';
    std::string_view token = Trim(value.raw_json_token());
    if (simdjson::ondemand::object members; token.starts_with('{') && depth < kDeepest) {
      if (value.get_object().get(members) != simdjson::SUCCESS ||
          !Flatten(members, path, depth + 1))
        return false;
    } else if (!token.starts_with('"') || value.get_string().get(token) == simdjson::SUCCESS) {
      figures_[path] = token;
    }
  }
  return true;
}

FileFigures DeltaFigures::Of(const ScanColumn& column, const Layout& layout) const {
  std::string path(1, '\0');
  for (size_t depth = 0; depth <= column.below.size(); ++depth) {
    (path += Lower(layout.SourceOf(column, depth).names[0])) += '\0';
  }
  const auto text = [&](const std::string& kind) {
    const auto found = figures_.find(kind + path);
    return found == figures_.end() ? "" : found->second;
  };
  FileFigures figures{.nulls = ParseNumber<int64_t>(text("nullcount"))};
  if (!IsOrdered(column.type.kind)) return figures;
  figures.low = CellOfText(text("minvalues"), column.type);
  figures.high = CellOfText(text("maxvalues"), column.type);
  return figures;
}

}  // namespace statstore::analyze

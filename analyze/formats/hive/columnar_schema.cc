#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <fmt/format.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <re2/re2.h>

#include <map>
#include <set>

#include "analyze/formats/hive/inferred_schema.h"
#include "analyze/readers/arrow_status.h"
#include "analyze/readers/orc_file.h"
#include "common/text.h"

namespace statstore::analyze {
namespace {

constexpr int kMaxHivePrecision = 38;

// Nothing for a type that Hive lacks.
std::optional<std::string> HiveTypeFor(const arrow::DataType& type) {
  using arrow::Type;
  static const std::map<Type::type, std::string> kSimple{
      {Type::BOOL, "boolean"},         {Type::INT8, "tinyint"},
      {Type::INT16, "smallint"},       {Type::INT32, "int"},
      {Type::INT64, "bigint"},         {Type::UINT8, "smallint"},
      {Type::UINT16, "int"},           {Type::UINT32, "bigint"},
      {Type::UINT64, "decimal(20,0)"}, {Type::FLOAT, "float"},
      {Type::DOUBLE, "double"},        {Type::STRING, "string"},
      {Type::BINARY, "binary"},        {Type::DATE32, "date"},
      {Type::TIMESTAMP, "timestamp"},  {Type::FIXED_SIZE_BINARY, "binary"}};
  if (const auto simple = kSimple.find(type.id()); simple != kSimple.end()) return simple->second;
  if (arrow::is_decimal(type.id())) {
    const auto& decimal = static_cast<const arrow::DecimalType&>(type);
    if (decimal.precision() > kMaxHivePrecision) return std::nullopt;
    return fmt::format("decimal({},{})", decimal.precision(), decimal.scale());
  }
  if (type.id() != Type::LIST && type.id() != Type::MAP && type.id() != Type::STRUCT) {
    return std::nullopt;
  }
  std::vector<std::string> parts;
  for (const auto& field : (type.id() == Type::MAP ? *type.field(0)->type() : type).fields()) {
    static const RE2 kPlainName(R"(\w+)");
    const auto part = HiveTypeFor(*field->type());
    if (!part) return std::nullopt;
    const std::string name =
        RE2::FullMatch(field->name(), kPlainName) ? field->name() : "`" + field->name() + "`";
    parts.push_back(type.id() == Type::STRUCT ? name + ":" + *part : *part);
  }
  return fmt::format("{}<{}>", type.id() == Type::LIST ? "array" : type.name(),
                     fmt::join(parts, ","));
}

// The type that holds the values of both, if they are of one family.
std::shared_ptr<arrow::DataType> WiderType(const std::shared_ptr<arrow::DataType>& a,
                                           const std::shared_ptr<arrow::DataType>& b) {
  auto options = arrow::Field::MergeOptions::Defaults();
  options.promote_numeric_width = true;
  options.promote_integer_sign = true;
  options.promote_decimal = true;
  const auto merged = arrow::field("", a)->MergeWith(arrow::field("", b), options);
  return merged.ok() && HiveTypeFor(*(*merged)->type()) ? (*merged)->type() : nullptr;
}

std::shared_ptr<arrow::Schema> ReadFileSchema(
    const std::shared_ptr<arrow::io::RandomAccessFile>& file, Layout::Format format) {
  if (format == Layout::Format::kOrc) return OrcFile(file).schema();
  parquet::ArrowReaderProperties properties;
  properties.set_arrow_extensions_enabled(false);
  // This leaves nanoseconds to mean the annotation that Spark refuses.
  properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  std::shared_ptr<arrow::Schema> schema;
  const auto metadata = parquet::ReadMetaData(file);
  OrThrow(parquet::arrow::FromParquetSchema(metadata->schema(), properties, &schema));
  return schema;
}

struct UnitedColumn {
  std::string name;
  std::shared_ptr<arrow::DataType> type;
  std::string first_file;
  bool widened = false;
};

void Unite(UnitedColumn& column, const std::shared_ptr<arrow::DataType>& type) {
  const auto known = HiveTypeFor(*column.type);
  const auto added = HiveTypeFor(*type);
  if (known == added && column.type->id() != arrow::Type::NA) return;
  const auto wider = WiderType(column.type, type);
  if (!wider && known == added) return;
  if (!wider) {
    throw Error(ErrorCode::kInvalidInput, "column {} is {} here but {} in {}", column.name,
                added.value_or(type->ToString()), known.value_or(column.type->ToString()),
                column.first_file);
  }
  column.widened |= known && added && !arrow::is_nested(type->id());
  column.type = wider;
}

Layout::Format FormatOfFile(arrow::io::RandomAccessFile& file, int64_t size) {
  const std::string head = OrThrow(file.ReadAt(0, std::min<int64_t>(size, 4)))->ToString();
  if (head == "PAR1" || head == "PARE") return Layout::Format::kParquet;
  // A header may start with these letters too, but no text ends as a postscript does.
  if (head.size() == 4 && head.starts_with("ORC")) {
    const bool is_text_after = std::isprint(static_cast<uint8_t>(head[3])) != 0;
    if (!is_text_after || OrThrow(file.ReadAt(size - 4, 3))->ToString() == "ORC") {
      return Layout::Format::kOrc;
    }
  }
  return Layout::Format::kCsv;
}

}  // namespace

std::string_view FormatName(Layout::Format format) {
  if (format == Layout::Format::kParquet) return "Parquet";
  return format == Layout::Format::kOrc ? "ORC" : "CSV";
}

Layout::Format DetectFormat(FileSystems& file_systems, const Listing& listing) {
  std::optional<Layout::Format> format;
  for (const DataFile& file : listing.files) {
    const auto found = FormatOfFile(*OpenDataFile(file_systems, listing, file), file.size);
    if (format.value_or(found) != found) {
      const auto name = [](Layout::Format one) {
        return one == Layout::Format::kCsv ? "neither Parquet nor ORC" : FormatName(one);
      };
      throw Error(ErrorCode::kInvalidInput,
                  "a table's files must have one format, but {} is {} and {} is {}",
                  listing.PathOf(listing.files[0]), name(*format), listing.PathOf(file),
                  name(found));
    }
    format = found;
  }
  return *format;
}

InferredSchema InferColumnarSchema(FileSystems& file_systems, const Listing& listing,
                                   Layout::Format format) {
  std::vector<UnitedColumn> columns;
  std::map<std::string, size_t> places;
  for (const DataFile& file : listing.files) {
    try {
      const auto schema = ReadFileSchema(OpenDataFile(file_systems, listing, file), format);
      std::set<std::string> names;
      for (const auto& field : schema->fields()) {
        if (!names.insert(Lower(field->name())).second) {
          throw Error(ErrorCode::kInvalidInput, "two columns are named {}", Lower(field->name()));
        }
        const auto [place, is_new] = places.try_emplace(Lower(field->name()), columns.size());
        if (is_new) columns.push_back({field->name(), field->type(), listing.PathOf(file)});
        Unite(columns[place->second], field->type());
      }
    } catch (const std::exception& error) {
      throw Error(ErrorCode::kInvalidInput, "{}: {}", listing.PathOf(file), error.what());
    }
  }

  InferredSchema inferred{.layout = {.format = format}};
  for (const UnitedColumn& column : columns) {
    const auto type = HiveTypeFor(*column.type);
    if (!type) {
      inferred.notes.push_back(fmt::format("Column {} is left out: Hive has no type for {}.",
                                           column.name, column.type->ToString()));
      continue;
    }
    wire::FieldSchema& field = inferred.layout.fields.emplace_back();
    field.name = column.name;
    field.type = *type;
    if (column.widened) {
      inferred.notes.push_back(
          fmt::format("Column {} is narrower than {} in some files, which Spark 3 may refuse.",
                      column.name, *type));
    }
    const auto* timestamp = dynamic_cast<const arrow::TimestampType*>(column.type.get());
    if (format == Layout::Format::kParquet && timestamp != nullptr &&
        timestamp->unit() == arrow::TimeUnit::NANO) {
      inferred.notes.push_back(
          fmt::format("Column {} is in nanoseconds, which Spark cannot read.", column.name));
    }
  }
  return inferred;
}

}  // namespace statstore::analyze

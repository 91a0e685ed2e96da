#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "analyze/formats/hive/csv_column.h"
#include "analyze/formats/hive/csv_delimiter.h"
#include "analyze/formats/hive/csv_records.h"
#include "analyze/formats/hive/inferred_schema.h"
#include "common/text.h"
#include "stats/cell.h"

namespace statstore::analyze {
namespace {

// A type is empty where the user gave none.
std::vector<wire::FieldSchema> ParseColumnsFlag(const std::string& text) {
  static const RE2 kColumn(
      R"((?i)\s*([^,:]*?[^\s,:])(?:[\s:]+(boolean|tinyint|smallint|int|bigint|float|double|date|)"
      R"(timestamp|string|decimal\(\d+, ?\d+\)))?\s*(?:,|$))");
  std::vector<wire::FieldSchema> columns;
  for (re2::StringPiece rest = text; !rest.empty();) {
    wire::FieldSchema& column = columns.emplace_back();
    const std::string unread(rest);
    if (!RE2::Consume(&rest, kColumn, &column.name, &column.type) ||
        column.name.find_first_of(" ()") != std::string::npos ||
        (!column.type.empty() && !ColumnType::Parse(column.type))) {
      throw Error(
          ErrorCode::kInvalidInput,
          "cannot read --columns at '{}'. A name has no space, and may be followed by boolean, "
          "tinyint, smallint, int, bigint, float, double, decimal(P,S), date, timestamp or string",
          unread);
    }
    column.type = Lower(column.type);
    std::erase(column.type, ' ');
  }
  return columns;
}

// Gathers the names and the values' forms from every file.
class CsvSurvey {
 public:
  explicit CsvSurvey(const CsvHints& hints)
      : has_header_(hints.has_header), given_(ParseColumnsFlag(hints.columns)) {}

  // Returns where the quotes do not fit the layout's escape character, if anywhere.
  std::optional<std::string> Read(FileSystems& file_systems, const Listing& listing,
                                  const Layout& layout) {
    for (const DataFile& file : listing.files) {
      CsvRecords records(file_systems, listing, file, layout);
      size_t width = 0;
      while (const auto record = records.Next()) {
        if (records.misquoted()) return records.Where();
        if (!has_header_ && names_.empty()) NumberColumns(record->size(), records);
        if (has_header_ && width == 0) {
          width = record->size();
          AddHeader(*record, records);
        } else {
          AddRow(*record, has_header_ ? width : names_.size(), records);
        }
      }
      spans_lines_ |= records.spans_lines();
      is_plain_ &= records.is_plain();
    }
    return std::nullopt;
  }

  InferredSchema Conclude(Layout layout) {
    // Spreadsheets leave empty columns at the right.
    while (names_.size() > std::max<size_t>(given_.size(), 1) && names_.back().empty() &&
           columns_[names_.size() - 1].empty()) {
      names_.pop_back();
    }
    if (has_header_) CheckHeaderIsNotData();
    if (!given_.empty() && given_.size() != names_.size()) {
      throw Error(ErrorCode::kInvalidInput, "{}: {} fields, but --columns names {}", header_place_,
                  names_.size(), given_.size());
    }
    layout.text.multi_line = spans_lines_;
    InferredSchema inferred{.hive_can_read = is_plain_ && !layout.text.trim_leading};
    inferred.hive_can_read &=
        layout.text.delimiter.size() == 1 && std::isdigit(layout.text.delimiter[0] & 0xFF) == 0;
    std::set<std::string> seen;
    for (size_t i = 0; i < names_.size(); ++i) {
      wire::FieldSchema& field = layout.fields.emplace_back();
      // A data frame's index comes first and has no name. Spark would give it this one.
      const bool is_numbered = names_[i].empty() && (i == 0 || !has_header_ || columns_[i].empty());
      field.name = is_numbered ? fmt::format("_c{}", i) : names_[i];
      if (!given_.empty()) {
        field.name = given_[i].name;
        columns_[i].Declare(field.name, given_[i].type);
      }
      field.type = columns_[i].type();
      if (field.name.empty()) {
        throw Error(ErrorCode::kInvalidInput,
                    "{}: column {} has no name; name it, remove any lines above the header, or use "
                    "--no_header",
                    header_place_, i + 1);
      }
      if (!seen.insert(Lower(field.name)).second) {
        throw Error(ErrorCode::kInvalidInput, "{}: two columns are named {}", header_place_,
                    field.name);
      }
      inferred.hive_can_read &= !columns_[i].needs_spark();
      if (auto note = columns_[i].Note(field.name, layout.text.delimiter != ","))
        inferred.notes.push_back(std::move(*note));
    }
    const auto is_text = [](const CsvColumn& column) { return column.type() == "string"; };
    if (has_header_ && std::ranges::all_of(columns_, is_text)) {
      inferred.notes.push_back(fmt::format(
          "The first line, which starts with '{}', was taken for the header. Nothing shows that it "
          "is one, as every column is a string. If it is a row, use --no_header.",
          names_[0]));
    }
    if (!first_short_row_.empty()) {
      inferred.notes.push_back(fmt::format(
          "Some rows have fewer fields than the header, and the rest are NULL. The first is {}.",
          first_short_row_));
    }
    if (!first_empty_row_.empty()) {
      inferred.notes.push_back(fmt::format(
          "Lines of only delimiters are rows of NULLs. The first is {}.", first_empty_row_));
    }
    inferred.layout = std::move(layout);
    return inferred;
  }

 private:
  void NumberColumns(size_t fields, const CsvRecords& records) {
    const std::vector<FieldSplitter::Field> unnamed(std::max(fields, given_.size()));
    AddHeader(unnamed, records);
  }

  // Fields are matched by place, so a file may only add columns at the end.
  void AddHeader(CsvRecord header, const CsvRecords& records) {
    if (header.size() > kMaxCsvColumns) {
      throw Error(ErrorCode::kInvalidInput, "{}: a table may have {} columns", records.Where(),
                  kMaxCsvColumns);
    }
    if (names_.empty()) header_place_ = records.Where();
    for (size_t i = 0; i < header.size(); ++i) {
      std::string name(TrimControls(header[i].value_or("")));
      std::ranges::replace(name, '\n', ' ');
      if (i == names_.size()) names_.push_back(name);
      if (!EqualsIgnoreCase(name, names_[i])) {
        throw Error(ErrorCode::kInvalidInput,
                    "{}: column {} is '{}', but it is '{}' in {}; if the files have no header, use "
                    "--no_header",
                    records.Where(), i + 1, name, names_[i], header_place_);
      }
    }
    columns_.resize(names_.size());
  }

  void AddRow(CsvRecord row, size_t width, const CsvRecords& records) {
    size_t values = 0;
    size_t names = 0;
    for (size_t i = 0; i < row.size(); ++i) {
      if (!row[i]) continue;
      if (i >= width) {
        throw Error(ErrorCode::kInvalidInput,
                    "{}: {} fields, but the {} has {}; quote the values that hold the delimiter{}",
                    records.Where(), row.size(), has_header_ ? "header" : "first line", width,
                    has_header_ ? ", or remove any lines above the header" : "");
      }
      ++values;
      if (*row[i] == names_[i]) ++names;
      columns_[i].Observe(*row[i]);
    }
    if (has_header_ && width > 1 && names == width) {
      throw Error(ErrorCode::kInvalidInput, "{}: the header is repeated; remove this line",
                  records.Where());
    }
    if (row.size() < width && first_short_row_.empty()) first_short_row_ = records.Where();
    if (values == 0 && width > 1 && first_empty_row_.empty()) first_empty_row_ = records.Where();
  }

  // A header fits the type of none of its columns, unless it names them after years.
  void CheckHeaderIsNotData() const {
    std::optional<std::string> value;
    for (size_t i = 0; i < names_.size(); ++i) {
      if (columns_[i].type() == "string" || names_[i].empty()) continue;
      if (!columns_[i].Holds(names_[i])) return;
      const int year = ParseNumber<int>(names_[i]).value_or(0);
      if (!value && (year < 1900 || year > 2100)) value = names_[i];
    }
    if (!value) return;
    throw Error(
        ErrorCode::kInvalidInput,
        "{}: '{}' is a value and not a column's name; add a header line, or use --no_header",
        header_place_, *value);
  }

  const bool has_header_;
  const std::vector<wire::FieldSchema> given_;
  std::vector<std::string> names_;
  std::vector<CsvColumn> columns_;
  std::string header_place_;
  std::string first_short_row_;
  std::string first_empty_row_;
  bool spans_lines_ = false;
  bool is_plain_ = true;
};

}  // namespace

InferredSchema InferCsvSchema(FileSystems& file_systems, const Listing& listing,
                              const CsvHints& hints) {
  Layout layout{.format = Layout::Format::kCsv,
                .text = {.dialect = TextOptions::Dialect::kSpark,
                         .header_lines = hints.has_header ? 1 : 0,
                         .quote = '"',
                         .escape = '"',
                         .null_text = "",
                         .multi_line = true}};
  ChooseDelimiter(file_systems, listing, hints.delimiter, layout);
  std::optional<std::string> first_misquote;
  // Most programs double a quote inside a field, and Spark puts a backslash before it.
  for (const char escape : {'"', '\\'}) {
    layout.text.escape = escape;
    CsvSurvey survey(hints);
    const auto misquote = survey.Read(file_systems, listing, layout);
    if (!misquote) return survey.Conclude(layout);
    if (!first_misquote) first_misquote = misquote;
  }
  throw Error(ErrorCode::kInvalidInput,
              "{}: a quoted field is not closed, or has text after its closing quote",
              *first_misquote);
}

}  // namespace statstore::analyze

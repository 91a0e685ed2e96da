#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <set>

#include "analyze/formats/hive/csv_column.h"
#include "analyze/formats/hive/inferred_schema.h"
#include "analyze/readers/field_splitter.h"
#include "analyze/readers/line_reader.h"
#include "analyze/readers/text_values.h"
#include "common/error.h"
#include "common/text.h"

namespace statstore::analyze {
namespace {

constexpr size_t kMaxCsvColumns = 20'480;  // Spark's own limit.
constexpr size_t kProbedRecords = 50;

using CsvRecord = std::span<const FieldSplitter::Field>;

// One file's records, as Spark would split them if quoted fields could span lines.
class CsvRecords {
 public:
  CsvRecords(FileSystems& file_systems, const Listing& listing, const DataFile& file,
             const Layout& layout)
      : path_(listing.PathOf(file)),
        lines_(OpenDataFile(file_systems, listing, file), path_, 0, file.size),
        splitter_(layout, kMaxCsvColumns + 1, [this] {
          spans_lines_ = true;
          return NextLine();
        }) {}

  std::optional<CsvRecord> Next() {
    while (const auto line = NextLine()) {
      if (TrimControls(*line).empty()) {
        is_plain_ = false;
        continue;
      }
      record_line_ = lines_read_;
      is_plain_ &= line->find('"') == std::string_view::npos;
      return splitter_.Split(*line);
    }
    return std::nullopt;
  }

  // The last record's file and line, for people.
  std::string Where() const { return fmt::format("{}, line {}", path_, record_line_); }
  bool misquoted() const { return splitter_.misquoted(); }
  bool spans_lines() const { return spans_lines_; }
  // Without quotes and blank lines.
  bool is_plain() const { return is_plain_; }

 private:
  std::optional<std::string_view> NextLine() {
    std::optional<std::string_view> line;
    try {
      line = lines_.Next();
    } catch (const Error& error) {
      throw Error(error.code(), "{}: {}", path_, error.what());
    }
    ++lines_read_;
    if (line && (!simdjson::validate_utf8(*line) || line->find('\0') != std::string_view::npos)) {
      throw Error(ErrorCode::kInvalidInput,
                  "{}, line {}: this is not Parquet, ORC or UTF-8 text; save it as CSV in UTF-8",
                  path_, lines_read_);
    }
    return line;
  }

  const std::string path_;
  LineReader lines_;
  FieldSplitter splitter_;
  int64_t lines_read_ = 0;
  int64_t record_line_ = 0;
  bool spans_lines_ = false;
  bool is_plain_ = true;
};

// The first records of the first file that has any, split at one delimiter.
struct DelimiterProbe {
  std::string delimiter;
  std::string header_place;
  std::string first_name;
  size_t header_fields = 0;
  bool padded_header = false;
  size_t rows = 0;
  size_t rows_like_header = 0;
  size_t rows_with_delimiter = 0;
};

DelimiterProbe ProbeDelimiter(FileSystems& file_systems, const Listing& listing,
                              const Layout& layout) {
  DelimiterProbe probe{.delimiter = layout.text.delimiter};
  for (const DataFile& file : listing.files) {
    CsvRecords records(file_systems, listing, file, layout);
    const auto header = records.Next();
    if (!header) continue;
    probe.header_place = records.Where();
    probe.first_name = header->front().value_or("");
    probe.header_fields = header->size();
    probe.padded_header =
        header->size() > 1 && std::ranges::all_of(header->subspan(1), [](const auto& name) {
          return name && name->starts_with(' ');
        });
    for (; probe.rows < kProbedRecords; ++probe.rows) {
      const auto record = records.Next();
      if (!record) break;
      if (record->size() == probe.header_fields && !records.misquoted()) ++probe.rows_like_header;
      if (record->size() > 1) ++probe.rows_with_delimiter;
    }
    return probe;
  }
  throw Error(ErrorCode::kInvalidInput, "{} has no header line", listing.location.ToString());
}

void ChooseDelimiter(FileSystems& file_systems, const Listing& listing, Layout& layout) {
  std::vector<DelimiterProbe> probes;
  for (const char* delimiter : {",", ";", "\t", "|"}) {
    layout.text.delimiter = delimiter;
    probes.push_back(ProbeDelimiter(file_systems, listing, layout));
  }
  const auto merit = [](const DelimiterProbe& probe) {
    return probe.header_fields > 1 ? std::pair(probe.rows_like_header, probe.header_fields)
                                   : std::pair<size_t, size_t>();
  };
  std::ranges::stable_sort(probes, std::greater(), merit);
  const DelimiterProbe& best = probes[0];
  const auto refuse = [&](std::string_view why) {
    throw Error(ErrorCode::kInvalidInput, "{}: {}", best.header_place, why);
  };
  if (best.first_name.starts_with('{') || best.first_name.starts_with("[{") ||
      best.first_name == "[") {
    refuse("this is JSON, and register reads Parquet, ORC and CSV");
  }
  if (Lower(best.first_name).starts_with("sep=")) {
    refuse("the header must come first; remove the sep= line");
  }
  if (best.header_fields > 1 && merit(best) == merit(probes[1])) {
    refuse(fmt::format("the delimiter could be '{}' or '{}'; quote the fields that hold the other",
                       best.delimiter, probes[1].delimiter));
  }
  if (best.header_fields == 1 && std::ranges::any_of(probes, [](const DelimiterProbe& probe) {
        return probe.rows_with_delimiter > probe.rows / 2;
      })) {
    refuse("this line has one field and later ones have more; remove any lines above the header");
  }
  layout.text.delimiter = best.delimiter;
  layout.text.trim_leading = layout.text.trim_trailing = best.padded_header;
}

// Gathers the names and the values' forms from every file.
class CsvSurvey {
 public:
  // Returns where the quotes do not fit the layout's escape character, if anywhere.
  std::optional<std::string> Read(FileSystems& file_systems, const Listing& listing,
                                  const Layout& layout) {
    for (const DataFile& file : listing.files) {
      CsvRecords records(file_systems, listing, file, layout);
      size_t width = 0;
      while (const auto record = records.Next()) {
        if (records.misquoted()) return records.Where();
        if (width == 0) {
          width = record->size();
          AddHeader(*record, records);
        } else {
          AddRow(*record, width, records);
        }
      }
      spans_lines_ |= records.spans_lines();
      is_plain_ &= records.is_plain();
    }
    return std::nullopt;
  }

  InferredSchema Conclude(Layout layout) {
    // Spreadsheets leave empty columns at the right.
    while (names_.size() > 1 && names_.back().empty() && columns_[names_.size() - 1].empty()) {
      names_.pop_back();
    }
    CheckHeaderIsNotData();
    layout.text.multi_line = spans_lines_;
    InferredSchema inferred{.hive_can_read = is_plain_ && !layout.text.trim_leading};
    std::set<std::string> seen;
    for (size_t i = 0; i < names_.size(); ++i) {
      wire::FieldSchema& field = layout.fields.emplace_back();
      // A data frame's index comes first and has no name. Spark would give it this one.
      field.name =
          names_[i].empty() && (i == 0 || columns_[i].empty()) ? fmt::format("_c{}", i) : names_[i];
      field.type = columns_[i].type();
      if (field.name.empty()) {
        throw Error(ErrorCode::kInvalidInput,
                    "{}: column {} has no name; name it, or remove any lines above the header",
                    header_place_, i + 1);
      }
      if (!seen.insert(Lower(field.name)).second) {
        throw Error(ErrorCode::kInvalidInput, "{}: two columns are named {}", header_place_,
                    field.name);
      }
      inferred.hive_can_read &= !columns_[i].needs_spark();
      if (auto note = columns_[i].Note(field.name)) inferred.notes.push_back(std::move(*note));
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
        throw Error(ErrorCode::kInvalidInput, "{}: column {} is '{}', but it is '{}' in {}",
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
                    "{}: {} fields, but the header has {}; quote the values that hold the "
                    "delimiter, or remove any lines above the header",
                    records.Where(), row.size(), width);
      }
      ++values;
      if (*row[i] == names_[i]) ++names;
      columns_[i].Observe(*row[i]);
    }
    if (width > 1 && names == width) {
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
    throw Error(ErrorCode::kInvalidInput,
                "{}: '{}' is a value and not a column's name; add a header line", header_place_,
                *value);
  }

  std::vector<std::string> names_;
  std::vector<CsvColumn> columns_;
  std::string header_place_;
  std::string first_short_row_;
  std::string first_empty_row_;
  bool spans_lines_ = false;
  bool is_plain_ = true;
};

}  // namespace

InferredSchema InferCsvSchema(FileSystems& file_systems, const Listing& listing) {
  Layout layout{.format = Layout::Format::kCsv,
                .text = {.dialect = TextOptions::Dialect::kSpark,
                         .header_lines = 1,
                         .quote = '"',
                         .escape = '"',
                         .null_text = "",
                         .multi_line = true}};
  ChooseDelimiter(file_systems, listing, layout);
  std::optional<std::string> first_misquote;
  // Most programs double a quote inside a field, and Spark puts a backslash before it.
  for (const char escape : {'"', '\\'}) {
    layout.text.escape = escape;
    CsvSurvey survey;
    const auto misquote = survey.Read(file_systems, listing, layout);
    if (!misquote) return survey.Conclude(layout);
    if (!first_misquote) first_misquote = misquote;
  }
  throw Error(ErrorCode::kInvalidInput,
              "{}: a quoted field is not closed, or has text after its closing quote",
              *first_misquote);
}

}  // namespace statstore::analyze

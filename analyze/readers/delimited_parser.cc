#include <algorithm>
#include <cmath>

#include "analyze/readers/row_parser.h"
#include "analyze/readers/text_values.h"
#include "common/base64.h"

namespace statstore::analyze {
namespace {

size_t FieldsNeeded(std::span<const ScanColumn> columns) {
  return columns.empty() ? 0 : std::ranges::max_element(columns, {}, &ScanColumn::field)->field + 1;
}

void AppendSparkTime(std::string_view text, ColumnBuilder& builder) {
  const ValueKind kind = builder.type().kind;
  const auto cell = kind == ValueKind::kDate ? DateFromText(text, TimeSyntax::kSpark)
                                             : TimestampFromText(text, TimeSyntax::kSpark);
  if (!cell) return builder.AppendMalformed(text);
  const bool for_hive_too = builder.layout().text.is_hive_text_too;
  constexpr size_t kTimeStart = std::size("2024-01-31");
  if (!IsUsualForm(text, kind, for_hive_too ? TimeSyntax::kHive : TimeSyntax::kSpark) ||
      (for_hive_too && kind == ValueKind::kTimestamp &&
       !TimestampFromText(text, TimeSyntax::kHive)) ||
      (builder.spelled_type() == "timestamp_ntz" &&
       text.find_first_not_of("0123456789:.", kTimeStart) != std::string_view::npos)) {
    builder.RaiseDoubt(kUnusualValue);
  }
  return kind == ValueKind::kDate ? builder.AppendDate(*cell) : builder.AppendTimestamp(*cell);
}

class DelimitedParser : public RowParser {
 public:
  DelimitedParser(const SplitRead& read, FieldSplitter::NextLine next_line)
      : columns_(read.columns),
        is_spark_(read.layout.is_spark_source()),
        doubt_(read.doubt),
        splitter_(read.layout, FieldsNeeded(columns_), std::move(next_line)) {}

  void Parse(std::string_view line, std::span<ColumnBuilder> builders) override {
    const auto fields = splitter_.Split(line);
    if (splitter_.misquoted() && !doubt_.hive_may_differ) {
      doubt_.Add(Doubt::OfAnyEngine("a quoted field is not closed, or has text after its quote"));
    }
    for (size_t i = 0; i < builders.size(); ++i) {
      const size_t place = columns_[i].field;
      ColumnBuilder& builder = builders[i];
      if (place >= fields.size()) {
        builder.AppendMissing();
      } else if (!fields[place]) {
        builder.AppendNull();
      } else if (is_spark_) {
        AppendSparkText(*fields[place], builder);
      } else if (builder.type().kind == ValueKind::kBinary &&
                 DecodeBase64(*fields[place], decoded_)) {
        builder.AppendText(decoded_);
      } else {
        builder.AppendText(*fields[place]);
      }
    }
  }

 private:
  const std::span<const ScanColumn> columns_;
  const bool is_spark_;
  Doubt& doubt_;
  FieldSplitter splitter_;
  std::string decoded_;
};

}  // namespace

std::unique_ptr<RowParser> MakeDelimitedParser(const SplitRead& read,
                                               FieldSplitter::NextLine next_line) {
  return std::make_unique<DelimitedParser>(read, std::move(next_line));
}

void AppendSparkText(std::string_view text, ColumnBuilder& builder) {
  const ValueKind kind = builder.type().kind;
  switch (kind) {
    case ValueKind::kInteger: {
      const auto value = IntegerFromText(text);
      return value ? builder.AppendInteger(*value) : builder.AppendMalformed(text);
    }
    case ValueKind::kFloating:
      if (text != "Inf" && text != "-Inf") return builder.AppendText(text);
      if (builder.layout().text.is_hive_text_too) builder.RaiseDoubt(kUnusualValue);
      return builder.AppendDouble(text == "Inf" ? HUGE_VAL : -HUGE_VAL);
    case ValueKind::kDecimal: {
      if (TrimControls(text).size() != text.size()) return builder.AppendMalformed(text);
      if (text.find(',') == std::string_view::npos) return builder.AppendText(text);
      builder.RaiseDoubt(kUnusualValue);
      std::string ungrouped(text);
      std::erase(ungrouped, ',');
      return builder.AppendText(ungrouped);
    }
    case ValueKind::kDate:
    case ValueKind::kTimestamp:
      return AppendSparkTime(text, builder);
    default:
      return builder.AppendText(text);
  }
}

}  // namespace statstore::analyze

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

class DelimitedParser : public RowParser {
 public:
  DelimitedParser(const Layout& layout, std::span<const ScanColumn> columns,
                  FieldSplitter::NextLine next_line)
      : columns_(columns),
        is_spark_(layout.text.dialect == TextOptions::Dialect::kSpark),
        splitter_(layout, FieldsNeeded(columns), std::move(next_line)) {}

  void Parse(std::string_view line, std::span<ColumnBuilder> builders) override {
    const auto fields = splitter_.Split(line);
    for (size_t i = 0; i < builders.size(); ++i) {
      const size_t place = columns_[i].field;
      ColumnBuilder& builder = builders[i];
      if (place >= fields.size() || !fields[place]) {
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
  FieldSplitter splitter_;
  std::string decoded_;
};

}  // namespace

std::unique_ptr<RowParser> MakeDelimitedParser(const Layout& layout,
                                               std::span<const ScanColumn> columns,
                                               FieldSplitter::NextLine next_line) {
  return std::make_unique<DelimitedParser>(layout, columns, std::move(next_line));
}

void AppendSparkText(std::string_view text, ColumnBuilder& builder) {
  switch (builder.type().kind) {
    case ValueKind::kInteger: {
      const auto value = IntegerFromText(text);
      return value ? builder.AppendInteger(*value) : builder.AppendNull();
    }
    case ValueKind::kFloating:
      if (text != "Inf" && text != "-Inf") return builder.AppendText(text);
      return builder.AppendDouble(text == "Inf" ? HUGE_VAL : -HUGE_VAL);
    case ValueKind::kDecimal: {
      if (TrimControls(text).size() != text.size()) return builder.AppendNull();
      if (text.find(',') == std::string_view::npos) return builder.AppendText(text);
      std::string ungrouped(text);
      std::erase(ungrouped, ',');
      return builder.AppendText(ungrouped);
    }
    case ValueKind::kDate: {
      const auto days = DateFromText(text, TimeSyntax::kSpark);
      return days ? builder.AppendDate(*days) : builder.AppendNull();
    }
    case ValueKind::kTimestamp: {
      const auto micros = TimestampFromText(text, TimeSyntax::kSpark);
      return micros ? builder.AppendTimestamp(*micros) : builder.AppendNull();
    }
    default:
      return builder.AppendText(text);
  }
}

}  // namespace statstore::analyze

#include "analyze/readers/parquet_column.h"

#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>

#include "analyze/readers/parquet_values.h"

namespace statstore::analyze {
namespace {

// Tells whether the page that is being read holds dictionary codes. A chunk starts so, and turns to
// plain values if its dictionary fills up. Not every writer records in the footer whether it did.
class WatchedPages final : public parquet::PageReader {
 public:
  WatchedPages(std::unique_ptr<parquet::PageReader> pages, bool& coded)
      : pages_(std::move(pages)), coded_(coded) {}

  std::shared_ptr<parquet::Page> NextPage() override {
    std::shared_ptr<parquet::Page> page = pages_->NextPage();
    if (page && (page->type() == parquet::PageType::DATA_PAGE ||
                 page->type() == parquet::PageType::DATA_PAGE_V2)) {
      const auto encoding = static_cast<const parquet::DataPage&>(*page).encoding();
      coded_ = encoding == parquet::Encoding::PLAIN_DICTIONARY ||
               encoding == parquet::Encoding::RLE_DICTIONARY;
    }
    return page;
  }

  void set_max_page_header_size(uint32_t size) override { pages_->set_max_page_header_size(size); }

 private:
  const std::unique_ptr<parquet::PageReader> pages_;
  bool& coded_;
};

class MissingParquetColumn final : public ParquetColumn {
 public:
  explicit MissingParquetColumn(ColumnBuilder builder) : builder_(std::move(builder)) {}

  ColumnVector Read(size_t rows) override {
    builder_.Clear();
    for (size_t row = 0; row < rows; ++row) builder_.AppendMissing();
    return builder_.View();
  }

 private:
  ColumnBuilder builder_;
};

template <typename Physical>
class TypedParquetColumn final : public ParquetColumn {
 public:
  TypedParquetColumn(const parquet::ColumnDescriptor& column,
                     std::unique_ptr<parquet::PageReader> pages, const ColumnBuilder& builder,
                     ParquetCalendar calendar)
      : reader_(std::static_pointer_cast<parquet::TypedColumnReader<Physical>>(
            parquet::ColumnReader::Make(
                &column, std::make_unique<WatchedPages>(std::move(pages), page_is_coded_)))),
        meaning_(column, calendar),
        present_level_(column.max_definition_level()),
        as_is_(IsStoredAsIs<Value>(column, meaning_, builder.type())),
        builder_(builder) {}

  ColumnVector Read(size_t rows) override {
    levels_.resize(rows);
    size_t row = ReadCodes();
    if (row == rows && ConvertDictionary()) {
      return {.present = Presence(codes_.size()), .dictionary = dictionary_, .codes = codes_};
    }
    builder_.Clear();
    cells_.Clear();
    if (!stored_) stored_ = std::make_unique_for_overwrite<std::array<Value, kBatchRows>>();
    for (size_t i = 0; i < codes_.size(); ++i) (*stored_)[i] = entries_[codes_[i]];
    Take(0, row, codes_.size());
    while (row < rows) {
      int64_t values = 0;
      const size_t end =
          row + RequireRows(reader_->ReadBatch(static_cast<int64_t>(rows - row), &levels_[row],
                                               nullptr, stored_->data(), &values));
      Take(std::exchange(row, end), end, values);
    }
    if (!as_is_) return builder_.View();
    return {.present = Presence(cells_.View().size()), .cells = cells_.View()};
  }

 private:
  using Value = Physical::c_type;
  struct Dictionary {
    ColumnBuilder builder;
    AsIsCells as_is;
    CellSpan cells;
  };

  static size_t RequireRows(int64_t read) {
    if (read <= 0) throw Error(ErrorCode::kFailed, "a column ends before its row group does");
    return read;
  }

  std::span<const uint8_t> Presence(size_t values) {
    if (values == levels_.size()) return {};
    present_.resize(levels_.size());
    std::ranges::transform(levels_, present_.begin(),
                           [present = present_level_](int16_t level) { return level == present; });
    if (std::cmp_not_equal(std::ranges::count(present_, 1), values)) {
      throw Error(ErrorCode::kFailed, "a page's values do not match its rows");
    }
    return present_;
  }

  // Returns the number of rows before the first plain page.
  size_t ReadCodes() {
    const size_t rows = levels_.size();
    size_t row = 0;
    size_t values = 0;
    while (row < rows && reader_->HasNext() && page_is_coded_) {
      codes_.resize(rows);
      int64_t read = 0;
      row += RequireRows(reader_->ReadBatchWithDictionary(static_cast<int64_t>(rows - row),
                                                          &levels_[row], nullptr, &codes_[values],
                                                          &read, &entries_, &entry_count_));
      values += read;
    }
    codes_.resize(values);
    const auto limit = static_cast<uint32_t>(entry_count_);
    uint32_t invalid = 0;
    for (const int32_t code : codes_) invalid |= static_cast<uint32_t>(code) >= limit ? 1 : 0;
    if (invalid != 0) throw Error(ErrorCode::kFailed, "a value lies outside its dictionary");
    return row;
  }

  // Returns false if some entries do not fit the table's type, so that their rows are NULL.
  bool ConvertDictionary() {
    if (!dictionary_) {
      const auto converted = std::make_shared<Dictionary>(builder_);
      converted->builder.Clear();
      const std::span entries(entries_, entry_count_);
      if (as_is_) {
        converted->as_is.Append(entries, true);
      } else {
        for (const Value& entry : entries) AppendStored(entry, meaning_, converted->builder);
      }
      converted->cells = as_is_ ? converted->as_is.View() : converted->builder.View().cells;
      dictionary_ = {converted, &converted->cells};
    }
    return std::cmp_equal(dictionary_->size(), entry_count_);
  }

  // Takes the values of these rows from stored_.
  void Take(size_t row, size_t end, size_t values) {
    if (as_is_) {
      // Reading on replaces the page that text points into.
      cells_.Append(std::span<const Value>(stored_->data(), values), end < levels_.size());
      return;
    }
    for (size_t value = 0; row < end; ++row) {
      if (present_level_ > 0 && levels_[row] != present_level_) {
        builder_.AppendNull();
      } else if (value < values) {
        AppendStored((*stored_)[value++], meaning_, builder_);
      } else {
        throw Error(ErrorCode::kFailed, "a page's values do not match its rows");
      }
    }
  }

  bool page_is_coded_ = false;
  const std::shared_ptr<parquet::TypedColumnReader<Physical>> reader_;
  const ParquetMeaning meaning_;
  // The level of a row that has a value.
  const int16_t present_level_;
  const bool as_is_;
  const Value* entries_ = nullptr;
  int32_t entry_count_ = 0;
  ColumnBuilder builder_;
  std::shared_ptr<const CellSpan> dictionary_;
  std::unique_ptr<std::array<Value, kBatchRows>> stored_;
  std::vector<int16_t> levels_;
  std::vector<uint8_t> present_;
  std::vector<int32_t> codes_;
  AsIsCells cells_;
};

}  // namespace

std::unique_ptr<ParquetColumn> ParquetColumn::Open(parquet::RowGroupReader& row_group,
                                                   std::optional<int> leaf,
                                                   const ColumnBuilder& builder,
                                                   ParquetCalendar calendar) {
  if (!leaf) return std::make_unique<MissingParquetColumn>(builder);
  const parquet::ColumnDescriptor& column = *row_group.metadata()->schema()->Column(*leaf);
  const auto open = [&]<typename Physical>(Physical /*tag*/) -> std::unique_ptr<ParquetColumn> {
    return std::make_unique<TypedParquetColumn<Physical>>(
        column, row_group.GetColumnPageReader(*leaf), builder, calendar);
  };
  switch (column.physical_type()) {
    case parquet::Type::BOOLEAN:
      return open(parquet::BooleanType());
    case parquet::Type::INT32:
      return open(parquet::Int32Type());
    case parquet::Type::INT64:
      return open(parquet::Int64Type());
    case parquet::Type::INT96:
      return open(parquet::Int96Type());
    case parquet::Type::FLOAT:
      return open(parquet::FloatType());
    case parquet::Type::DOUBLE:
      return open(parquet::DoubleType());
    case parquet::Type::BYTE_ARRAY:
      return open(parquet::ByteArrayType());
    default:
      return open(parquet::FLBAType());
  }
}

}  // namespace statstore::analyze

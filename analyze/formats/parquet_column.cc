#include "analyze/formats/parquet_column.h"

#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <deque>

#include "analyze/formats/column_builder.h"
#include "common/calendar.h"
#include "common/error.h"

namespace statstore::analyze {
namespace {

constexpr int64_t kJulianDayOfEpoch = 2'440'588;

// What the file's schema says that a column's stored values mean.
struct ParquetMeaning {
  explicit ParquetMeaning(const parquet::ColumnDescriptor& column)
      : fixed_length(column.type_length()) {
    const parquet::LogicalType& type = *column.logical_type();
    is_date = type.is_date();
    if (type.is_decimal()) scale = column.type_scale();
    if (type.is_int()) is_unsigned = !static_cast<const parquet::IntLogicalType&>(type).is_signed();
    if (type.is_timestamp()) {
      time_unit = static_cast<const parquet::TimestampLogicalType&>(type).time_unit();
    }
    if (type.is_float16()) throw Error(ErrorCode::kUnsupported, "half-precision numbers");
  }

  bool is_plain() const { return !is_date && !is_unsigned && !scale && !time_unit; }

  int fixed_length;
  bool is_date = false;
  bool is_unsigned = false;
  std::optional<int> scale;
  std::optional<parquet::LogicalType::TimeUnit::unit> time_unit;
};

void AppendStoredBytes(std::string_view bytes, const ParquetMeaning& meaning, ColumnBuilder& out) {
  if (!meaning.scale) {
    out.AppendText(bytes);
    return;
  }
  const auto value = Decimal::FromWire(bytes, *meaning.scale);
  if (const auto digits = value ? value->DigitsAt(*meaning.scale) : std::nullopt) {
    out.AppendDecimal(*digits, *meaning.scale);
  } else {
    out.AppendNull();
  }
}

void AppendMicros(__int128 micros, ColumnBuilder& out) {
  if (micros == static_cast<int64_t>(micros)) {
    out.AppendTimestamp(static_cast<int64_t>(micros));
  } else {
    out.AppendNull();
  }
}

std::string_view ViewOfStored(const uint8_t* bytes, size_t size) {
  return {static_cast<const char*>(static_cast<const void*>(bytes)), size};
}

template <typename Value>
void AppendStored(const Value& value, const ParquetMeaning& meaning, ColumnBuilder& out) {
  using Unit = parquet::LogicalType::TimeUnit;
  if constexpr (std::is_same_v<Value, bool>) {
    out.AppendBoolean(value);
  } else if constexpr (std::is_floating_point_v<Value>) {
    out.AppendDouble(value);
  } else if constexpr (std::is_same_v<Value, parquet::ByteArray>) {
    AppendStoredBytes(ViewOfStored(value.ptr, value.len), meaning, out);
  } else if constexpr (std::is_same_v<Value, parquet::FixedLenByteArray>) {
    AppendStoredBytes(ViewOfStored(value.ptr, meaning.fixed_length), meaning, out);
  } else if constexpr (std::is_same_v<Value, parquet::Int96>) {
    const auto nanos = static_cast<int64_t>(uint64_t{value.value[1]} << 32 | value.value[0]);
    const __int128 days = static_cast<int32_t>(value.value[2]) - kJulianDayOfEpoch;
    AppendMicros(days * kSecondsPerDay * kMicrosPerSecond + FloorDivide(nanos, 1'000), out);
  } else if (meaning.is_date) {
    out.AppendDate(value);
  } else if (meaning.scale) {
    out.AppendDecimal(value, *meaning.scale);
  } else if (meaning.time_unit == Unit::NANOS) {
    out.AppendTimestamp(FloorDivide(value, 1'000));
  } else if (meaning.time_unit) {
    AppendMicros(__int128{value} * (meaning.time_unit == Unit::MILLIS ? 1'000 : 1), out);
  } else if (!meaning.is_unsigned || value >= 0) {
    out.AppendInteger(value);
  } else if constexpr (sizeof(Value) < sizeof(int64_t)) {
    out.AppendInteger(static_cast<uint32_t>(value));
  } else {
    out.AppendDecimal(static_cast<uint64_t>(value), 0);
  }
}

// Whether the stored values are the table's without any check, which spares the ColumnBuilder.
template <typename Value>
bool IsStoredAsIs(const parquet::ColumnDescriptor& column, const ParquetMeaning& meaning,
                  const ColumnType& type) {
  constexpr int kBits = 8 * sizeof(Value);
  if constexpr (std::is_same_v<Value, int32_t> || std::is_same_v<Value, int64_t>) {
    if (type.kind == ValueKind::kDate) return meaning.is_date;
    if (type.kind == ValueKind::kTimestamp) {
      return meaning.time_unit == parquet::LogicalType::TimeUnit::MICROS;
    }
    if (type.kind == ValueKind::kDecimal) {
      return !type.has_bytes() && meaning.scale == type.scale &&
             column.type_precision() <= type.precision;
    }
    return type.kind == ValueKind::kInteger && meaning.is_plain() && type.bits >= kBits;
  } else if constexpr (std::is_floating_point_v<Value>) {
    return type.kind == ValueKind::kFloating && type.bits >= kBits;
  } else if constexpr (std::is_same_v<Value, parquet::ByteArray>) {
    return meaning.is_plain() && !type.max_length &&
           (type.kind == ValueKind::kString || type.kind == ValueKind::kBinary);
  } else {
    return false;
  }
}

class MissingParquetColumn final : public ParquetColumn {
 public:
  ColumnVector Read(size_t rows) override {
    present_.resize(rows);
    return {.present = present_};
  }

 private:
  std::vector<uint8_t> present_;
};

template <typename Physical>
class TypedParquetColumn final : public ParquetColumn {
 public:
  TypedParquetColumn(std::shared_ptr<parquet::ColumnReader> reader, const ColumnType& type,
                     bool coded)
      : reader_(std::static_pointer_cast<parquet::TypedColumnReader<Physical>>(std::move(reader))),
        type_(type),
        meaning_(*reader_->descr()),
        as_is_(IsStoredAsIs<Value>(*reader_->descr(), meaning_, type)),
        coded_(coded),
        builder_(type) {}

  ColumnVector Read(size_t rows) override {
    levels_.resize(rows);
    builder_.Clear();
    return coded_ ? ReadCodes(rows) : ReadValues(rows);
  }

 private:
  using Value = Physical::c_type;
  struct Dictionary {
    ColumnBuilder builder;
    CellSpan cells;
  };

  static size_t RequireRows(int64_t read) {
    if (read <= 0) throw Error(ErrorCode::kFailed, "a column ends before its row group does");
    return read;
  }

  bool IsPresent(size_t row) const {
    return reader_->descr()->max_definition_level() == 0 || levels_[row] != 0;
  }

  std::span<const uint8_t> Presence(size_t values) {
    if (values == levels_.size()) return {};
    present_.resize(levels_.size());
    std::ranges::transform(levels_, present_.begin(), [](int16_t level) { return level & 1; });
    if (std::cmp_not_equal(std::ranges::count(present_, 1), values)) {
      throw Error(ErrorCode::kFailed, "a page's values do not match its rows");
    }
    return present_;
  }

  ColumnVector ReadCodes(size_t rows) {
    codes_.resize(rows);
    size_t values = 0;
    const Value* entries = nullptr;
    int32_t size = 0;
    for (size_t row = 0; row < rows;) {
      int64_t read = 0;
      row += RequireRows(reader_->ReadBatchWithDictionary(static_cast<int64_t>(rows - row),
                                                          &levels_[row], nullptr, &codes_[values],
                                                          &read, &entries, &size));
      values += read;
    }
    const std::span<const int32_t> codes(codes_.data(), values);
    uint32_t invalid = 0;
    for (const int32_t code : codes) {
      invalid |= static_cast<uint32_t>(static_cast<uint32_t>(code) >= static_cast<uint32_t>(size));
    }
    if (invalid != 0) throw Error(ErrorCode::kFailed, "a value lies outside its dictionary");
    const std::span<const uint8_t> present = Presence(values);
    if (!dictionary_) {
      const auto converted = std::make_shared<Dictionary>(ColumnBuilder(type_), CellSpan());
      for (int32_t i = 0; i < size; ++i) AppendStored(entries[i], meaning_, converted->builder);
      converted->cells = converted->builder.View().cells;
      dictionary_ = {converted, &converted->cells};
    }
    if (std::cmp_equal(dictionary_->size(), size)) {
      return {.present = present, .dictionary = dictionary_, .codes = codes};
    }
    // Some entries do not fit the table's type, so the rows that have them are NULL.
    for (size_t row = 0, value = 0; row < rows; ++row) {
      if (IsPresent(row)) {
        AppendStored(entries[codes[value++]], meaning_, builder_);
      } else {
        builder_.AppendNull();
      }
    }
    return builder_.View();
  }

  ColumnVector ReadValues(size_t rows) {
    if (!stored_) stored_ = std::make_unique<std::array<Value, kBatchRows>>();
    numbers_.clear();
    texts_.clear();
    copies_.clear();
    for (size_t row = 0; row < rows;) {
      int64_t values = 0;
      const size_t end =
          row + RequireRows(reader_->ReadBatch(static_cast<int64_t>(rows - row), &levels_[row],
                                               nullptr, stored_->data(), &values));
      if (as_is_) {
        TakeAsIs(std::span(stored_->data(), values), end == rows);
        row = end;
      }
      for (size_t value = 0; row < end; ++row) {
        if (IsPresent(row)) {
          AppendStored((*stored_)[value++], meaning_, builder_);
        } else {
          builder_.AppendNull();
        }
      }
    }
    if (!as_is_) return builder_.View();
    return {.present = Presence(numbers_.size() + texts_.size()), .cells = {numbers_, texts_}};
  }

  void TakeAsIs(std::span<const Value> values, bool ends_batch) {
    if constexpr (std::is_integral_v<Value>) {
      numbers_.insert(numbers_.end(), values.begin(), values.end());
    } else if constexpr (std::is_floating_point_v<Value>) {
      for (const double value : values) numbers_.push_back(EncodeDouble(value));
    } else if constexpr (std::is_same_v<Value, parquet::ByteArray>) {
      const size_t first = texts_.size();
      size_t bytes = 0;
      for (const Value& value : values) {
        texts_.push_back(ViewOfStored(value.ptr, value.len));
        bytes += value.len;
      }
      if (ends_batch) return;
      // Reading on replaces the page that they point into.
      char* copy = copies_.emplace_back(bytes, '\0').data();
      for (std::string_view& text : std::span(texts_).subspan(first)) {
        text = {copy, text.copy(copy, text.size())};
        copy += text.size();
      }
    }
  }

  const std::shared_ptr<parquet::TypedColumnReader<Physical>> reader_;
  const ColumnType type_;
  const ParquetMeaning meaning_;
  const bool as_is_;
  const bool coded_;
  ColumnBuilder builder_;
  std::shared_ptr<const CellSpan> dictionary_;
  std::unique_ptr<std::array<Value, kBatchRows>> stored_;
  std::vector<int16_t> levels_;
  std::vector<uint8_t> present_;
  std::vector<int32_t> codes_;
  std::vector<int64_t> numbers_;
  std::vector<std::string_view> texts_;
  std::deque<std::string> copies_;
};

// For writers that list a chunk's encodings without counting its pages of each.
bool ListsOnlyDictionaryPages(const parquet::ColumnChunkMetaData& chunk) {
  using parquet::Encoding;
  const auto is_dictionary = [](Encoding::type encoding) {
    return encoding == Encoding::PLAIN_DICTIONARY || encoding == Encoding::RLE_DICTIONARY;
  };
  return chunk.encoding_stats().empty() && std::ranges::any_of(chunk.encodings(), is_dictionary) &&
         std::ranges::all_of(chunk.encodings(), [&](Encoding::type encoding) {
           return is_dictionary(encoding) || encoding == Encoding::RLE ||
                  encoding == Encoding::BIT_PACKED;
         });
}

}  // namespace

std::unique_ptr<ParquetColumn> ParquetColumn::Open(parquet::RowGroupReader& row_group,
                                                   std::optional<int> leaf,
                                                   const ColumnType& type) {
  if (!leaf) return std::make_unique<MissingParquetColumn>();
  auto reader = row_group.ColumnWithExposeEncoding(*leaf, parquet::ExposedEncoding::DICTIONARY);
  const bool coded = reader->GetExposedEncoding() == parquet::ExposedEncoding::DICTIONARY ||
                     ListsOnlyDictionaryPages(*row_group.metadata()->ColumnChunk(*leaf));
  const auto open = [&]<typename Physical>(Physical /*tag*/) -> std::unique_ptr<ParquetColumn> {
    return std::make_unique<TypedParquetColumn<Physical>>(std::move(reader), type, coded);
  };
  switch (reader->type()) {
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

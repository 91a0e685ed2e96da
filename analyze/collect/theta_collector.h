#pragma once

#include <string>

#include "analyze/readers/batch.h"
#include "analyze/readers/field_source.h"
#include "stats/iceberg_hash.h"
#include "stats/theta_sketch.h"

namespace statstore::analyze {

// Sketches a column's values as Iceberg's Java library does. Not safe for concurrent use.
class ThetaCollector {
 public:
  ThetaCollector(const ColumnType& type, ValueForm form) : type_(type), form_(form) {}

  void Add(const ColumnVector& column) {
    if (!column.dictionary) {
      for (size_t i = 0; i < column.cells.size(); ++i) Add(column.cells, i);
      return;
    }
    if (column.dictionary != dictionary_) {
      dictionary_ = column.dictionary;
      was_seen_.assign(dictionary_->size(), 0);
    }
    for (const int32_t code : column.codes) {
      if (std::exchange(was_seen_[code], 1) == 0) Add(*dictionary_, code);
    }
  }

  ThetaSketch& sketch() { return sketch_; }

 private:
  void Add(const CellSpan& cells, size_t place) {
    if (!type_.has_bytes()) return AddBytes(IcebergBytes(cells.numbers[place], type_));
    const std::string_view bytes = cells.bytes[place];
    if (type_.is_wide_decimal()) return AddBytes(IcebergBytes(std::string(bytes), type_));
    return form_ == ValueForm::kPlain ? AddBytes(bytes) : AddBytes(BytesOfSpelled(bytes, form_));
  }

  void AddBytes(std::string_view bytes) {
    if (!bytes.empty()) sketch_.Add(ThetaHash(bytes));
  }

  ColumnType type_;
  ValueForm form_;
  ThetaSketch sketch_;
  std::shared_ptr<const CellSpan> dictionary_;
  std::vector<uint8_t> was_seen_;
};

}  // namespace statstore::analyze

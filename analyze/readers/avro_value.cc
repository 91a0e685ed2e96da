#include "analyze/readers/avro_value.h"

#include "common/error.h"

namespace statstore::analyze {
namespace {

using AvroKind = AvroType::Kind;

// A record may hold itself.
constexpr int kDeepestAvroValue = 200;

[[noreturn]] void RefuseAvro() {
  throw Error(ErrorCode::kInvalidInput, "an Avro block is damaged");
}

const AvroType* TakeBranch(const AvroType* type, ByteReader& in) {
  if (type->kind != AvroKind::kUnion) return type;
  const auto branch = static_cast<uint64_t>(ReadAvroLong(in));
  if (branch >= type->parts.size()) RefuseAvro();
  return type->parts[branch];
}

// `take` reads one item of an array or a map, which has at least a byte.
template <typename Take>
void TakeItems(ByteReader& in, const Take& take) {
  for (int64_t count = 0; (count = ReadAvroLong(in)) != 0;) {
    if (count < 0) in.Varint();  // The size of the items.
    for (uint64_t left = count < 0 ? -static_cast<uint64_t>(count) : count; left > 0; --left) {
      if (!in.ok()) RefuseAvro();
      if (!take()) break;
    }
  }
}

void SkipAvro(const AvroType& declared, ByteReader& in, int depth) {
  const AvroType& type = *TakeBranch(&declared, in);
  switch (type.kind) {
    case AvroKind::kInt:
    case AvroKind::kLong:
    case AvroKind::kEnum:
      in.Varint();
      return;
    case AvroKind::kBytes:
    case AvroKind::kString:
      in.Take(ReadAvroLong(in));
      return;
    case AvroKind::kArray:
    case AvroKind::kMap:
      if (depth == kDeepestAvroValue) RefuseAvro();
      return TakeItems(in, [&] {
        if (type.kind == AvroKind::kMap) in.Take(ReadAvroLong(in));
        SkipAvro(*type.parts[0], in, depth + 1);
        return type.kind == AvroKind::kMap || !type.parts[0]->is_empty;
      });
    case AvroKind::kRecord:
      if (depth == kDeepestAvroValue || !in.ok()) RefuseAvro();
      for (const AvroType::Field& field : type.fields) {
        if (!field.type->is_empty) SkipAvro(*field.type, in, depth + 1);
      }
      return;
    default:
      in.Take(type.kind == AvroKind::kDouble    ? sizeof(double)
              : type.kind == AvroKind::kFloat   ? sizeof(float)
              : type.kind == AvroKind::kBoolean ? 1
                                                : type.size);
  }
}

}  // namespace

AvroValue AvroValue::Take(const AvroType& type, ByteReader& in) {
  AvroValue value;
  value.type_ = TakeBranch(&type, in);
  ByteReader start = in;
  SkipAvro(*value.type_, in, 0);
  if (!in.ok()) RefuseAvro();
  value.bytes_ = start.Take(start.remaining() - in.remaining());
  return value;
}

void AvroValue::TakeFields(const AvroType& record, ByteReader& in, std::vector<AvroValue>& fields) {
  fields.clear();
  for (const AvroType::Field& field : record.fields) fields.push_back(Take(*field.type, in));
}

void AvroValue::Expect(bool is_right_kind) const {
  if (is_right_kind) return;
  throw Error(ErrorCode::kInvalidInput, "a field is {}", is_null() ? "missing" : "of a wrong type");
}

int64_t AvroValue::Integer() const {
  Expect(!is_null() && type_->kind <= AvroKind::kLong);
  ByteReader in(bytes_);
  return type_->kind == AvroKind::kBoolean ? std::min<int>(in.Byte(), 1) : ReadAvroLong(in);
}

double AvroValue::Real() const {
  Expect(!is_null() && (type_->kind == AvroKind::kFloat || type_->kind == AvroKind::kDouble));
  ByteReader in(bytes_);
  return type_->kind == AvroKind::kFloat ? in.Little<float>() : in.Little<double>();
}

std::string_view AvroValue::Bytes() const {
  Expect(!is_null() && type_->kind >= AvroKind::kBytes && type_->kind <= AvroKind::kEnum);
  if (type_->kind == AvroKind::kFixed) return bytes_;
  ByteReader in(bytes_);
  const auto number = static_cast<uint64_t>(ReadAvroLong(in));
  if (type_->kind != AvroKind::kEnum) return in.Take(number);
  if (number >= type_->symbols.size()) RefuseAvro();
  return type_->symbols[number];
}

void AvroValue::Fields(std::vector<AvroValue>& fields) const {
  Expect(!is_null() && type_->kind == AvroKind::kRecord);
  ByteReader in(bytes_);
  TakeFields(*type_, in, fields);
}

std::vector<AvroValue> AvroValue::Items() const {
  std::vector<AvroValue> items;
  Expect(is_null() || type_->kind == AvroKind::kArray);
  if (is_null() || type_->parts[0]->is_empty) return items;
  ByteReader in(bytes_);
  TakeItems(in, [&] {
    items.push_back(Take(*type_->parts[0], in));
    return true;
  });
  return items;
}

}  // namespace statstore::analyze

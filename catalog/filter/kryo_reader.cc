#include "catalog/filter/kryo_reader.h"

#include <algorithm>
#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <map>

#include "catalog/filter/filter.h"
#include "common/bytes.h"
#include "common/calendar.h"
#include "common/error.h"

namespace statstore::catalog {
namespace {

using KryoPointer = std::shared_ptr<const KryoObject>;

// Each level of a condition is a call and its list of arguments.
constexpr size_t kMaxHeight = size_t{2} * kMaxFilterDepth;
constexpr size_t kBytesPerObject = 32;
constexpr size_t kMaxExpandedBytes = size_t{64} << 20;

// Each class's fields in alphabetical order, which is the order in the image:
// T is a class tag and an object, S a string without a tag, E an enum, B a boolean, I an integer.
const std::map<std::string, std::string_view, std::less<>>& KryoLayouts() {
  static const auto kLayouts = [] {
    std::map<std::string, std::string_view, std::less<>> layouts{
        {"ql.plan.ExprNodeGenericFuncDesc", "TTBT"},
        {"ql.plan.ExprNodeColumnDesc", "SBBST"},
        {"ql.plan.ExprNodeConstantDesc", "TT"},
        {"serde2.typeinfo.PrimitiveTypeInfo", "S"},
        {"serde2.typeinfo.VarcharTypeInfo", "IS"},
        {"serde2.typeinfo.CharTypeInfo", "IS"},
        {"serde2.typeinfo.DecimalTypeInfo", "IIS"},
        {"serde2.objectinspector.primitive.WritableDoubleObjectInspector", "T"},
        {"common.type.HiveVarchar", "S"},
        {"common.type.HiveChar", "S"},
        {"common.type.HiveDecimal", "IIIIIII"},
        {"ql.udf.generic.GenericUDFIn", "TB"},
        {"ql.udf.generic.GenericUDFBetween", "TTTT"},
    };
    for (const char* name : {"Equal", "NotEqual", "LessThan", "GreaterThan", "EqualOrLessThan",
                             "EqualOrGreaterThan"}) {
      layouts[fmt::format("ql.udf.generic.GenericUDFOP{}", name)] = "TESST";
    }
    for (const char* name : {"And", "Or", "Null", "NotNull"}) {
      layouts[fmt::format("ql.udf.generic.GenericUDFOP{}", name)] = "T";
    }
    return layouts;
  }();
  return kLayouts;
}

class KryoReader {
 public:
  explicit KryoReader(std::string_view image)
      : bytes_(image), kryo5_(image.starts_with(std::string_view("\1\0", 2))) {}

  KryoPointer ReadRoot() {
    KryoPointer root =
        kryo5_ ? Tagged() : Object("org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc");
    if (!root || !bytes_.Finished()) Decline("it is damaged or of an unknown layout");
    return root;
  }

 private:
  [[noreturn]] static void Decline(std::string_view why) {
    throw Error(ErrorCode::kDeclined, "cannot decode the partition expression: {}", why);
  }

  // The name of the tagged class, or empty for null.
  std::string ClassTag() {
    static const std::map<uint64_t, std::string> kRegistered{
        {0, ""},     {2, "int"},   {3, "String"}, {5, "boolean"},
        {6, "byte"}, {8, "short"}, {9, "long"},   {12, "java.sql.Date"}};
    const uint64_t tag = bytes_.Varint();
    if (tag != 1) {
      const auto known = kRegistered.find(tag);
      if (known == kRegistered.end()) Decline(fmt::format("it uses the class with tag {}", tag));
      return known->second;
    }
    const uint64_t number = bytes_.Varint();
    if (number == class_names_.size()) class_names_.push_back(Text());
    if (number >= class_names_.size()) Decline("it refers to a class that it has not named");
    return class_names_[number];
  }

  KryoPointer Tagged() { return Value(ClassTag()); }

  KryoPointer Value(const std::string& type) {
    const auto boxed = [](const char* name, int64_t number) {
      return std::make_shared<KryoObject>(KryoObject{.type = name, .number = number});
    };
    if (!bytes_.ok()) Decline("it is cut short");
    if (type.empty()) return nullptr;
    if (type == "boolean") return boxed("Boolean", bytes_.Byte());
    if (type == "byte") return boxed("Long", bytes_.Big<int8_t>());
    if (type == "short") {
      return boxed("Long", kryo5_ ? bytes_.Little<int16_t>() : bytes_.Big<int16_t>());
    }
    if (type == "int" || type == "long") return boxed("Long", ZigZag());
    return Object(type);
  }

  KryoPointer Object(const std::string& type) {
    const uint64_t marker = bytes_.Varint();
    if (marker == 0) return nullptr;
    if (marker > 1) {
      // An object that is still being read is null here, so cycles are refused too.
      if (marker - 2 >= objects_.size() || !objects_[marker - 2]) Decline("a reference is broken");
      return objects_[marker - 2];
    }
    if (++depth_ > kMaxHeight || objects_.size() > size_t{10} * kMaxFilterTerms) {
      Decline("it is too large");
    }
    const size_t number = objects_.size();
    objects_.emplace_back();
    auto object = std::make_shared<KryoObject>();
    object->type = type.substr(type.rfind('.') + 1);
    ReadBody(type, *object);
    --depth_;
    object->expanded_bytes = kBytesPerObject + object->text.size();
    for (const KryoPointer& part : object->parts) {
      if (!part) continue;
      object->height = std::max(object->height, part->height + 1);
      object->expanded_bytes += kBytesPerObject + part->expanded_bytes;
    }
    if (object->height > kMaxHeight || object->expanded_bytes > kMaxExpandedBytes) {
      Decline("it is too large");
    }
    return objects_[number] = object;
  }

  void ReadBody(const std::string& type, KryoObject& object) {
    constexpr std::string_view kHive = "org.apache.hadoop.hive.";
    if (type == "String") {
      object.text = Text();
    } else if (type == "java.util.ArrayList") {
      ReadList(object);
    } else if (type == "org.apache.hadoop.io.BooleanWritable") {
      object.number = bytes_.Byte();
    } else if (type == "java.sql.Date" && !kryo5_) {
      object.type = "SqlDate";
      object.number = bytes_.Big<int64_t>();
    } else if (type == "org.apache.hadoop.hive.common.type.Date") {
      object.parts.push_back(Object("LocalDate"));
    } else if (type == "org.apache.hadoop.hive.common.type.Timestamp" && kryo5_) {
      object.parts.push_back(Object("LocalDateTime"));
    } else if (type == "LocalDate" || type == "LocalDateTime") {
      object.text = LocalDate();
      if (type == "LocalDateTime") object.text += LocalTime();
    } else {
      const auto layout = type.starts_with(kHive) ? KryoLayouts().find(type.substr(kHive.size()))
                                                  : KryoLayouts().end();
      if (layout == KryoLayouts().end()) Decline(fmt::format("it uses {}", type.substr(0, 200)));
      for (const char field : layout->second) object.parts.push_back(Field(field));
    }
  }

  KryoPointer Field(char kind) {
    if (kind == 'T') return Tagged();
    if (kind == 'S') return Object("String");
    if (kind != 'E') return Value(kind == 'B' ? "boolean" : "long");
    // No enum's value matters here. Whether it takes an object number is known for Kryo 5 only.
    const uint64_t marker = bytes_.Varint();
    if (marker > (kryo5_ ? 1 : 0)) Decline("a comparison has been initialised");
    if (marker == 1) bytes_.Varint();
    return nullptr;
  }

  // Before version 5, Kryo has no serializer for the class and writes its fields.
  std::string LocalDate() {
    if (kryo5_) {
      const uint64_t year = bytes_.Varint();
      const int month = bytes_.Byte();
      return fmt::format("{:04}-{:02}-{:02}", year, month, bytes_.Byte());
    }
    const int day = bytes_.Big<int16_t>();
    const int month = bytes_.Big<int16_t>();
    return fmt::format("{:04}-{:02}-{:02}", ZigZag(), month, day);
  }

  // Hour, minute, second and nanoseconds. A complemented byte says that the rest are zero.
  std::string LocalTime() {
    std::array<int, 3> clock{};
    bool ended = false;
    for (int& field : clock) {
      if (ended) break;
      const int byte = bytes_.Byte();
      ended = byte >= 0x80;
      field = ended ? 0xff - byte : byte;
    }
    const uint64_t nanos = ended ? 0 : bytes_.Varint();
    if (nanos % 1000 != 0) Decline("a timestamp is finer than microseconds");
    return fmt::format(" {:02}:{:02}:{:02}.{:09}", clock[0], clock[1], clock[2], nanos);
  }

  void ReadList(KryoObject& list) {
    bool one_class = false;
    const uint64_t size = kryo5_ ? FlaggedLength(bytes_.Byte(), one_class) - 1 : bytes_.Varint();
    if (size > kMaxFilterTerms) Decline("a list is too long");
    const std::string type = one_class ? ClassTag() : "";
    if (one_class && (type.empty() || bytes_.Byte() != 0)) Decline("a list holds null");
    for (uint64_t i = 0; i < size; ++i) list.parts.push_back(one_class ? Value(type) : Tagged());
  }

  uint64_t FlaggedLength(uint8_t first, bool& flag) {
    flag = (first & 0x80) != 0;
    return (first & 0x3f) | ((first & 0x40) != 0 ? bytes_.Varint() << 6 : 0);
  }

  int64_t ZigZag() {
    // Kryo gives the ninth byte of a long all eight bits.
    uint64_t raw = 0;
    for (int shift = 0; shift <= 56; shift += 7) {
      const uint8_t byte = bytes_.Byte();
      raw |= uint64_t{shift == 56 ? byte : byte & 0x7fU} << shift;
      if (byte < 0x80) break;
    }
    return static_cast<int64_t>(raw >> 1 ^ -(raw & 1));
  }

  std::string Text() {
    uint8_t byte = bytes_.Byte();
    if (byte < 0x80) {  // ASCII, ending at the byte that has its top bit set.
      std::string ascii;
      for (; byte < 0x80 && bytes_.ok(); byte = bytes_.Byte()) ascii += static_cast<char>(byte);
      return ascii + static_cast<char>(byte & 0x7f);
    }
    bool flag = false;
    const uint64_t units = FlaggedLength(byte, flag) - 1;
    if (units > bytes_.remaining()) Decline("a string is null or cut short");
    // Each UTF-16 unit is encoded on its own, so this is not UTF-8 beyond U+FFFF.
    std::u16string utf16;
    while (utf16.size() < units) {
      const uint8_t lead = bytes_.Byte();
      const int more = lead < 0x80 ? 0 : (lead < 0xe0 ? 1 : 2);
      char16_t unit = more == 0 ? lead : lead & (0x3f >> more);
      for (int i = 0; i < more; ++i) unit = unit << 6 | (bytes_.Byte() & 0x3f);
      utf16 += unit;
    }
    try {
      return boost::locale::conv::utf_to_utf<char>(utf16, boost::locale::conv::stop);
    } catch (const boost::locale::conv::conversion_error&) {
      Decline("a string is not valid Unicode");
    }
  }

  ByteReader bytes_;
  const bool kryo5_;
  std::vector<std::string> class_names_;
  std::vector<KryoPointer> objects_;
  size_t depth_ = 0;
};

}  // namespace

std::shared_ptr<const KryoObject> ReadKryo(std::string_view image) {
  return KryoReader(image).ReadRoot();
}

}  // namespace statstore::catalog

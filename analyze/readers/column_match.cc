#include "analyze/readers/column_match.h"

#include <algorithm>
#include <map>

#include "common/error.h"
#include "common/text.h"

namespace statstore::analyze {
namespace {

// The fields of a file, or the members of one of its structs.
class FieldIndex {
 public:
  explicit FieldIndex(FileFields fields) : fields_(std::move(fields)) {
    for (int place = 0; place < std::ssize(fields_); ++place) {
      by_name_.emplace(Lower(fields_[place].name), place);
      if (const auto id = fields_[place].id) by_id_.emplace(*id, place);
    }
  }

  const FileFields& fields() const { return fields_; }
  bool has_ids() const { return !by_id_.empty(); }

  std::optional<int> Named(const std::string& name) const { return Only(by_name_, Lower(name)); }
  std::optional<int> WithId(int32_t id) const { return Only(by_id_, id); }

  std::optional<int> NamedExactly(const std::string& name) const {
    for (auto [one, end] = by_name_.equal_range(Lower(name)); one != end; ++one) {
      if (fields_[one->second].name == name) return one->second;
    }
    return std::nullopt;
  }

  FieldIndex& MembersOf(int place) {
    auto& members = members_[place];
    if (!members) members = std::make_unique<FieldIndex>(fields_[place].members());
    return *members;
  }

 private:
  template <typename Key>
  static std::optional<int> Only(const std::multimap<Key, int>& places, const Key& key) {
    if (places.count(key) > 1) {
      throw Error(ErrorCode::kInvalidInput, "several of its columns are named {}", key);
    }
    const auto found = places.find(key);
    return found == places.end() ? std::nullopt : std::optional(found->second);
  }

  const FileFields fields_;
  std::multimap<std::string, int> by_name_;
  std::multimap<int32_t, int> by_id_;
  std::map<int, std::unique_ptr<FieldIndex>> members_;
};

class ColumnMatcher {
 public:
  ColumnMatcher(const SplitRead& read, const FileFields& fields)
      : read_(read),
        layout_(read.layout),
        top_(fields),
        // Hive before version 2 did not write the names of ORC columns.
        is_unnamed_(
            layout_.format == Layout::Format::kOrc &&
            std::ranges::all_of(fields, [](auto& one) { return one.name.starts_with("_col"); })) {}

  std::optional<FilePath> Match(const ScanColumn& column) {
    FilePath path;
    FieldIndex* index = &top_;
    for (size_t depth = 0;; ++depth) {
      const std::optional<int> place = layout_.has_snapshots()
                                           ? BySource(layout_.SourceOf(column, depth), *index)
                                           : AsHive(column, depth, *index);
      if (!place) return Missing(column, depth);
      const FileField& field = index->fields()[path.emplace_back(*place)];
      if (depth == column.below.size() && field.is_primitive) return path;
      if (column.below.empty()) {
        throw Error(ErrorCode::kInvalidInput,
                    "column {} is nested in the file, but not in the table", column.name);
      }
      if (depth == column.below.size() || !field.members) {
        read_.doubt.Add(DoubtOf(column, "has another type than in the table"));
        return std::nullopt;
      }
      index = &index->MembersOf(*place);
    }
  }

 private:
  static Doubt DoubtOf(const ScanColumn& column, std::string_view what, bool by_hive = true) {
    return {fmt::format("the column {} {}", column.name, what), by_hive};
  }

  // A leaf has its default only in the rows that have its struct.
  std::nullopt_t Missing(const ScanColumn& column, size_t depth) const {
    if (!layout_.has_snapshots() || column.below.empty()) return std::nullopt;
    const FieldSource& source = layout_.SourceOf(column, column.below.size());
    if (!source.is_constant && (source.initial || layout_.SourceOf(column, depth).has_default)) {
      read_.doubt.Add(DoubtOf(column, "is missing, and has a default inside a struct"));
    }
    return std::nullopt;
  }

  std::optional<int> BySource(const FieldSource& source, const FieldIndex& index) const {
    using enum Layout::Matching;
    if (source.is_constant) return std::nullopt;
    if (layout_.matching == kStoredName) return index.Named(source.names.at(0));
    if (top_.has_ids()) return index.WithId(source.id);
    if (layout_.matching == kId) {
      throw Error(ErrorCode::kInvalidInput, "it has no field ids, and the table no name mapping");
    }
    for (const std::string& name : source.names) {
      if (const auto place = index.NamedExactly(name)) return place;
    }
    return std::nullopt;
  }

  std::optional<int> AsHive(const ScanColumn& column, size_t depth, const FieldIndex& index) const {
    const Member wanted = depth == 0 ? Member{layout_.fields.at(column.field).name, column.field}
                                     : column.below[depth - 1];
    std::optional<int> by_position;
    if (wanted.place < index.fields().size()) by_position = static_cast<int>(wanted.place);
    if (depth == 0 && is_unnamed_) return by_position;
    const bool goes_by_position = depth == 0 && layout_.by_position;
    const bool is_in_place =
        by_position && EqualsIgnoreCase(index.fields()[*by_position].name, wanted.name);
    const std::optional<int> by_name =
        goes_by_position && is_in_place ? by_position : index.Named(wanted.name);
    // Spark always goes by name, and Trino reads ORC by position.
    if (by_name != by_position && (layout_.format == Layout::Format::kOrc || layout_.by_position)) {
      read_.doubt.Add(
          DoubtOf(column, "has another name or place than in the table", !goes_by_position));
    }
    if (layout_.format == Layout::Format::kAvro && by_name &&
        index.fields()[*by_name].name != wanted.name && !layout_.is_spark_source()) {
      read_.doubt.Add(DoubtOf(column, "has its name in another case, which Avro does not match"));
    }
    return goes_by_position ? by_position : by_name;
  }

  const SplitRead& read_;
  const Layout& layout_;
  FieldIndex top_;
  const bool is_unnamed_;
};

}  // namespace

std::vector<std::optional<FilePath>> MatchColumns(const SplitRead& read, const FileFields& fields) {
  ColumnMatcher matcher(read, fields);
  std::vector<std::optional<FilePath>> paths;
  paths.reserve(read.columns.size());
  for (const ScanColumn& column : read.columns) paths.push_back(matcher.Match(column));
  return paths;
}

}  // namespace statstore::analyze

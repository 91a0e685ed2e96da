#include "estimator/plan/grouping_parser.h"

#include <algorithm>

#include "common/error.h"
#include "estimator/sql/clauses.h"
#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

using Set = std::vector<size_t>;
using Sets = std::vector<Set>;

void EnforceSetLimit(size_t sets) {
  if (sets > kMaxGroupingSets) {
    throw Error(ErrorCode::kInvalidInput, "A GROUP BY has more than {} grouping sets",
                kMaxGroupingSets);
  }
}

Sets Product(const Sets& left, const Sets& right) {
  EnforceSetLimit(left.size() * right.size());
  Sets product;
  for (const Set& first : left) {
    for (const Set& second : right) {
      product.push_back(first);
      product.back().insert(product.back().end(), second.begin(), second.end());
    }
  }
  return product;
}

Sets Rollup(const Sets& parts) {
  EnforceSetLimit(parts.size() + 1);
  Sets sets(1);
  for (const Set& part : parts) sets.push_back(Product({sets.back()}, {part})[0]);
  return sets;
}

Sets Cube(const Sets& parts) {
  Sets sets(1);
  for (const Set& part : parts) sets = Product(sets, {part, {}});
  return sets;
}

class GroupReader {
 public:
  GroupReader(const std::function<Expr(SyntaxNode)>& read_expression, Plan::Select& select)
      : read_expression_(read_expression), select_(select) {}

  Sets Read(SyntaxNode node) {
    const bool is_list = node.Type() == "RowExpr";
    if (!is_list && node.Type() != "GroupingSet") {
      select_.group_by.push_back(read_expression_(node));
      return {{select_.group_by.size() - 1}};
    }
    Sets parts;
    for (const SyntaxNode& item : node.Body()[is_list ? "args" : "content"].Items()) {
      std::ranges::move(Read(item), std::back_inserter(parts));
      EnforceSetLimit(parts.size());
    }
    const std::string_view kind = node.Body()["kind"].Text();
    if (kind == "GROUPING_SET_SETS") return parts;
    if (kind == "GROUPING_SET_CUBE") return Cube(parts);
    return kind == "GROUPING_SET_ROLLUP" ? Rollup(parts) : Sets{Rollup(parts).back()};
  }

 private:
  const std::function<Expr(SyntaxNode)>& read_expression_;
  Plan::Select& select_;
};

}  // namespace

bool IsMarker(SyntaxNode node, std::string_view marker) {
  const std::vector<std::string> path = node["ColumnRef"]["fields"].Names();
  return path.size() == 1 && path[0] == marker;
}

void ReadGroups(SyntaxNode clause, const std::function<Expr(SyntaxNode)>& read_expression,
                Plan::Select& select) {
  GroupReader reader(read_expression, select);
  // The groups in front of a marker, and the sets that all the items make.
  Sets listed;
  Sets sets(1);
  bool has_sets = false;
  for (const SyntaxNode& item : clause.Items()) {
    if (IsMarker(item, kAllMarker)) {
      select.groups_by_all = true;
    } else if (IsMarker(item, kRollupMarker) || IsMarker(item, kCubeMarker)) {
      sets = IsMarker(item, kCubeMarker) ? Cube(listed) : Rollup(listed);
      has_sets = true;
    } else if (IsMarker(item, kSetsMarker)) {
      sets.assign(1, {});
    } else {
      const Sets own = reader.Read(item);
      listed.push_back(own.at(0));
      has_sets |= item.Type() == "GroupingSet";
      if (has_sets) {
        sets = Product(sets, own);
      } else {
        sets[0].insert(sets[0].end(), own[0].begin(), own[0].end());
      }
    }
  }
  if (has_sets) select.grouping_sets = std::move(sets);
}

}  // namespace statstore::estimator

#include "estimator/model/synopsis/join_tree.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "estimator/model/synopsis/constants.h"

namespace statstore::estimator {
namespace {

// Labels things so that those that were joined have one label.
class Components {
 public:
  explicit Components(size_t count) : labels_(count) {
    std::iota(labels_.begin(), labels_.end(), 0);
  }
  size_t operator[](size_t thing) const { return labels_[thing]; }

  // Returns false if they were joined already.
  bool Join(size_t a, size_t b) {
    const size_t from = labels_[b];
    const size_t to = labels_[a];
    std::ranges::replace(labels_, from, to);
    return from != to;
  }

 private:
  std::vector<size_t> labels_;
};

// A key all of whose columns are equated with something.
struct JoinableKey {
  JoinTree::Member member;
  // For each of its columns, the label of those equal to it.
  std::vector<size_t> classes;
};

struct KeyPair {
  const JoinableKey* a;
  const JoinableKey* b;
  double distinct;
};

double DistinctOfColumn(const FilteredTable& table, ColumnId id) {
  const KeyIndex* key = table.Key({id});
  return key != nullptr ? key->distinct() : 1;
}

class TreeBuilder {
 public:
  TreeBuilder(JoinTree& tree, const std::vector<ColumnEquality>& equalities, TableSet within)
      : tree_(tree),
        ids_(EquatedColumns(equalities)),
        classes_(ids_.size()),
        implied_(ids_.size()) {
    for (const auto& [a, b] : equalities) classes_.Join(Place(a), Place(b));
    table_of_.resize(ids_.size(), SIZE_MAX);
    for (size_t table = 0; table < tree.tables.size(); ++table) {
      if (Holds(within, table)) AddTable(table);
    }
  }

  void Build() {
    std::vector<KeyPair> pairs;
    for (const JoinableKey& a : keys_) {
      for (const JoinableKey& b : keys_) {
        if (a.member.table < b.member.table && a.classes == b.classes) {
          pairs.push_back({&a, &b, std::max(a.member.key->distinct(), b.member.key->distinct())});
        }
      }
    }
    std::ranges::stable_sort(pairs, std::greater(), [](const KeyPair& pair) {
      return std::pair(pair.a->classes.size(), pair.distinct);
    });
    // Of the keys between two tables, the one with the most values says the most.
    std::erase_if(pairs, [&, all = pairs](const KeyPair& pair) {
      return std::ranges::any_of(all, [&](const KeyPair& other) {
        return other.a->member.table == pair.a->member.table &&
               other.b->member.table == pair.b->member.table &&
               other.distinct > kBetterKeyRatio * pair.distinct;
      });
    });
    Components connected(tree_.tables.size());
    for (const KeyPair& pair : pairs) {
      if (connected.Join(pair.a->member.table, pair.b->member.table)) {
        Connect(pair.a->member, pair.b->member);
      }
    }
    // Neighbours first, since a sample of their pairs is the easiest to draw.
    for (const bool neighbours_only : {true, false}) {
      for (size_t a = 0; a < ids_.size(); ++a) {
        for (size_t b = 0; b < a; ++b) {
          if (classes_[a] != classes_[b] || table_of_[a] == SIZE_MAX || table_of_[b] == SIZE_MAX) {
            continue;
          }
          const double repeats = RowsPerKeyBetween(table_of_[a], table_of_[b]);
          if ((!neighbours_only || repeats > 0) && implied_.Join(a, b)) LeaveOver(a, b, repeats);
        }
      }
    }
  }

 private:
  static std::vector<ColumnId> EquatedColumns(const std::vector<ColumnEquality>& equalities) {
    std::vector<ColumnId> ids;
    for (const auto& [a, b] : equalities) ids.insert(ids.end(), {a, b});
    std::ranges::sort(ids);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
    return ids;
  }

  size_t Place(ColumnId id) const { return std::ranges::lower_bound(ids_, id) - ids_.begin(); }

  void AddTable(size_t index) {
    const FilteredTable& table = *tree_.tables[index];
    for (size_t place = 0; place < ids_.size(); ++place) {
      if (table.Has(ids_[place])) table_of_[place] = index;
    }
    for (const KeyIndex* key : table.CountedKeys(ids_)) {
      JoinableKey& joinable = keys_.emplace_back(JoinTree::Member{index, key});
      for (const size_t position : key->positions()) {
        joinable.classes.push_back(classes_[Place(table.first_column + position)]);
      }
    }
  }

  // Pairs that share a member become one variable.
  void Connect(const JoinTree::Member& a, const JoinTree::Member& b) {
    for (size_t i = 0; i < a.key->positions().size(); ++i) {
      implied_.Join(Place(tree_.tables[a.table]->first_column + a.key->positions()[i]),
                    Place(tree_.tables[b.table]->first_column + b.key->positions()[i]));
    }
    JoinTree::Variable merged;
    for (const JoinTree::Member& member : {a, b}) {
      const auto found =
          std::ranges::find_if(tree_.variables, [&](const JoinTree::Variable& variable) {
            return std::ranges::any_of(variable, [&](auto& other) {
              return other.table == member.table && other.key == member.key;
            });
          });
      if (found == tree_.variables.end()) {
        merged.push_back(member);
      } else {
        merged.insert(merged.end(), found->begin(), found->end());
        tree_.variables.erase(found);
      }
    }
    // One order for the same keys lets their alignment be found again.
    std::ranges::sort(merged, {}, [&](const JoinTree::Member& member) {
      return std::pair(member.key->id(), member.table);
    });
    tree_.variables.push_back(std::move(merged));
  }

  // On the side that repeats its keys more. 0 unless a variable joins the two tables.
  double RowsPerKeyBetween(size_t a, size_t b) const {
    for (const JoinTree::Variable& variable : tree_.variables) {
      const auto first = std::ranges::find(variable, a, &JoinTree::Member::table);
      const auto second = std::ranges::find(variable, b, &JoinTree::Member::table);
      if (a == b || first == variable.end() || second == variable.end()) continue;
      return std::max({1.0, first->key->rows() / first->key->distinct(),
                       second->key->rows() / second->key->distinct()});
    }
    return 0;
  }

  // More columns of a join seldom do more than narrow each key's rows to one.
  void LeaveOver(size_t a, size_t b, double rows_per_key) {
    const double distinct = std::max(DistinctOfColumn(*tree_.tables[table_of_[a]], ids_[a]),
                                     DistinctOfColumn(*tree_.tables[table_of_[b]], ids_[b]));
    tree_.left_over.push_back(
        {Expr::Binary(ExprOp::kEqual, Expr::Bound(ids_[a], ""), Expr::Bound(ids_[b], "")),
         1 / (rows_per_key > 0 ? std::min(distinct, rows_per_key) : distinct)});
  }

  JoinTree& tree_;
  const std::vector<ColumnId> ids_;
  // All three are by a column's place in ids_.
  Components classes_;
  Components implied_;
  std::vector<size_t> table_of_;
  std::vector<JoinableKey> keys_;
};

}  // namespace

JoinTree::JoinTree(const std::vector<FilteredTable::Ptr>& tables,
                   const std::vector<ColumnEquality>& equalities, TableSet within) {
  for (const FilteredTable::Ptr& table : tables) this->tables.push_back(table.get());
  TreeBuilder(*this, equalities, within).Build();
}

TableSet JoinTree::Reach(size_t table, TableSet within, const Variable* barred) const {
  TableSet reached = TableSet{1} << table;
  for (TableSet before = 0; reached != std::exchange(before, reached);) {
    for (const Variable& variable : variables) {
      TableSet members = 0;
      for (const Member& member : variable) members |= TableSet{1} << member.table;
      if (&variable != barred && (members & reached) != 0) reached |= members & within;
    }
  }
  return reached;
}

}  // namespace statstore::estimator

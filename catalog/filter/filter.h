#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

namespace statstore::catalog {

// A condition on named values. There is no negation, so an unknown comparison is simply false.
struct Filter {
  enum class Op {
    kAnd,
    kOr,
    kEqual,
    kNotEqual,
    kLess,
    kLessOrEqual,
    kGreater,
    kGreaterOrEqual,
    kLike,
    kSameText,  // Equality that ignores the key's type, so that 7 is not 007.
    kIsNull,
    kIsNotNull,
  };
  enum class LiteralType { kString, kInteger, kDate, kTimestamp, kBoolean, kDecimal };
  struct Literal {
    LiteralType type = LiteralType::kString;
    std::string text;
  };

  // The default, an AND of nothing, matches everything.
  Op op = Op::kAnd;
  std::string key;
  Literal literal;
  std::vector<Filter> operands;

  // Adds an operand to an AND or OR, keeping chains flat.
  void Add(Filter operand);
  bool is_junction() const { return op == Op::kAnd || op == Op::kOr; }
};

// How far a filter may nest, and how many comparisons it may have.
inline constexpr int kMaxFilterDepth = 2000;
inline constexpr int kMaxFilterTerms = 200'000;

// The comparison that holds with its two sides exchanged.
Filter::Op Mirror(Filter::Op op);

// Whether a value that compares with a literal as `order` says passes the comparison `op`.
bool Satisfies(Filter::Op op, std::strong_ordering order);

// Parses the metastore's filter language. Throws kInvalidInput, naming the place.
Filter ParseFilter(std::string_view text);

}  // namespace statstore::catalog

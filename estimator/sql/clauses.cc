#include "estimator/sql/clauses.h"

#include <fmt/core.h>

#include <set>
#include <span>
#include <utility>

#include "common/text.h"

namespace statstore::estimator {
namespace {

// What may follow a clause of a SELECT.
constexpr std::string_view kAfterClause =
    " ) ; having qualify window order sort cluster distribute limit offset fetch union intersect "
    "except minus ";
// After these comes an operand or a name, and no new clause.
constexpr std::string_view kBeforeOperand =
    " select distinct , ( . by and or not where on as from join when then else having = < > <= >= "
    "<> != + - * / % || in like between ";
// These follow a name, and cannot start an operand.
constexpr std::string_view kAfterName =
    " , . = < > <= >= <> != * / % || from where group join left right inner on as is in and or ";

// Beyond either end of the query there are semicolons.
const SqlToken& TokenAt(std::span<const SqlToken> tokens, size_t place) {
  static const SqlToken kEnd{SqlToken::Kind::kSymbol, ";"};
  return place < tokens.size() ? tokens[place] : kEnd;
}

// The first place from `start` on that passes `test` and is in no further parentheses.
template <typename Test>
size_t FindOutside(std::span<const SqlToken> tokens, size_t start, const Test& test) {
  size_t depth = 0;
  size_t place = start;
  for (; place < tokens.size(); ++place) {
    if (depth == 0 && !TokenAt(tokens, place - 1).Is(".") && test(place)) break;
    if (tokens[place].Is("(")) ++depth;
    if (tokens[place].Is(")") && depth > 0) --depth;
  }
  return place;
}

bool StartsQuery(std::span<const SqlToken> tokens, size_t place) {
  while (TokenAt(tokens, place).Is("(")) ++place;
  const bool has_options = TokenAt(tokens, place + 1).Is("(");
  return IsOneOf(TokenAt(tokens, place), " select values ") ||
         (TokenAt(tokens, place).Is("with") && !has_options);
}

class ClauseRewriter {
 public:
  explicit ClauseRewriter(const std::vector<SqlToken>& tokens) : tokens_(tokens) {}

  std::vector<SqlToken> Rewrite() && {
    for (; at_ < tokens_.size(); at_ += RewriteNext()) CloseQualify();
    CloseQualify();
    return std::move(result_);
  }

 private:
  // What one SELECT, or one pair of parentheses or brackets, has had so far.
  struct Level {
    bool has_window = false;
    bool has_order = false;
    bool in_groups = false;
    bool is_array = false;
  };

  const SqlToken& Ahead(size_t distance) const { return TokenAt(tokens_, at_ + distance); }
  const SqlToken& Behind(size_t distance) const { return TokenAt(tokens_, at_ - distance); }

  void AddWords(std::string_view words) {
    for (const std::string_view word : Split(words, ' ')) {
      const bool is_word = std::islower(static_cast<unsigned char>(word[0])) != 0;
      result_.push_back(
          {is_word ? SqlToken::Kind::kWord : SqlToken::Kind::kSymbol, std::string(word)});
    }
  }
  void AddMarker(std::string_view before, std::string_view marker) {
    AddWords(fmt::format("{} \"{}\"", before, marker));
  }
  void Copy(size_t begin, size_t end) {
    for (; begin < std::min(end, tokens_.size()); ++begin) result_.push_back(tokens_[begin]);
  }

  void CloseQualify() {
    if (qualify_ends_.erase(at_) > 0) AddWords(")");
  }

  // Whether the word stands between two operands, and so is no name.
  bool IsInfix(std::string_view word) const {
    return Ahead(0).Is(word) && at_ > 0 && !IsOneOf(Behind(1), kBeforeOperand) &&
           !IsOneOf(Ahead(1), kAfterName) && !IsOneOf(Ahead(1), kAfterClause);
  }

  // This and the functions below return how many tokens they consumed, or 0 if they do not apply.
  size_t RewriteNext() {
    for (const auto rewrite :
         {&ClauseRewriter::Nesting, &ClauseRewriter::Groups, &ClauseRewriter::Order,
          &ClauseRewriter::Windows, &ClauseRewriter::LateralView, &ClauseRewriter::Words}) {
      if (const size_t consumed = (this->*rewrite)()) return consumed;
    }
    Copy(at_, at_ + 1);
    return 1;
  }

  size_t Nesting() {
    const SqlToken& token = Ahead(0);
    if (token.Is("select")) levels_.back() = {};
    if (token.Is("(") || token.Is("["))
      levels_.push_back({.is_array = token.Is("[") && Behind(1).Is("array")});
    const bool is_array = levels_.back().is_array && IsOneOf(token, " [ ] ");
    if (IsOneOf(token, " ) ] ") && levels_.size() > 1) levels_.pop_back();
    if (is_array) AddWords(token.Is("[") ? "(" : ")");
    return is_array ? 1 : 0;
  }

  size_t Groups() {
    const bool follows_by = Behind(1).Is("by") && Behind(2).Is("group");
    levels_.back().in_groups |= follows_by;
    if (follows_by && Ahead(0).Is("all") && IsOneOf(Ahead(1), kAfterClause)) {
      AddWords(fmt::format("\"{}\"", kAllMarker));
      return 1;
    }
    if (!levels_.back().in_groups || follows_by) return 0;
    if (Ahead(0).Is("with") && IsOneOf(Ahead(1), " rollup cube ")) {
      AddMarker(",", Ahead(1).Is("cube") ? kCubeMarker : kRollupMarker);
      return 2;
    }
    if (!Ahead(0).Is("grouping") || !Ahead(1).Is("sets") || Behind(1).Is(",")) return 0;
    AddMarker(",", kSetsMarker);
    AddWords(", grouping");
    return 1;
  }

  // These clauses only arrange the rows.
  size_t Order() {
    if (!IsOneOf(Ahead(0), " order sort cluster distribute ") || !Ahead(1).Is("by")) return 0;
    const bool partitions =
        Behind(1).Is("(") && Behind(2).Is("over") && IsOneOf(Ahead(0), " cluster distribute ");
    AddWords(partitions                                      ? "partition by"
             : std::exchange(levels_.back().has_order, true) ? ","
                                                             : "order by");
    if (!Ahead(2).Is("all")) return 2;
    AddWords("null");
    return 3;
  }

  size_t Windows() {
    const bool names_window = Ahead(0).Is("window") && Ahead(2).Is("as") && !Behind(1).Is(".");
    if (!names_window && !IsInfix("qualify")) return 0;
    AddWords(std::exchange(levels_.back().has_window, true) ? "," : "window");
    if (names_window) return 1;
    AddWords(fmt::format("\"{}\" as ( partition by", kQualifyMarker));
    qualify_ends_.insert(FindOutside(
        tokens_, at_ + 1, [&](size_t place) { return IsOneOf(tokens_[place], kAfterClause); }));
    return 1;
  }

  // LATERAL VIEW [OUTER] f(x) [name] [[AS] a, b]
  size_t LateralView() {
    if (!Ahead(0).Is("lateral") || !Ahead(1).Is("view")) return 0;
    const bool is_outer = Ahead(2).Is("outer");
    const size_t call = at_ + (is_outer ? 3 : 2);
    // The limit on parentheses then bounds the recursion.
    if (!TokenAt(tokens_, call + 1).Is("(")) return 0;
    size_t next =
        FindOutside(tokens_, call + 2, [&](size_t place) { return tokens_[place].Is(")"); }) + 1;
    AddWords(is_outer ? "left join lateral" : "cross join lateral");
    const std::span inside = std::span(tokens_).subspan(std::min(call, tokens_.size()));
    const std::vector<SqlToken> rewritten = RewriteClauses(
        {inside.begin(),
         inside.begin() + static_cast<std::ptrdiff_t>(std::min(next - call, inside.size()))});
    result_.insert(result_.end(), rewritten.begin(), rewritten.end());
    const auto is_name = [&] {
      const SqlToken& token = TokenAt(tokens_, next);
      return token.kind == SqlToken::Kind::kBackticked ||
             (token.kind == SqlToken::Kind::kWord && !IsOneOf(token, kAfterClause) &&
              !IsOneOf(token, " as lateral where group join left right full inner cross "));
    };
    const auto copy_name = [&] {
      result_.push_back({SqlToken::Kind::kBackticked, tokens_[next++].text});
    };
    AddWords("as");
    is_name() ? copy_name() : AddWords("lateral_view");
    next += TokenAt(tokens_, next).Is("as") ? 1 : 0;
    if (is_name()) {
      AddWords("(");
      copy_name();
      while (TokenAt(tokens_, next).Is(",")) {
        ++next;
        if (!is_name()) break;
        AddWords(",");
        copy_name();
      }
      AddWords(")");
    }
    if (is_outer) AddWords("on true");
    return next - at_;
  }

  size_t Words() {
    if (IsOneOf(Ahead(0), " ignore respect ") && Ahead(1).Is("nulls") && Behind(1).Is(")"))
      return 2;
    if (Ahead(0).Is("grouping__id")) {
      AddWords("grouping_id ( )");
    } else if (IsInfix("div")) {
      AddMarker("/", kDivMarker);
      AddWords("/");
    } else if (IsInfix("minus") &&
               (StartsQuery(tokens_, at_ + 1) || IsOneOf(Ahead(1), " all distinct "))) {
      AddWords("except");
    } else {
      return 0;
    }
    return 1;
  }

  const std::vector<SqlToken>& tokens_;
  size_t at_ = 0;
  std::vector<Level> levels_{1};
  std::set<size_t> qualify_ends_;
  std::vector<SqlToken> result_;
};

}  // namespace

bool IsOneOf(const SqlToken& token, std::string_view words) {
  if (token.kind != SqlToken::Kind::kWord && token.kind != SqlToken::Kind::kSymbol) return false;
  for (size_t at = 0; (at = words.find(token.text, at + 1)) != std::string_view::npos;) {
    if (words[at - 1] == ' ' && words[at + token.text.size()] == ' ') return true;
  }
  return false;
}

bool StripWrite(std::vector<SqlToken>& tokens) {
  // Common table expressions may stand before an INSERT.
  const size_t verb = !tokens[0].Is("with") ? 0 : FindOutside(tokens, 1, [&](size_t place) {
    return tokens[place - 1].Is(")") && IsOneOf(tokens[place], " insert select ");
  });
  const bool creates = verb == 0 && IsOneOf(tokens[0], " create replace ");
  if (!creates && !(TokenAt(tokens, verb).Is("insert") &&
                    IsOneOf(TokenAt(tokens, verb + 1), " into overwrite "))) {
    return false;
  }
  const size_t query = FindOutside(tokens, verb + 1, [&](size_t place) {
    return (!creates || tokens[place - 1].Is("as")) && StartsQuery(tokens, place);
  });
  if (query == tokens.size()) return false;
  tokens.erase(tokens.begin() + static_cast<std::ptrdiff_t>(verb),
               tokens.begin() + static_cast<std::ptrdiff_t>(query));
  // Trino's WITH [NO] DATA.
  const size_t words = TokenAt(tokens, tokens.size() - 2).Is("no") ? 3 : 2;
  if (tokens.back().Is("data") && tokens.size() > words &&
      tokens[tokens.size() - words].Is("with")) {
    tokens.resize(tokens.size() - words);
  }
  return true;
}

std::vector<SqlToken> RewriteClauses(const std::vector<SqlToken>& tokens) {
  return ClauseRewriter(tokens).Rewrite();
}

}  // namespace statstore::estimator

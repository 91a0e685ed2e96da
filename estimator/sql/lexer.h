// Splits SQL into tokens by Hive's and Spark's rules.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace statstore::estimator {

struct SqlToken {
  enum class Kind {
    kWord,
    kNumber,
    kString,
    kDoubleQuoted,
    kBackticked,
    kSymbol,
    // A quotation or comment that never ends.
    kUnterminated,
  };

  Kind kind = Kind::kSymbol;
  // Words are in lower case, quotations are decoded, and numbers have lost their type suffix.
  std::string text;
  size_t offset = 0;

  // Whether this is the given keyword or symbol.
  bool Is(std::string_view spelling) const {
    return (kind == Kind::kWord || kind == Kind::kSymbol) && text == spelling;
  }
};

// `sql` must outlive the lexer.
class SqlLexer {
 public:
  explicit SqlLexer(std::string_view sql) : sql_(sql) {}

  // Skips spaces and comments. Nothing at the end of the text.
  std::optional<SqlToken> Next();

 private:
  char Peek(size_t ahead = 0) const { return at_ + ahead < sql_.size() ? sql_[at_ + ahead] : '\0'; }
  // Returns false, at the comment's start, when a comment never ends.
  bool SkipBlanks();
  SqlToken Quotation();
  SqlToken NumberOrWord();

  std::string_view sql_;
  size_t at_ = 0;
};

}  // namespace statstore::estimator

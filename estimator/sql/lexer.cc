#include "estimator/sql/lexer.h"

#include <algorithm>
#include <utility>

#include "common/text.h"

namespace statstore::estimator {
namespace {

// Queries copied from web pages have these for spaces.
constexpr std::string_view kNoBreakSpace = "\xc2\xa0";

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

bool IsWordByte(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || byte >= 0x80;
}

// The meaning of a backslash and the byte after it. LIKE's escapes are kept for LIKE to read.
std::string Unescape(char c) {
  if (c == 'n') return "\n";
  if (c == 't') return "\t";
  if (c == 'r') return "\r";
  if (c == '%' || c == '_') return {'\\', c};
  return {c};
}

}  // namespace

bool SqlLexer::SkipBlanks() {
  while (at_ < sql_.size()) {
    if (std::isspace(static_cast<unsigned char>(Peek())) != 0) {
      ++at_;
    } else if (sql_.substr(at_).starts_with(kNoBreakSpace)) {
      at_ += kNoBreakSpace.size();
    } else if (Peek() == '-' && Peek(1) == '-') {
      at_ = std::min(sql_.find_first_of("\r\n", at_), sql_.size());
    } else if (Peek() == '/' && Peek(1) == '*') {
      const size_t end = sql_.find("*/", at_ + 2);
      if (end == std::string_view::npos) return false;
      at_ = end + 2;
    } else {
      break;
    }
  }
  return true;
}

SqlToken SqlLexer::Quotation() {
  SqlToken token{.kind = SqlToken::Kind::kUnterminated, .offset = at_};
  const char quote = sql_[at_++];
  while (at_ < sql_.size()) {
    const char c = sql_[at_++];
    if (c == '\\' && quote != '`' && at_ < sql_.size()) {
      token.text += Unescape(sql_[at_++]);
    } else if (c != quote) {
      token.text += c;
    } else if (Peek() == quote) {
      token.text += sql_[at_++];
    } else {
      token.kind = quote == '`'   ? SqlToken::Kind::kBackticked
                   : quote == '"' ? SqlToken::Kind::kDoubleQuoted
                                  : SqlToken::Kind::kString;
      break;
    }
  }
  return token;
}

// A name may start with digits, so a token is a number only if all of it reads as one.
SqlToken SqlLexer::NumberOrWord() {
  const size_t start = at_;
  const auto skip = [&](bool (*matches)(char)) {
    while (matches(Peek()) && !sql_.substr(at_).starts_with(kNoBreakSpace)) ++at_;
  };
  skip(IsDigit);
  if (Peek() == '.') {
    ++at_;
    skip(IsDigit);
  }
  const size_t sign = Peek(1) == '+' || Peek(1) == '-' ? 1 : 0;
  if (at_ > start && (Peek() == 'e' || Peek() == 'E') && IsDigit(Peek(1 + sign))) {
    at_ += 1 + sign;
    skip(IsDigit);
  }
  const std::string_view number = sql_.substr(start, at_ - start);
  skip(IsWordByte);
  std::string word = Lower(sql_.substr(start, at_ - start));
  const std::string_view suffix = std::string_view(word).substr(number.size());
  if (!number.empty() && (suffix.empty() || suffix == "bd" ||
                          (suffix.size() == 1 && suffix.find_first_of("lsydf") == 0))) {
    return {SqlToken::Kind::kNumber, std::string(number), start};
  }
  return {SqlToken::Kind::kWord, std::move(word), start};
}

std::optional<SqlToken> SqlLexer::Next() {
  if (!SkipBlanks()) {
    return SqlToken{SqlToken::Kind::kUnterminated, "", std::exchange(at_, sql_.size())};
  }
  if (at_ == sql_.size()) return std::nullopt;
  const char c = Peek();
  if (c == '\'' || c == '"' || c == '`') return Quotation();
  const bool follows_name = at_ > 0 && (IsWordByte(sql_[at_ - 1]) || sql_[at_ - 1] == '`');
  if (IsWordByte(c) || (c == '.' && IsDigit(Peek(1)) && !follows_name)) return NumberOrWord();
  std::string_view symbol = sql_.substr(at_, 1);
  for (const std::string_view longer : {"<=>", "<=", ">=", "<>", "!=", "==", "||", "::"}) {
    if (sql_.substr(at_).starts_with(longer)) {
      symbol = longer;
      break;
    }
  }
  return SqlToken{SqlToken::Kind::kSymbol, std::string(symbol),
                  std::exchange(at_, at_ + symbol.size())};
}

}  // namespace statstore::estimator

#include "estimator/sql/lexer.h"

#include <algorithm>
#include <array>
#include <boost/locale/encoding_utf.hpp>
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

}  // namespace

void SqlLexer::SkipLineComment() {
  at_ = std::min(sql_.find_first_of("\r\n", at_), sql_.size());
  if (!is_trino_ && sql_[at_ - 1] == '\\' && Peek() == '\n') {
    doubt_ = "a comment ends in a backslash, which for Spark continues it on the next line";
  }
}

// As in Spark, comments nest, but a hint inside one opens nothing.
bool SqlLexer::SkipBracketedComment() {
  size_t depth = 1;
  for (size_t at = at_ + 2; at < sql_.size(); ++at) {
    const std::string_view rest = sql_.substr(at);
    if (!is_trino_ && rest.starts_with("/*") && !rest.starts_with("/*+")) {
      ++depth;
      ++at;
    } else if (rest.starts_with("*/")) {
      ++at;
      if (--depth > 0) continue;
      at_ = at + 1;
      return true;
    }
  }
  return false;
}

bool SqlLexer::SkipBlanks() {
  while (at_ < sql_.size()) {
    if (std::isspace(static_cast<unsigned char>(Peek())) != 0) {
      ++at_;
    } else if (sql_.substr(at_).starts_with(kNoBreakSpace)) {
      at_ += kNoBreakSpace.size();
    } else if (Peek() == '-' && Peek(1) == '-') {
      SkipLineComment();
    } else if (Peek() == '/' && Peek(1) == '*') {
      if (!SkipBracketedComment()) return false;
    } else {
      break;
    }
  }
  return true;
}

std::optional<uint32_t> SqlLexer::TakeCode(size_t skip, size_t digits, int base) {
  if (at_ + skip + digits > sql_.size()) return std::nullopt;
  const char* const first = &sql_[at_ + skip];
  uint32_t code = 0;
  if (std::from_chars(first, first + digits, code, base).ptr != first + digits) return std::nullopt;
  at_ += skip + digits;
  return code;
}

std::string SqlLexer::Unescape() {
  constexpr uint32_t kHighSurrogates = 0xD800;
  constexpr uint32_t kLowSurrogates = 0xDC00;
  const char c = Peek();
  std::optional<uint32_t> code;
  if (c == 'u' || c == 'U') code = TakeCode(1, c == 'u' ? 4 : 8, 16);
  if (c >= '0' && c <= '3') code = TakeCode(0, 3, 8);
  if (!code) {
    ++at_;
    // LIKE's escapes are kept for LIKE to read.
    if (c == '%' || c == '_') return {'\\', c};
    constexpr std::string_view kLetters = "0btnrZ";
    constexpr std::array<uint32_t, kLetters.size()> kCodes{0, '\b', '\t', '\n', '\r', 0x1A};
    if (kLetters.find(c) == std::string_view::npos) return {c};
    code = kCodes.at(kLetters.find(c));
  }
  if (*code >> 10 == kHighSurrogates >> 10 && Peek() == '\\' && Peek(1) == 'u') {
    const uint32_t low = TakeCode(2, 4, 16).value_or(0);
    if (low >> 10 == kLowSurrogates >> 10) {
      code = 0x10000 + ((*code - kHighSurrogates) << 10) + low - kLowSurrogates;
    }
  }
  // The parser takes no NUL, and only some versions of Spark an octal code beyond ASCII.
  const bool is_valid = *code != 0 && boost::locale::utf::is_valid_codepoint(*code);
  if (!is_valid || (c == '2' || c == '3')) doubt_ = "a string has an escape that is not understood";
  const auto character = static_cast<char32_t>(is_valid ? *code : 0xFFFD);
  return boost::locale::conv::utf_to_utf<char>(std::u32string(1, character));
}

SqlToken SqlLexer::Quotation() {
  SqlToken token{.kind = SqlToken::Kind::kUnterminated, .offset = at_};
  const bool is_raw = IsWordByte(Peek());
  at_ += is_raw ? 1 : 0;
  const char quote = sql_[at_++];
  const bool is_name = quote == '`' || (is_trino_ && quote == '"');
  while (at_ < sql_.size()) {
    const char c = sql_[at_++];
    if (!is_trino_ && c == '$' && Peek() == '{')
      doubt_ = "Hive and Spark replace ${...} with a variable's value";
    if (c == '\\' && !is_name && !is_trino_ && !is_raw && at_ < sql_.size()) {
      token.text += Unescape();
    } else if (c != quote) {
      token.text += c;
    } else if (Peek() == quote) {
      if (!is_name && !is_trino_)
        doubt_ = "a string has a doubled quote, which some engines drop; write \\' for a quote";
      token.text += sql_[at_++];
    } else {
      token.kind = is_name        ? SqlToken::Kind::kBackticked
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
    const bool lacks_exponent =
        suffix == "d" && number.find_first_of("eE") == std::string_view::npos;
    return {SqlToken::Kind::kNumber, std::string(number) + (lacks_exponent ? "e0" : ""), start,
            std::string(suffix)};
  }
  return {SqlToken::Kind::kWord, std::move(word), start};
}

std::optional<SqlToken> SqlLexer::Next() {
  if (!SkipBlanks()) {
    return SqlToken{SqlToken::Kind::kUnterminated, "", std::exchange(at_, sql_.size())};
  }
  if (at_ == sql_.size()) return std::nullopt;
  const char c = Peek();
  const bool starts_raw_string =
      !is_trino_ && (c == 'r' || c == 'R') && (Peek(1) == '\'' || Peek(1) == '"');
  if (c == '\'' || c == '"' || c == '`' || starts_raw_string) return Quotation();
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

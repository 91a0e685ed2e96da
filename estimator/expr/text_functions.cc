// Positions count characters from 1. Case is folded for ASCII only.

#include <re2/re2.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <memory>

#include "common/text.h"
#include "estimator/expr/evaluate.h"
#include "estimator/expr/scalar_functions.h"

namespace statstore::estimator {
namespace {

using Compute = std::function<Datum(Arguments)>;

// Nested calls could otherwise make texts of any size.
constexpr size_t kLongestResult = 4'096;

Datum Bounded(std::string text) {
  text.resize(std::min(text.size(), kLongestResult));
  return Datum::String(std::move(text));
}

bool StartsCharacter(char byte) { return (byte & 0xc0) != 0x80; }

int CountCharacters(std::string_view text) {
  return static_cast<int>(std::ranges::count_if(text, StartsCharacter));
}

size_t OffsetOf(std::string_view text, int characters) {
  size_t at = 0;
  while (at < text.size() && (!StartsCharacter(text[at]) || characters-- > 0)) ++at;
  return at;
}

// A negative start counts from the end.
std::string Slice(std::string_view text, int start, int length) {
  text.remove_prefix(OffsetOf(text, start < 0 ? CountCharacters(text) + start : start - 1));
  return std::string(text.substr(0, OffsetOf(text, length)));
}

Datum PositionOf(const std::string& text, const std::string& part) {
  const size_t at = text.find(part);
  return Datum::Integer(at == std::string::npos ? 0 : CountCharacters(text.substr(0, at)) + 1);
}

std::vector<std::string> Pieces(std::string_view text, const std::string& separator) {
  std::vector<std::string> pieces;
  for (size_t at = 0; !separator.empty() && (at = text.find(separator)) != std::string::npos;) {
    pieces.emplace_back(text.substr(0, at));
    text.remove_prefix(at + separator.size());
  }
  pieces.emplace_back(text);
  return pieces;
}

Datum SplitPart(Arguments args) {
  const std::vector<std::string> pieces = Pieces(args.Text(0), args.Text(1));
  const int64_t place = args.Count(2) + (args.Count(2) < 0 ? std::ssize(pieces) : -1);
  return Datum::String(place >= 0 && place < std::ssize(pieces) ? pieces[place] : "");
}

Datum SubstringIndex(Arguments args) {
  const std::string separator = args.Text(1);
  const std::vector<std::string> pieces = Pieces(args.Text(0), separator);
  const size_t count = std::min<size_t>(std::abs(args.Count(2)), pieces.size());
  const size_t first = args.Count(2) < 0 ? pieces.size() - count : 0;
  std::string text;
  for (size_t i = first; i < first + count; ++i) text += (i > first ? separator : "") + pieces[i];
  return Datum::String(std::move(text));
}

Datum Pad(Arguments args, bool on_left) {
  const int length = std::min<int>(args.Count(1), kLongestResult);
  const std::string text = Slice(args.Text(0), 1, length);
  const std::string filler = args.size() > 2 ? args.Text(2) : " ";
  const int missing = length - CountCharacters(text);
  std::string padding;
  for (int made = 0; !filler.empty() && made < missing;
       made += std::max(1, CountCharacters(filler))) {
    padding += filler;
  }
  padding = Slice(padding, 1, missing);
  return Datum::String(on_left ? padding + text : text + padding);
}

Datum TrimEnds(Arguments args, bool left, bool right) {
  std::string text = args.Text(0);
  const auto is_trimmed = boost::is_any_of(args.size() > 1 ? args.Text(1) : " ");
  if (left) boost::trim_left_if(text, is_trimmed);
  if (right) boost::trim_right_if(text, is_trimmed);
  return Datum::String(std::move(text));
}

Datum Join(Arguments args, size_t first, const std::string& separator) {
  std::string text;
  bool is_first = true;
  for (size_t i = first; i < args.size() && text.size() < kLongestResult; ++i) {
    if (args[i].is_null()) continue;
    text += (std::exchange(is_first, false) ? "" : separator) + args.Text(i);
  }
  return Bounded(std::move(text));
}

Datum InitialCapitals(Arguments args) {
  std::string text = Lower(args.Text(0));
  for (size_t i = 0; i < text.size(); ++i) {
    if (i == 0 || text[i - 1] == ' ') text[i] = static_cast<char>(std::toupper(text[i] & 0xff));
  }
  return Datum::String(std::move(text));
}

Datum Reverse(Arguments args) {
  std::u32string characters = boost::locale::conv::utf_to_utf<char32_t>(args.Text(0));
  std::ranges::reverse(characters);
  return Datum::String(boost::locale::conv::utf_to_utf<char>(characters));
}

// For a function whose second argument is a regular expression. `translate` makes it one.
auto WithPattern(Datum (*compute)(const RE2&, Arguments),
                 std::string (*translate)(const std::string&) = nullptr) {
  return [=](std::span<const Expr> args) -> Compute {
    constexpr size_t kLongestPattern = 1'000;
    const std::string& text = args[1].value.text;
    if (args[1].value.kind != ValueKind::kString || text.size() > kLongestPattern) return nullptr;
    RE2::Options options(RE2::Quiet);
    options.set_max_mem(1 << 20);
    const auto pattern =
        std::make_shared<RE2>(translate != nullptr ? translate(text) : text, options);
    if (!pattern->ok()) return nullptr;
    return [=](Arguments values) { return compute(*pattern, values); };
  };
}

std::string LikeToRegex(const std::string& like) {
  std::string regex = "(?s)^";
  for (size_t i = 0; i < like.size(); ++i) {
    const bool is_escaped = like[i] == '\\' && i + 1 < like.size();
    const char c = like[i += is_escaped ? 1 : 0];
    regex += !is_escaped && c == '%'   ? ".*"
             : !is_escaped && c == '_' ? "."
                                       : RE2::QuoteMeta({&c, 1});
  }
  return regex + '$';
}

Datum Matches(const RE2& pattern, Arguments args) {
  return Datum::Boolean(RE2::PartialMatch(args.Text(0), pattern));
}

Datum Extract(const RE2& pattern, Arguments args) {
  const int groups = pattern.NumberOfCapturingGroups();
  const int group = args.size() > 2 ? args.Count(2) : std::min(groups, 1);
  if (group < 0 || group > groups) return {};
  const std::string text = args.Text(0);
  std::vector<re2::StringPiece> found(group + 1);
  pattern.Match(text, 0, text.size(), RE2::UNANCHORED, found.data(), group + 1);
  return Datum::String({found.back().begin(), found.back().end()});
}

// It is cut, as it may be put in for each character.
std::string Replacement(Arguments args) {
  return args.size() > 2 ? Slice(args.Text(2), 1, kLongestResult / 16) : "";
}

Datum ReplaceMatches(const RE2& pattern, Arguments args) {
  std::string text = Slice(args.Text(0), 1, kLongestResult);
  RE2::GlobalReplace(&text, pattern, boost::replace_all_copy(Replacement(args), "$", "\\"));
  return Bounded(std::move(text));
}

void DefineSearches(ScalarFunctions& functions) {
  const auto test = [&](std::string_view names, bool (*holds)(std::string_view, std::string_view)) {
    Define(functions, names, {2, 2, [=](Arguments args) {
                                return Datum::Boolean(holds(args.Text(0), args.Text(1)));
                              }});
  };
  using Text = std::string_view;
  test("startswith starts_with", [](Text text, Text part) { return text.starts_with(part); });
  test("endswith", [](Text text, Text part) { return text.ends_with(part); });
  test("contains", [](Text text, Text part) { return text.find(part) != Text::npos; });
  Define(functions, "like",
         {.fewest_args = 2, .most_args = 2, .prepare = WithPattern(Matches, LikeToRegex)});
  test("like", MatchesLike);
  const auto any_case = [](const std::string& like) { return "(?i)" + LikeToRegex(like); };
  Define(functions, "ilike",
         {.fewest_args = 2, .most_args = 2, .prepare = WithPattern(Matches, any_case)});
  Define(functions, "rlike regexp_like",
         {.fewest_args = 2, .most_args = 2, .prepare = WithPattern(Matches)});
  Define(functions, "regexp_extract",
         {.fewest_args = 2, .most_args = 3, .prepare = WithPattern(Extract)});
  Define(functions, "regexp_replace",
         {.fewest_args = 2, .most_args = 3, .prepare = WithPattern(ReplaceMatches)});
  // The grammar has turned POSITION(part IN text) around.
  Define(functions, "instr strpos position",
         {2, 2, [](Arguments args) { return PositionOf(args.Text(0), args.Text(1)); }});
  Define(functions, "locate",
         {2, 2, [](Arguments args) { return PositionOf(args.Text(1), args.Text(0)); }});
}

}  // namespace

void DefineTextFunctions(ScalarFunctions& functions) {
  const auto define = [&](std::string_view names, size_t fewest, size_t most, Compute compute) {
    Define(functions, names, {fewest, most, std::move(compute)});
  };
  define("lower lcase", 1, 1, [](Arguments args) { return Datum::String(Lower(args.Text(0))); });
  define("upper ucase", 1, 1,
         [](Arguments args) { return Datum::String(boost::to_upper_copy(args.Text(0))); });
  define("initcap", 1, 1, InitialCapitals);
  define("reverse", 1, 1, Reverse);
  define("length char_length character_length", 1, 1,
         [](Arguments args) { return Datum::Integer(CountCharacters(args.Text(0))); });
  define("substr substring", 2, 3, [](Arguments args) {
    return Datum::String(
        Slice(args.Text(0), args.Count(1), args.size() > 2 ? args.Count(2) : INT32_MAX));
  });
  define("left", 2, 2,
         [](Arguments args) { return Datum::String(Slice(args.Text(0), 1, args.Count(1))); });
  define("right", 2, 2, [](Arguments args) {
    return Datum::String(Slice(args.Text(0), -args.Count(1), args.Count(1)));
  });
  define("trim btrim", 1, 2, [](Arguments args) { return TrimEnds(args, true, true); });
  define("ltrim", 1, 2, [](Arguments args) { return TrimEnds(args, true, false); });
  define("rtrim", 1, 2, [](Arguments args) { return TrimEnds(args, false, true); });
  define("lpad", 2, 3, [](Arguments args) { return Pad(args, true); });
  define("rpad", 2, 3, [](Arguments args) { return Pad(args, false); });
  define("|| concat", 1, SIZE_MAX, [](Arguments args) { return Join(args, 0, ""); });
  Define(functions, "concat_ws",
         {1, SIZE_MAX, [](Arguments args) { return Join(args, 1, args.Text(0)); },
          /*takes_null=*/true});
  define("replace", 2, 3, [](Arguments args) {
    return Bounded(boost::replace_all_copy(Slice(args.Text(0), 1, kLongestResult), args.Text(1),
                                           Replacement(args)));
  });
  define("split_part", 3, 3, SplitPart);
  define("substring_index", 3, 3, SubstringIndex);
  DefineSearches(functions);
}

}  // namespace statstore::estimator

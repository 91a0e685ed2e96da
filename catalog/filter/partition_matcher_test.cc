#include "catalog/filter/partition_matcher.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "catalog/filter/hive_expression.h"
#include "common/bytes.h"
#include "common/error.h"
#include "tests/java_vectors.h"

namespace statstore::catalog {
namespace {

PartitionKeys KeysOf(const std::vector<std::pair<std::string, std::string>>& names_and_types) {
  PartitionKeys keys;
  for (const auto& [name, type] : names_and_types) {
    keys.emplace_back().name = name;
    keys.back().type = type;
  }
  return keys;
}

bool FilterMatches(const std::string& filter, const std::vector<std::string>& values) {
  const PartitionKeys keys =
      KeysOf({{"s", "string"}, {"n", "int"}, {"d", "date"}, {"t", "timestamp"}});
  return PartitionMatcher(ParseFilter(filter), keys, StringDefault::kText)
      .Matches(MakePartitionName(keys, values));
}

TEST(PartitionFilter, CoversTheGrammar) {
  const std::vector<std::string> values{"a_c", "007", "2024-01-02", "2024-01-02 03:04:05"};
  for (const char* filter : {"",
                             " S = \"a_c\" ",
                             "`s` == 'a_c'",
                             "n = 7",
                             "10 > n",
                             "n <> 8 AND n != -7",
                             "n between 7 and 9",
                             "n NOT BETWEEN 8 AND 9",
                             "(n) in (1, 7)",
                             "(S) not in ('x', \"y\")",
                             "(struct(s, n)) in (const struct('x', 7), struct('a_c', 7))",
                             "(struct(s, n)) not in (const struct('a_c', 8))",
                             "n = 1 and s = 'x' or n = 7",
                             "d = 2024-1-2",
                             "d < \"2024-02-01\"",
                             "d = date2024-01-02",
                             "d >= DATE '2024-01-02'",
                             "t > 2024-01-02 03:04:04",
                             "t = TIMESTAMP '2024-01-02 03:04:05.0'",
                             "s like 'a.*'",
                             "s like \".*_c\"",
                             "s like 'a%'",
                             "s like 'a\\_c'",
                             "d like '2024-01.*'",
                             "n != '__HIVE_DEFAULT_PARTITION__'",
                             "s != 'q\\'r'"}) {
    EXPECT_TRUE(FilterMatches(filter, values)) << filter;
  }
  for (const char* filter :
       {"s = 'A_C'", "n > 10", "n = 1 and (s = 'x' or n = 7)", "(n) not in (7)", "s like '%.*'",
        "s like '[a].*'", "s like 'a'", "s like 'a|.*'"}) {
    EXPECT_FALSE(FilterMatches(filter, values)) << filter;
  }
}

TEST(PartitionFilter, TheDefaultPartitionIsNullExceptOnStrings) {
  const std::vector<std::string> nulls(4);
  for (const char* filter : {"n != 1", "n < 1", "(n) not in (1)", "d != 2024-01-01"}) {
    EXPECT_FALSE(FilterMatches(filter, nulls)) << filter;
  }
  EXPECT_TRUE(FilterMatches("s != 'a' and n = '__HIVE_DEFAULT_PARTITION__'", nulls));
}

TEST(PartitionFilter, RefusesWhatItCannotMean) {
  for (const char* filter : {"s in ('a')", "s = 1", "n = '1'", "n = 1.5", "n like '1'", "zz = 1",
                             "d = 'soon'", "d = 2024-02-30", "s = 'open", "(n = 1", "n = 1 n",
                             "n =", "not n = 1", "n = 99999999999999999999"}) {
    EXPECT_THROW(FilterMatches(filter, std::vector<std::string>(4)), Error) << filter;
  }
}

TEST(PartitionFilter, EveryChoiceOfIndexRangesHoldsEveryMatch) {
  const PartitionKeys keys = KeysOf({{"n", "int"}, {"s", "string"}, {"m", "int"}});
  EXPECT_TRUE(rc::check([&] {
    const auto number = rc::gen::element<std::string>("-1", "0", "1", "01", "256");
    const auto text = rc::gen::element<std::string>("a", "ab", std::string("a\0b", 3), "a\1", "b");
    const auto comparison = rc::gen::element<std::string>("=", "=", "=", "<", ">=", "!=");
    const auto term = [&](const std::string& key) {
      if (key != "s") return key + *comparison + *number;
      return *rc::gen::arbitrary<bool>() ? "s" + *comparison + "'" + *text + "'"
                                         : "s like '" + *text + "%'";
    };
    std::string filter = term("n");
    for (const std::string key : {"s", "m", "n"}) {
      const int form = *rc::gen::element(0, 1, 1, 2);
      if (form == 1) filter += " and " + term(key);
      if (form == 2) filter += " and (" + term(key) + " or " + term(key) + ")";
    }
    const PartitionMatcher matcher(ParseFilter(filter), keys, StringDefault::kText);
    for (int i = 0; i < 40; ++i) {
      const std::string name = MakePartitionName(keys, {*number, *text, *number});
      if (!matcher.Matches(name)) continue;
      const std::vector<std::string> indexed = IndexKeysOf(keys, name);
      for (const storage::RangeUnion& choice : matcher.IndexRanges()) {
        RC_ASSERT(std::ranges::any_of(choice, [&](const storage::KeyRange& range) {
          const std::string& key = indexed.at(range.key_position);
          return range.low <= key && key <= range.high.value_or(key);
        }));
      }
    }
  }));
  const PartitionMatcher leading(ParseFilter("s > 'a' and n = 1"), keys, StringDefault::kText);
  ASSERT_EQ(leading.IndexRanges().size(), 1);
  EXPECT_EQ(leading.IndexRanges()[0].at(0).key_position, 3);
}

TEST(PartitionName, AnyValuesComeBackFromTheName) {
  EXPECT_TRUE(rc::check([] {
    const auto text = rc::gen::nonEmpty<std::string>();
    const std::vector<std::string> values{*text, *text};
    const std::string name =
        MakePartitionName(KeysOf({{"a", "string"}, {"b=/", "string"}}), values);
    RC_ASSERT(PartitionValuesOf(name) == values);
    RC_ASSERT(NormalizePartitionName(name) == name);
  }));
  EXPECT_EQ(UnescapePathName("100%-%4%41"), "100%-%4A");
}

std::string Spelled(const Filter& filter) {
  std::string text =
      filter.key + "#" + std::to_string(static_cast<int>(filter.op)) + filter.literal.text;
  for (const Filter& operand : filter.operands) text += "(" + Spelled(operand) + ")";
  return filter.operands.size() == 1 ? Spelled(filter.operands[0]) : text;
}

TEST(HiveExpression, DecodesTheImagesOfEveryKryoVersion) {
  for (const auto& vector : JavaVectors("kryo")) {
    const std::string label(vector.at("expr").as_string());
    Filter expected{.op = Filter::Op::kIsNull, .key = "ds"};
    if (label == "ds = date of 86400000 ms") {
      expected = ParseFilter("ds = 1970-01-02");
    } else if (label != "ds IS NULL") {
      expected = ParseFilter(label.substr(0, label.find(" (")));
    }
    EXPECT_EQ(Spelled(DecodeHiveExpression(BytesOf(vector))), Spelled(expected)) << label;
  }
}

TEST(HiveExpression, DeclinesEveryTruncationAndExtension) {
  for (const auto& vector : JavaVectors("kryo")) {
    const std::string bytes = BytesOf(vector);
    EXPECT_THROW(DecodeHiveExpression(bytes + '\0'), Error);
    for (size_t size = 0; size < bytes.size(); ++size) {
      EXPECT_THROW(DecodeHiveExpression(bytes.substr(0, size)), Error);
    }
  }
}

TEST(HiveExpression, ADateIsTheSameDayInEveryUnambiguousTimeZone) {
  const std::string image = BytesOf(JavaVectors("kryo").at(7));
  const auto date_in_zone = [&](int64_t hours_east) {
    std::string midnight;
    AppendBig(midnight, 86'400'000 - hours_east * 3'600'000);
    const size_t place = image.find(std::string("\0\0\0\0\x05\x26\x5c\0", 8));
    return DecodeHiveExpression(std::string(image).replace(place, 8, midnight)).literal.text;
  };
  for (const int hours : {-9, -5, 1, 11}) EXPECT_EQ(date_in_zone(hours), "1970-01-02");
  for (const int hours : {-10, 13}) EXPECT_THROW(date_in_zone(hours), Error);
}

TEST(HiveExpression, DeclinesWhatSharedObjectsMakeTooDeepOrTooLarge) {
  // A list of lists, each holding the one before it `references` times.
  const auto chain = [](int lists, int references) {
    std::string image = std::string("\1\1\0java.util.ArrayLis\xf4\1", 23);
    AppendVarint(image, lists);
    for (int list = 0; list < lists; ++list) {
      image += std::string("\1\0\1", 3) + static_cast<char>(list == 0 ? 0 : references);
      for (int i = 0; list > 0 && i < references; ++i) {
        image += std::string("\1\0", 2);
        AppendVarint(image, list + 3);
      }
    }
    return image;
  };
  for (const std::string& image : {chain(200'000, 1), chain(100, 2)}) {
    EXPECT_THAT([&] { DecodeHiveExpression(image); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("too large")));
  }
}

TEST(HiveExpression, ADateIsNotComparedWithAStringKeyAsText) {
  const Filter filter = DecodeHiveExpression(BytesOf(JavaVectors("kryo").at(7)));
  EXPECT_THROW(PartitionMatcher(filter, KeysOf({{"ds", "string"}}), StringDefault::kNull), Error);
}

TEST(HiveExpression, MsckTextNamesDirectories) {
  const PartitionKeys keys = KeysOf({{"s", "string"}, {"n", "int"}});
  const Filter filter = DecodeHiveExpression("(s='a%2Fb' AND n='1') OR (s='c' AND n='2')");
  const PartitionMatcher matcher(filter, keys, StringDefault::kNull);
  EXPECT_TRUE(matcher.Matches("s=a%2Fb/n=1"));
  EXPECT_FALSE(matcher.Matches("s=a%2Fb/n=01"));
}

}  // namespace
}  // namespace statstore::catalog

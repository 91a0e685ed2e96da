// libFuzzer's entry to each parser that reads what clients send or tables hold. FUZZ_PARSER chooses
// one, and its seeds are written to the folder FUZZ_CORPUS. A parser may throw Error; anything else
// is a fault.
#include <zstd.h>

#include <cstdlib>
#include <fstream>
#include <functional>
#include <map>

#include "catalog/filter/hive_expression.h"
#include "catalog/filter/partition_matcher.h"
#include "cli/statements.h"
#include "estimator/sql/script.h"
#include "estimator/test_source.h"
#include "fuzz/table_files.h"
#include "security/sasl.h"
#include "server/transport/message_scanner.h"
#include "stats/kll_sketch.h"
#include "stats/ndv_sketch.h"
#include "stats/spark_histogram.h"
#include "stats/synopsis_merge.h"
#include "tests/java_vectors.h"

namespace statstore {
namespace {

using namespace std::string_literals;
using Seeds = std::vector<std::string>;

constexpr std::string_view kFuzzedSynopsisHeader = "SYN\x02";

void Require(bool holds) {
  if (!holds) std::abort();
}

// However the bytes arrive, a message ends in one place.
void FuzzMessage(std::string_view input) {
  using State = server::MessageScanner::State;
  server::MessageScanner whole({});
  server::MessageScanner piecewise({});
  State state = State::kNeedMore;
  for (size_t size = 1; size <= input.size() && state == State::kNeedMore; ++size) {
    state = piecewise.Scan(input.substr(0, size));
  }
  Require(whole.Scan(input) == state);
  Require(state != State::kComplete ||
          (whole.size() == piecewise.size() && whole.size() <= input.size()));
}

void FuzzLogin(std::string_view input) {
  struct Protecting : security::SaslMechanism {
    std::string Step(std::string_view /*token*/) override { return {}; }
    bool complete() const override { return true; }
    bool protects() const override { return true; }
  } mechanism;
  std::string rest(input);
  for (int step = 0; step < 2 && security::SaslMessage::Take(rest);) ++step;
  security::SaslFrames frames(mechanism, 1'000);
  std::string plain;
  frames.Receive(rest.substr(0, rest.size() / 2), plain);
  frames.Receive(rest.substr(rest.size() / 2), plain);
  Require(plain.size() <= rest.size());
}

void MatchPartitions(const catalog::Filter& filter) {
  catalog::PartitionKeys keys;
  for (const auto& [name, type] : std::map<std::string, std::string>{{"amount", "decimal(9,2)"},
                                                                     {"at", "timestamp"},
                                                                     {"day", "date"},
                                                                     {"ds", "string"},
                                                                     {"hr", "int"}}) {
    keys.emplace_back().name = name;
    keys.back().type = type;
  }
  const catalog::PartitionMatcher matcher(filter, keys, catalog::StringDefault::kNull);
  matcher.IndexRanges();
  matcher.Matches("amount=1.5/at=2024-01-02 03%3A04%3A05/day=2024-01-02/ds=abc/hr=7");
}

void FuzzSketch(std::string_view input) {
  if (auto sketch = NdvSketch::Parse(input)) {
    Require(sketch->Merge(NdvSketch::Parse(sketch->Serialize()).value()) &&
            sketch->Estimate() >= 0);
  }
  if (auto sketch = KllSketch::Parse(input)) {
    sketch->Merge(KllSketch::Parse(sketch->Serialize()).value());
    sketch->SortedItems();
  }
  if (const auto histogram = DecodeSparkHistogram(input)) EncodeSparkHistogram(*histogram);
}

// The input is compressed here, since no mutation of compressed bytes would get past zstd.
void FuzzSynopsis(std::string_view input) {
  std::string packed(ZSTD_compressBound(input.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), input.data(), input.size(), 1));
  const auto synopsis = Synopsis::Parse(std::string(kFuzzedSynopsisHeader) + packed);
  if (!synopsis || synopsis->rows > INT64_MAX / 2) return;
  SynopsisMerger merger(2 * synopsis->rows, {});
  merger.Add(*synopsis);
  merger.Add(*synopsis);
  std::move(merger).Finish().SerializeWithinLimit();
}

std::string SynopsisSeed() {
  Synopsis synopsis{.rows = 4, .weights = {1, 3}, .outliers = 1};
  synopsis.AddConstant({"id", "bigint"}, Cell(int64_t{7}));
  synopsis.AddConstant({"name", "string"}, Cell("text"));
  const std::string packed = synopsis.Serialize().substr(kFuzzedSynopsisHeader.size());
  std::string plain(ZSTD_getFrameContentSize(packed.data(), packed.size()), '\0');
  ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size());
  return plain;
}

void FuzzQuery(std::string_view input) {
  estimator::TestSource source;
  source.Add("t", 1'000,
             {{"a", estimator::Integers(1, 1'000, 1'000)}, {"b", estimator::Strings(9, 5)}});
  source.Add("u", 50, {{"a", estimator::Integers(-5, 5, 10, 1)}});
  for (const auto model : {estimator::Model::kDefault, estimator::Model::kHive}) {
    Require(source.Rows(std::string(input), model) >= 0);
    source.Keys(std::string(input), model);
  }
}

void FuzzStatement(std::string_view input) {
  for (const std::string& statement : estimator::SplitSqlScript(input))
    cli::ParseStatement(statement);
}

Seeds JavaSeeds(std::initializer_list<const char*> kinds, Seeds seeds = {}) {
  for (const char* kind : kinds)
    std::ranges::transform(JavaVectors(kind), std::back_inserter(seeds), BytesOf);
  return seeds;
}

std::function<void(std::string_view)> ChooseParser() {
  if (auto parse = FindTableFileParser(std::getenv("FUZZ_PARSER"), std::getenv("FUZZ_TABLES"))) {
    return parse;
  }
  const std::map<std::string, std::pair<std::function<void(std::string_view)>, Seeds>> parsers{
      {"message",
       {FuzzMessage,
        {"\x80\1\0\1\0\0\0\1m\0\0\0\0\x0f\0\1\x0b\0\0\0\1\0\0\0\1x\0"s,
         "\x82\x21\0\1m\x19\x18\1x\0"s, "\0\0\0\6\x82\x21\0\1m\0"s}}},
      {"login", {FuzzLogin, {"\1\0\0\0\5PLAIN\5\0\0\0\4\0u\0p\0\0\0\2hi"s}}},
      {"filter",
       {[](std::string_view text) { MatchPartitions(catalog::ParseFilter(text)); },
        {"ds like 'a.*' and (hr between 1 and 9 or day >= '2024-01-02') and amount in (1.5, 2)",
         "at < timestamp '2024-01-02 03:04:05' or ds != \"x\""}}},
      {"kryo",
       {[](std::string_view image) { MatchPartitions(catalog::DecodeHiveExpression(image)); },
        JavaSeeds({"kryo"})}},
      {"sketch",
       {FuzzSketch, JavaSeeds({"hll", "fm", "kll"}, {EncodeSparkHistogram({10, {{0, 5, 3}}})})}},
      {"synopsis", {FuzzSynopsis, {SynopsisSeed()}}},
      {"query",
       {FuzzQuery,
        {"SELECT b, count(DISTINCT u.a) FROM `t` LEFT JOIN u ON t.a = u.a + 1 WHERE b LIKE 'x%' "
         "GROUP BY 1 LIMIT 5",
         "WITH w AS (SELECT a FROM t UNION SELECT 1.5) SELECT * FROM w WHERE a IN (SELECT a FROM "
         "u) OR a BETWEEN 1 AND 9",
         "SELECT CASE WHEN a > 3 THEN CAST(b AS date) END, row_number() OVER (ORDER BY a) FROM "
         "t"}}},
      {"statement",
       {FuzzStatement,
        {"ANALYZE TABLE d.`t` PARTITION(k='v', h) COMPUTE STATISTICS FOR COLUMNS a, b; -- note\n"
         "DESCRIBE FORMATTED t PARTITION(k=1) a; /* note */ SELECT 1"}}}};
  const auto& [parse, seeds] = parsers.at(std::getenv("FUZZ_PARSER"));
  for (size_t i = 0; i < seeds.size(); ++i) {
    std::ofstream(fmt::format("{}/seed-{}", std::getenv("FUZZ_CORPUS"), i)) << seeds[i];
  }
  return parse;
}

std::function<void(std::string_view)> chosen_parser;

}  // namespace
}  // namespace statstore

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  statstore::chosen_parser = statstore::ChooseParser();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    statstore::chosen_parser({reinterpret_cast<const char*>(data), size});
    return 0;
  } catch (const statstore::Error&) {
    return 0;
  }
}

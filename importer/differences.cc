#include "importer/differences.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/error.h"
#include "stats/basic_stats.h"
#include "stats/decimal.h"
#include "warehouse/location.h"

namespace statstore::importer {
namespace {

template <typename Data>
std::string FiguresOf(const Data& data) {
  const auto count = [](int64_t value) { return std::max<int64_t>(value, -1); };
  std::string text = fmt::format("{}", count(data.numNulls));
  if constexpr (requires { data.lowValue; }) {
    const auto bound = [](bool is_set, const auto& value) -> std::string {
      if (!is_set) return "";
      if constexpr (requires { value.unscaled; }) {
        const auto decimal = Decimal::FromWire(value.unscaled, value.scale);
        return decimal ? decimal->ToString() : "";
      } else if constexpr (requires { value.daysSinceEpoch; }) {
        return std::to_string(value.daysSinceEpoch);
      } else if constexpr (requires { value.secondsSinceEpoch; }) {
        return std::to_string(value.secondsSinceEpoch);
      } else {
        return std::isnan(value) ? "" : fmt::to_string(value + 0);
      }
    };
    text += fmt::format(" {} {} {}", bound(data.__isset.lowValue, data.lowValue),
                        bound(data.__isset.highValue, data.highValue), data.histogram);
  }
  if constexpr (requires { data.numDVs; }) {
    // Hive sends "HL" for no sketch.
    text += fmt::format(" {} {}", count(data.numDVs),
                        data.bitVectors.size() > 2 ? data.bitVectors : "");
  }
  if constexpr (requires { data.maxColLen; }) {
    text += fmt::format(" {} {}", count(data.maxColLen), data.avgColLen >= 0 ? data.avgColLen : -1);
  }
  if constexpr (requires { data.numTrues; }) {
    text += fmt::format(" {} {}", count(data.numTrues), count(data.numFalses));
  }
  return text;
}

// Equal for a timestamp's figures in Hive 2's struct and in Hive 4's.
Parameters FiguresByColumn(const wire::ColumnStatistics& statistics) {
  Parameters figures;
  for (const wire::ColumnStatisticsObj& column : statistics.statsObj) {
    const wire::ColumnStatisticsData& data = column.statsData;
    const auto add = [&](bool is_set, const auto& arm) {
      if (is_set) figures[Lower(column.colName)] = FiguresOf(arm);
    };
    add(data.__isset.booleanStats, data.booleanStats);
    add(data.__isset.longStats, data.longStats);
    add(data.__isset.doubleStats, data.doubleStats);
    add(data.__isset.stringStats, data.stringStats);
    add(data.__isset.binaryStats, data.binaryStats);
    add(data.__isset.decimalStats, data.decimalStats);
    add(data.__isset.dateStats, data.dateStats);
    add(data.__isset.timestampStats, data.timestampStats);
  }
  return figures;
}

class Comparison {
 public:
  template <typename T>
  Comparison& Of(std::string_view part, const T& source, const T& copy) {
    if (!(source == copy)) found_.emplace_back(part);
    return *this;
  }

  Comparison& OfLocation(std::string_view part, const std::string& source,
                         const std::string& copy) {
    return Of(part, source.empty() ? source : Location::Parse(source).ToString(), copy);
  }

  // Values are never repeated, as they may be secret.
  Comparison& OfEach(std::string_view what, const Parameters& source, Parameters copy) {
    for (const auto& [key, value] : source) {
      Of(fmt::format("{} {}", what, key), std::optional<std::string_view>(value),
         FindParameter(copy, key));
      copy.erase(key);
    }
    for (const auto& [key, value] : copy) found_.push_back(fmt::format("{} {}", what, key));
    return *this;
  }

  // The copy may vouch for less than the source does, never for more.
  Comparison& OfParameters(Parameters source, Parameters copy) {
    const Accuracy theirs = Accuracy::Read(source);
    const Accuracy ours = Accuracy::Read(copy);
    if ((theirs.basic || !ours.basic) && std::ranges::includes(theirs.columns, ours.columns)) {
      source.erase(kAccuracyParameter);
      copy.erase(kAccuracyParameter);
    }
    for (const char* filled_in : {"transient_lastDdlTime", "EXTERNAL"}) {
      if (!source.contains(filled_in)) copy.erase(filled_in);
    }
    source.erase("DO_NOT_UPDATE_STATS");
    // A source that is a statstore adds translations, which are derived anew and never stored.
    if (source.contains("spark.sql.statistics.statstore.translated")) {
      for (Parameters* side : {&source, &copy}) {
        std::erase_if(*side, [](const auto& entry) {
          return entry.first.starts_with("spark.sql.statistics.") || entry.first == kNumRows;
        });
      }
    }
    return OfEach("parameter", source, copy);
  }

  // What tables and partitions share.
  template <typename Object>
  Comparison& OfData(const Object& source, const Object& copy) {
    const wire::StorageDescriptor& a = source.sd;
    const wire::StorageDescriptor& b = copy.sd;
    return Of("creation time", source.createTime, copy.createTime)
        .Of("access time", source.lastAccessTime, copy.lastAccessTime)
        .OfParameters(source.parameters, copy.parameters)
        .OfEach("statistics of", FiguresByColumn(source.colStats), FiguresByColumn(copy.colStats))
        .OfLocation("location", a.location, b.location)
        .Of("columns", a.cols, b.cols)
        .Of("format", std::tie(a.inputFormat, a.outputFormat, a.compressed, a.parameters),
            std::tie(b.inputFormat, b.outputFormat, b.compressed, b.parameters))
        .Of("SerDe", a.serdeInfo, b.serdeInfo)
        .Of("buckets", std::tie(a.numBuckets, a.bucketCols, a.sortCols),
            std::tie(b.numBuckets, b.bucketCols, b.sortCols))
        .Of("skew", std::tie(a.skewedInfo, a.storedAsSubDirectories),
            std::tie(b.skewedInfo, b.storedAsSubDirectories));
  }

  Differences Take() { return std::move(found_); }

 private:
  Differences found_;
};

}  // namespace

Differences Compare(const wire::Database& source, const wire::Database& copy) {
  return Comparison()
      .Of("description", source.description, copy.description)
      .Of("owner", source.ownerName, copy.ownerName)
      .Of("creation time", source.createTime, copy.createTime)
      .OfLocation("location", source.locationUri, copy.locationUri)
      .OfLocation("managed location", source.managedLocationUri, copy.managedLocationUri)
      .OfEach("parameter", source.parameters, copy.parameters)
      .Take();
}

Differences Compare(const wire::Table& source, const wire::Table& copy) {
  return Comparison()
      .OfData(source, copy)
      .Of("type", source.tableType, copy.tableType)
      .Of("owner", source.owner, copy.owner)
      .Of("retention", source.retention, copy.retention)
      .Of("partition keys", source.partitionKeys, copy.partitionKeys)
      .Of("view text", std::tie(source.viewOriginalText, source.viewExpandedText),
          std::tie(copy.viewOriginalText, copy.viewExpandedText))
      .Take();
}

Differences Compare(const wire::Partition& source, const wire::Partition& copy) {
  return Comparison().OfData(source, copy).Take();
}

}  // namespace statstore::importer

#include "analyze/formats/iceberg/next_metadata.h"

#include <fmt/format.h>

#include <boost/json.hpp>
#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <chrono>

namespace statstore::analyze {
namespace {

Location NewFileOf(const TableMetadata& table, std::string_view start, std::string_view suffix) {
  const auto chosen = FindParameter(table.properties(), "write.metadata.path");
  const Location directory =
      chosen ? Location::Parse(*chosen)
             : Location::Parse(table.json()["location"].Text()).Child("metadata");
  return directory.Child(
      fmt::format("{}-{}{}", start, to_string(boost::uuids::random_generator()()), suffix));
}

}  // namespace

std::string NextMetadata(const TableMetadata& table, std::string_view previous,
                         const boost::json::object& statistics) {
  const int64_t updated = table.json()["last-updated-ms"].Integer();
  const auto now =
      std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  std::vector<std::string> files;
  for (const Json& entry : table.json()["statistics"].Items()) {
    if (entry["snapshot-id"].Integer() != statistics.at("snapshot-id"))
      files.push_back(entry.Spelling());
  }
  files.push_back(serialize(statistics));
  // The next writer trims the log, and deletes the files if the table says so.
  std::vector<std::string> log;
  for (const Json& entry : table.json()["metadata-log"].Items()) log.push_back(entry.Spelling());
  log.push_back(
      serialize(boost::json::object{{"timestamp-ms", updated}, {"metadata-file", previous}}));

  const Parameters changed{{"last-updated-ms", std::to_string(std::max<int64_t>(now, updated))},
                           {"statistics", fmt::format("[{}]", fmt::join(files, ","))},
                           {"metadata-log", fmt::format("[{}]", fmt::join(log, ","))}};
  std::vector<std::string> members;
  const auto add = [&](std::string_view key, std::string_view json) {
    members.push_back(fmt::format("{}:{}", serialize(boost::json::string(key)), json));
  };
  simdjson::ondemand::parser parser;
  const simdjson::padded_string text(table.text());
  simdjson::ondemand::document document = parser.iterate(text);
  for (auto member : document.get_object()) {
    const std::string key(member.unescaped_key().value());
    if (!changed.contains(key)) add(key, simdjson::to_json_string(member.value()).value());
  }
  for (const auto& [key, json] : changed) add(key, json);
  return fmt::format("{{{}}}", fmt::join(members, ","));
}

Location NextMetadataFile(const TableMetadata& table, const Location& previous) {
  const std::string name = previous.path().substr(previous.path().rfind('/') + 1);
  const int64_t version = ParseNumber<int32_t>(name.substr(0, name.find('-'))).value_or(-1);
  return NewFileOf(table, fmt::format("{:05}", version + 1), ".metadata.json");
}

Location NewStatisticsFile(const TableMetadata& table, int64_t snapshot) {
  return NewFileOf(table, std::to_string(snapshot), ".stats");
}

}  // namespace statstore::analyze

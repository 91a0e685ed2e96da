#include "analyze/formats/discovered_table.h"

#include <cstdlib>

#include "common/text.h"

namespace statstore::analyze {

DiscoveredTable DiscoveredTable::At(const Location& location, const std::string& catalog,
                                    const std::string& database, const std::string& name) {
  DiscoveredTable found;
  wire::Table& table = found.table;
  table.__set_catName(catalog);
  table.dbName = Lower(database);
  table.tableName = Lower(name);
  const char* const user = std::getenv("USER");
  table.__set_owner(user != nullptr ? user : "statstore");
  table.tableType = "EXTERNAL_TABLE";
  table.parameters["EXTERNAL"] = "TRUE";
  table.__isset.sd = table.sd.__isset.serdeInfo = true;
  table.sd.numBuckets = -1;
  table.sd.__set_location(location.ToString());
  return found;
}

void SetClasses(wire::StorageDescriptor& descriptor, const std::string& input,
                const std::string& output, const std::string& serde) {
  descriptor.__set_inputFormat("org.apache.hadoop." + input);
  descriptor.__set_outputFormat("org.apache.hadoop.hive.ql.io." + output);
  descriptor.serdeInfo.__set_serializationLib("org.apache.hadoop.hive." + serde);
}

void SetSparkOnly(std::string_view provider, wire::Table& table) {
  SetClasses(table.sd, "mapred.SequenceFileInputFormat", "HiveSequenceFileOutputFormat",
             kTextSerDe);
  table.sd.serdeInfo.parameters["path"] = table.sd.location;
  table.parameters["spark.sql.sources.provider"] = provider;
}

}  // namespace statstore::analyze

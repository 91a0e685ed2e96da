// Prints a table's row count, and the estimate of each query in a script.
//
//   estimate HOST PORT DATABASE TABLE SCRIPT
#include <iostream>

#include "client/client.h"
#include "estimator/sql_parser.h"
#include "estimator/sql_script.h"

int main(int argc, char** argv) try {
  if (argc != 6) throw std::invalid_argument("usage: estimate HOST PORT DATABASE TABLE SCRIPT");
  statstore::Client client(std::string("thrift://") + argv[1] + ":" + argv[2]);
  statstore::wire::DescribeRequest table;
  table.database = argv[3];
  table.table = argv[4];
  std::cout << "rows: " << client.Describe(table).rows << '\n';
  for (const std::string& query : statstore::estimator::SplitSqlScript(argv[5])) {
    statstore::estimator::ParseQuery(query);  // A syntax error needs no call.
    statstore::wire::EstimatorRequest request;
    request.__set_sql(query);
    request.__set_database(table.database);
    std::cout << "estimate: " << client.Estimate(request).rows << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

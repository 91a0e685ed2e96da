// The service-status calls that every metastore client inherits.

namespace cpp statstore.wire
namespace go statstore.fb303
namespace java io.statstore.fb303
namespace py statstore_thrift.fb303

enum fb_status {
  DEAD = 0
  STARTING = 1
  ALIVE = 2
  STOPPING = 3
  STOPPED = 4
  WARNING = 5
}

service FacebookService {
  string getName()
  string getVersion()
  fb_status getStatus()
  string getStatusDetails()
  // When the server started, in seconds since the epoch.
  i64 aliveSince()
  // Hive's clients send shutdown whenever they close a connection. Neither call has any effect.
  oneway void reinitialize()
  oneway void shutdown()
}

// StatsState, the events that change it, and the bridge's translations between Spark's form and
// Hive's. Start at transition.h. No I/O.
//
// Uses: stats.

// All SQL and libpq: the pool, the migrations, a file of row functions for each subject, and the
// private PostgreSQL. It holds no rules.
//
// Uses: stats.

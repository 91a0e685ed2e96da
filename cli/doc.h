// The `statstore` program: a file for each command, and its output. It uses the estimator only to
// read SQL.
//
// Uses: analyze/distributed, analyze/register, estimator/advice, importer.

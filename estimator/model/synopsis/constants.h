// The numbers that shape the synopsis model's estimates. Guards against overflow and division by
// zero stand where they are needed, and whether a synopsis is used at all is for
// stats/scan_stats.h.
//
// Many are the strength s of a prior, as Shrink uses it: a rate that was seen as passed / tried
// becomes (passed + n x prior) / (tried + n), where n = s / prior is as many rows as would give s
// passes.
//
// How they were chosen. Those marked "Tuned" were set by trial on the queries that
// docs/benchmarks.md names. Each says how much it matters: the change in the geometric mean of the
// q-error when it alone takes another value, over the 1,523 queries on the three real data sets of
// `./dev bench estimates`, with a tenth of their rows sampled so that none is whole. That mean is
// about 1.4, and lower is better. The others follow from the reason that they give.
#pragma once

#include <array>
#include <cstddef>

namespace statstore::estimator {

// Filters: filtered_table.cc.

// A second condition that keeps the share p of a table is expected to keep p^x of the rows that
// passed the first. 1 would be independence.
// Tuned. At 0.7: -0.1%. At 1: +0.1%.
inline constexpr double kDependentExponent = 0.85;
// The strength of that prior, and of the plain statistics' share where few sampled rows pass. Half
// of it applies to a condition on several columns.
// Tuned. At 0.25: +0.3%. At 1: -0.1%.
inline constexpr double kFilterPriorStrength = 0.5;
// With this many passes the sample speaks alone: their relative error is 1 / sqrt(8), or 35%.
// Tuned. At 4: 0%. At 16: 0%.
inline constexpr double kEnoughEvidence = 8;

// Checking an expectation against the sample: reconcile.h.

// Dependent conditions are taken to change a rate by a factor that has a gamma distribution with
// this shape and a mean of 1.
// Tuned. At 1: +0.6%, and on TPC-DS -0.8%.
inline constexpr double kDependenceShape = 0.5;
// The odds of dependence, before the sample is heard.
// Tuned. At 0.25: -0.6%, and on TPC-DS +1.1%. At 1: -0.4%, and on TPC-DS +3.4%.
inline constexpr double kDependenceOdds = 0.1;

// Columns that are computed or aggregated: derived_column.cc and group_table.cc.

// A sample has seen all of a column's values, for all practical purposes, if at most this share of
// its rows have a value of their own. That is the chance that one more row would have a new one.
inline constexpr double kMostUnseenShare = 0.05;
// A group's aggregates are taken from the sample if it has this many rows of the average group. The
// relative error of a count is then a half.
inline constexpr double kLeastRowsPerGroup = 4;

// Lining up keys: alignment.cc.

// Keys form bands by their rows in the unfiltered join: band = log(rows) / log(ratio). Keys of one
// band share a pass rate.
// Tuned. At 2: +0.1%. At 16: +0.7%.
inline constexpr double kBandRatio = 4;
// The same for imputing a count that one table lacks, by the key's rows in the others.
// Tuned. At 1.41: 0%. At 4: 0%.
inline constexpr double kImputationBandRatio = 2;
// A band's imputed count is (its rows + k x the count of the band below) / (its keys + k).
// Tuned. At 1.5: 0%. At 6: 0%.
inline constexpr double kImputationPriorKeys = 3;
// A hash-sampled key stands for 1 / the sampling rate keys. That weight is corrected so that the
// rows add up, by at most this factor.
// Tuned. At 1: 0%. At 4: 0%.
inline constexpr double kMostLightCorrection = 2;
// A region's share of rows that match leans on that of all regions by this many standard errors.
// Tuned. At 1: 0%. At 4: 0%.
inline constexpr double kMatchPriorDraws = 2;
// The ranges that each column of a key is cut into, for keys of one, two and more columns. That
// makes at most 512 regions, so that a sample of 20,000 rows has some in each.
inline constexpr std::array<size_t, 3> kRangesByColumns = {24, 16, 8};

// Choosing the join tree: join_tree.cc.

// Of two keys between the same tables, the one with fewer columns is taken if it has this many
// times the values.
// Tuned. At 1: 0%. At 4: -0.2%.
inline constexpr double kBetterKeyRatio = 2;

// Pass rates by key: key_rates.cc.

// The strength of the table's pass rate as the prior of that of the rows that have a key.
inline constexpr double kBandPriorStrength = 0.25;
// The strength of its band as the prior of a key's. It amounts to a correlation of
// rate / (rate + strength) between two rows of one key.
// Tuned. At 1: 0%. At 4: 0%.
inline constexpr double kKeyPriorStrength = 2;
// The weight of that correlation against the one measured on keys that were sampled twice.
// Tuned. At 0.5: 0%. At 2: 0%.
inline constexpr double kKeyPriorEvidence = 1;
// The result stays between the prior's correlation divided by the first, and the second, so that
// neither a key's own rows nor its band is ever ignored.
inline constexpr double kLeastCorrelationDivisor = 10;
inline constexpr double kMostCorrelation = 0.95;
// The sample's rates are scaled to a total that is known otherwise, by at most this factor.
// Tuned. At 4: 0%. At 16: 0%.
inline constexpr double kMostRescaling = 8;
// Ranges of a key differ in their pass rates by what their chi-square exceeds this many times its
// mean.
// Tuned. At 1: -0.1%. At 4: +0.1%.
inline constexpr double kRegionSignificance = 2;
// The mean fan-out of a region's keys leans on that of all keys as if on this many.
// Tuned. At 5: 0%. At 20: 0%.
inline constexpr double kRegionPriorKeys = 10;

// Summing over keys: key_join.cc.

// The median of a sum of rare and large terms lies far below its mean. So terms are cut down to the
// size at which those above it are expected this often in all. At ln 2 = 0.69, it is as likely as
// not that none of them occurs.
// Tuned. At 0.35: -0.2%. At 1.4: +2.5%.
inline constexpr double kLikelyOccurrences = 0.7;
// Most queries return something. So a sum whose terms are expected e < 1 times is divided by e^x.
// 1 would give its size when it is not empty.
// Tuned. At 0.4: +0.3%. At 1: -0.1%.
inline constexpr double kNonEmptyExponent = 0.8;

// Conditions outside the tree: residual_share.cc.

// With fewer passes, combinations of rows that ignore the tables' filters have a say.
// Tuned. At 5: 0%. At 20: 0%.
inline constexpr double kEnoughPasses = 10;
// The strength of the plain statistics' share as the prior.
// Tuned. At 0.5: -0.2%. At 2: +0.3%.
inline constexpr double kResidualPriorStrength = 1;

// Outer joins and groups: sampled_relation.cc and sampled_groups.cc.

// Below this share of matching rows, the sum over keys gives it. Above, the sampled rows do, as one
// less than a sum near 1 is mostly error. It is the point at which the two shares are equal.
inline constexpr double kSmallMatchedShare = 0.5;
// Chao's estimate of the unseen groups is corrected by its error on the whole table, by at most
// this factor.
// Tuned. At 2: -0.1%. At 8: +0.1%.
inline constexpr double kMostGroupCorrection = 4;

// Limits on work, chosen to keep an estimate within milliseconds. Past them, a cheaper rule
// applies.

// Summing from each variable, and trying every join order, visit up to 2^n sets of tables.
inline constexpr size_t kMostTablesForCare = 6;
// The blocks of a relation, of which each outer join makes up to three from one.
inline constexpr size_t kMostBlocks = 8;
// The conditions between tables that one block tries on the sample.
inline constexpr size_t kMostBlockConditions = 64;
// The combinations of sampled rows that a residual is tried on.
inline constexpr size_t kMostCombinations = 20'000;
// Those that are grouped, times the groups' columns and aggregates.
inline constexpr size_t kMostGroupedValues = 1'200'000;
// What one query remembers of its folds.
inline constexpr size_t kMostRememberedBytes = 128 << 20;
// The terms of an expression, once the columns that it reads are replaced by their definitions.
inline constexpr size_t kMostInlinedTerms = 500;
// Values times terms, for a condition that is evaluated value by value; and the operands of one AND
// or OR.
inline constexpr size_t kMostEvaluationSteps = 4'000'000;
inline constexpr size_t kMostConnectedTerms = 2'000;

}  // namespace statstore::estimator

#include "estimator/relation/answer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace statstore::estimator {
namespace {

constexpr size_t kMostCitations = 24;

void RenderNode(const EstimateNode& node, size_t depth, std::string& text) {
  const std::string indent(depth * 2, ' ');
  const std::string rows = FormatFigure(node.rows);
  const std::string bound = node.upper_bound ? FormatFigure(*node.upper_bound) : rows;
  text +=
      fmt::format("{}{}  [{} {}{}{}]\n", indent, node.operation, rows, rows == "1" ? "row" : "rows",
                  bound != rows || (depth == 0 && node.upper_bound) ? ", at most " + bound : "",
                  node.reasoning.guess ? ", guess" : "");
  text += fmt::format("{}  | rule: {}\n", indent, node.reasoning.rule);
  for (const std::string& input : node.reasoning.inputs) {
    text += fmt::format("{}  | {}\n", indent, input);
  }
  for (const EstimateNode& child : node.children) RenderNode(child, depth + 1, text);
}

}  // namespace

void Reasoning::Cite(std::string input) {
  if (inputs.size() > kMostCitations || std::ranges::find(inputs, input) != inputs.end()) return;
  inputs.push_back(inputs.size() == kMostCitations ? "and more" : std::move(input));
}

void Reasoning::Guess(const std::string& assumption) {
  guess = true;
  Cite("guess: " + assumption);
}

std::string RenderEstimate(const Estimate& estimate) {
  std::string text;
  RenderNode(estimate.root, 0, text);
  if (!estimate.join_order.empty()) {
    text += fmt::format("best join order: {}\n", fmt::join(estimate.join_order, ", "));
  }
  for (const std::string& warning : estimate.warnings) {
    text += fmt::format("warning: {}\n", warning);
  }
  return text;
}

std::string FormatFigure(double figure) {
  if (figure < 100 || figure >= 1e15) return fmt::format("{:.3g}", figure);
  std::string digits = fmt::format("{:.0f}", figure);
  for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return digits;
}

}  // namespace statstore::estimator

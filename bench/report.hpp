// Results as Markdown tables, ready for docs/performance.md.
#pragma once

#include <algorithm>
#include <cstdio>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

namespace gpuscale::bench {

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

inline std::optional<double> ratio(std::optional<double> a, std::optional<double> b) {
  return a && b ? std::optional(*a / *b) : std::nullopt;
}

// A dash for what could not be measured.
inline std::string figure(std::optional<double> value, int decimals = 1) {
  if (!value) return "-";
  char text[32];
  std::snprintf(text, sizeof text, "%.*f", decimals, *value);
  return text;
}

inline void print_row(const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) std::cout << "| " << cell << ' ';
  std::cout << '|' << std::endl;
}

inline void print_heading(const std::string& title, const std::vector<std::string>& columns) {
  std::cout << '\n' << title << "\n\n";
  print_row(columns);
  print_row(std::vector<std::string>(columns.size(), "---"));
}

}  // namespace gpuscale::bench

#pragma once

#include <algorithm>

namespace gs {

// Samples [first, first + count).
struct Span {
  int first = 0;
  int count = 0;

  constexpr int end() const { return first + count; }

  bool operator==(const Span&) const = default;
};

// The smallest span that holds both; an empty one adds nothing.
constexpr Span join(Span a, Span b) {
  if (a.count == 0 || b.count == 0) return a.count == 0 ? b : a;
  const int first = std::min(a.first, b.first);
  return {first, std::max(a.end(), b.end()) - first};
}

}  // namespace gs

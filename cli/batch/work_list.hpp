#pragma once

#include <vector>

#include "batch/input_list.hpp"
#include "report/console.hpp"
#include "write/name_pattern.hpp"
#include "write/output_rules.hpp"

namespace gpuscale::cli {

// The work of one run, checked as far as names allow before any of it starts.
struct WorkList {
  NamePattern pattern;
  OutputRules rules;
  std::vector<InputPath> inputs{};  // this shard's
  bool has_many_inputs = false;     // in all shards

  [[nodiscard]] NamePattern names_for(const InputPath& input) const;
};

// Throws UsageError if the output's name or type does not suit the options.
NamePattern checked_pattern(const Settings& settings);

// Throws UsageError if two inputs would give one output, or one would be overwritten.
WorkList make_work_list(const Settings& settings, const NamePattern& pattern, Console& console,
                        const OnInput& on_input);

}  // namespace gpuscale::cli

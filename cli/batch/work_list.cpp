#include "batch/work_list.hpp"

#include <unistd.h>

#include <map>
#include <set>
#include <string>
#include <system_error>

#include "base/errors.hpp"
#include "job/job.hpp"

namespace gpuscale::cli {
namespace fs = std::filesystem;
namespace {

using Field = NamePattern::Field;

std::optional<FileId> input_id(const InputPath& input) {
  return id_of(input.path == "-" ? "/dev/stdin" : input.path);
}

// A run that writes beside its inputs finds its own outputs when it is resumed.
void drop_earlier_outputs(WorkList& work) {
  std::set<FileId> outputs;
  for (const InputPath& input : work.inputs) {
    const std::optional<FileId> output = id_of(work.names_for(input).text());
    if (output && output != input_id(input)) outputs.insert(*output);
  }
  std::erase_if(work.inputs, [&](const InputPath& input) {
    const std::optional<FileId> id = input_id(input);
    return id && outputs.contains(*id);
  });
}

void check_outputs(const WorkList& work, Console& console) {
  constexpr size_t kMostListed = 10;
  std::map<std::string, const InputPath*> writers;
  size_t clashes = 0;
  for (const InputPath& input : work.inputs) {
    const fs::path output = work.names_for(input).text();
    if (output.empty() || !input.error.empty()) continue;
    if (const std::optional<FileId> id = id_of(output);
        id && output != "-" && work.rules.inputs.contains(*id)) {
      throw UsageError("the output would overwrite the input " + output.string());
    }
    const auto [writer, is_first] = writers.emplace(output.lexically_normal(), &input);
    if (is_first || ++clashes > kMostListed) continue;
    console.error(writer->second->path + " and " + input.path + " would both be written to " +
                  output.string());
  }
  if (clashes == 0) return;
  throw UsageError("nothing was done, because " + std::to_string(clashes) +
                   (clashes == 1 ? " name clashes" : " names clash") +
                   "; {name}, {ext} and {dir} in the output's name tell inputs apart");
}

}  // namespace

NamePattern WorkList::names_for(const InputPath& input) const {
  return pattern.with_input(input.folder(), input.path.substr(input.below));
}

NamePattern checked_pattern(const Settings& settings) {
  std::error_code missing;
  const bool is_folder = settings.output != "-" && !settings.output.ends_with('/') &&
                         fs::is_directory(settings.output, missing) &&
                         !fs::path(settings.output).has_extension();
  NamePattern pattern(settings.output + (is_folder ? "/" : ""));
  if (!pattern.text().ends_with("{ext}")) checked_type(settings, pattern);
  if (settings.rungs.size() > 1 && !settings.discard && !pattern.has(Field::kWidth) &&
      !pattern.has(Field::kHeight)) {
    throw UsageError("several sizes need {width} or {height} in the output's name");
  }
  if (settings.output == "-" && isatty(STDOUT_FILENO) != 0) {
    throw UsageError("-o - writes raw video, so send it to a pipe or a file");
  }
  return pattern;
}

WorkList make_work_list(const Settings& settings, const NamePattern& pattern, Console& console) {
  const Warn warn = [&](const std::string& message) { console.warning(message); };
  WorkList work{pattern,
                {settings.on_existing, !pattern.is_complete()},
                list_inputs(settings, pattern.fixed_folder(), warn)};
  if (work.inputs.empty()) {
    const bool may_be_deeper = !settings.recursive && settings.list.empty();
    throw std::runtime_error(std::string("found no picture or video") +
                             (may_be_deeper ? "; --recursive looks in subfolders" : ""));
  }
  if (settings.on_existing == OnExisting::kSkip) drop_earlier_outputs(work);
  for (const InputPath& input : work.inputs) {
    if (const std::optional<FileId> id = input_id(input)) work.rules.inputs.insert(*id);
  }
  check_outputs(work, console);

  work.has_many_inputs = work.inputs.size() > 1;
  std::vector<InputPath> share;
  for (size_t index = settings.shard; index < work.inputs.size(); index += settings.shards) {
    share.push_back(std::move(work.inputs[index]));
  }
  work.inputs = std::move(share);
  return work;
}

}  // namespace gpuscale::cli

#include "batch/work_list.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <system_error>

#include "base/errors.hpp"
#include "base/layouts.hpp"
#include "job/job.hpp"

namespace gpuscale::cli {
namespace fs = std::filesystem;
namespace {

using Field = NamePattern::Field;

std::optional<FileId> input_id(const InputPath& input) {
  return id_of(input.path == "-" ? "/dev/stdin" : input.path);
}

bool names_package(const NamePattern& pattern) {
  return packaging_of(pattern.text()) != Packaging::kNone;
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

bool has_extension(const InputPath& input, const char* extensions) {
  return av_match_ext(plain_name(input.path).c_str(), extensions) != 0;
}

// An icon holds no more than 256 pixels a side, and a raw file no picture of ours.
bool can_write_own_type(const InputPath& input) {
  try {
    const Container type(plain_name(input.path), "");
    return !type.is_nothing() && !type.is_package() && !has_extension(input, "ico,cur,dng");
  } catch (const UsageError&) {
    return false;
  }
}

// One that cannot be read is reported in its turn.
std::string type_in_place_of(const InputPath& path, const Settings& settings) {
  try {
    const Input input(path.path, settings.options);
    if (!input.is_picture() && !has_extension(path, "ico,cur"))
      return input.is_animation() ? "webp" : "mp4";
    const auto layout = static_cast<AVPixelFormat>(input.video().parameters->format);
    return has_extension(path, "ico,cur") ||
                   (layout != AV_PIX_FMT_NONE && has_flag(layout, AV_PIX_FMT_FLAG_ALPHA))
               ? "png"
               : "jpg";
  } catch (const AvError&) {
    return "jpg";
  }
}

// a.heic becomes a.jpg, or a.heic.jpg if another input has that name.
void choose_other_types(WorkList& work, const Settings& settings) {
  std::map<fs::path, bool> can_write;  // by extension
  std::set<std::string> taken;
  for (const InputPath& input : work.inputs) taken.insert(work.names_for(input).text());
  for (InputPath& input : work.inputs) {
    if (!input.error.empty() || is_pipe(input.path)) continue;
    const fs::path own = fs::path(input.path).extension();
    if (!can_write.contains(own)) can_write[own] = can_write_own_type(input);
    if (can_write[own]) continue;
    input.extension = type_in_place_of(input, settings);
    if (!taken.insert(work.names_for(input).text()).second && !own.empty())
      input.extension = own.string().substr(1) + '.' + input.extension;
  }
}

// A phone saves a moment of film under its photograph's name.
void drop_films_of_live_photos(WorkList& work, const Warn& warn) {
  const auto key_of = [&](const InputPath& input) {
    return std::pair(fs::path(input.path).replace_extension(), work.names_for(input).text());
  };
  std::set<std::pair<fs::path, std::string>> stills;
  const bool has_films = std::ranges::any_of(
      work.inputs, [](const InputPath& input) { return has_extension(input, "mov,mp4"); });
  for (const InputPath& input : work.inputs) {
    if (has_films && has_extension(input, "jpg,jpeg,heic,heif")) stills.insert(key_of(input));
  }
  std::erase_if(work.inputs, [&](const InputPath& input) {
    if (work.pattern.text().empty() || !has_extension(input, "mov,mp4") ||
        !stills.contains(key_of(input)))
      return false;
    warn("passing over " + input.path + ", the film of a Live Photo");
    return true;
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
  return pattern.with_input(input.folder(), input.path.substr(input.below), input.extension);
}

NamePattern checked_pattern(const Settings& settings) {
  std::error_code missing;
  const bool is_folder = settings.output != "-" && !settings.output.ends_with('/') &&
                         fs::is_directory(settings.output, missing) &&
                         !fs::path(settings.output).has_extension();
  NamePattern pattern(settings.output + (is_folder ? "/" : ""));
  if (!pattern.text().ends_with("{ext}")) checked_type(settings, pattern);
  if (settings.rungs.size() > 1 && !settings.discard && !names_package(pattern) &&
      !pattern.has(Field::kWidth) && !pattern.has(Field::kHeight)) {
    throw UsageError("several sizes need {width} or {height} in the output's name");
  }
  if (settings.output == "-" && isatty(STDOUT_FILENO) != 0) {
    throw UsageError("-o - writes video, so send it to a pipe or a file");
  }
  return pattern;
}

WorkList make_work_list(const Settings& settings, const NamePattern& pattern, Console& console,
                        const OnInput& on_input) {
  const Warn warn = [&](const std::string& message) { console.warning(message); };
  WorkList work{pattern,
                {settings.on_existing, !pattern.is_complete() || names_package(pattern)},
                list_inputs(settings, pattern.fixed_folder(), warn, on_input)};
  if (work.inputs.empty()) {
    const bool may_be_deeper = !settings.recursive && settings.list.empty();
    throw std::runtime_error(std::string("found no picture or video") +
                             (may_be_deeper ? "; --recursive looks in subfolders" : ""));
  }
  if (pattern.text().ends_with(".{ext}")) choose_other_types(work, settings);
  drop_films_of_live_photos(work, warn);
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

#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "command/settings.hpp"
#include "read/input.hpp"
#include "read/video_reader.hpp"
#include "report/console.hpp"
#include "report/progress.hpp"
#include "report/record.hpp"
#include "scale/output_spec.hpp"
#include "write/name_pattern.hpp"
#include "write/output_rules.hpp"

namespace gpuscale::cli {

// The type that the names' extension stands for. Throws UsageError if the settings do not suit it.
Container checked_type(const Settings& settings, const NamePattern& names);

// What the jobs of one batch share.
struct BatchState {
  const Settings& settings;
  const OutputRules& rules;
  Console& console;
  Progress& progress;
  bool has_many_inputs;
};

// One input on its way to its outputs: what its threads share, and what they report.
class Job {
 public:
  // `names` has been given the input's name.
  Job(const BatchState& batch, std::filesystem::path path, NamePattern names);

  // False if the names alone show that there is nothing to do.
  bool open();

  [[nodiscard]] const Settings& settings() const { return batch_.settings; }
  [[nodiscard]] const OutputRules& rules() const { return batch_.rules; }
  [[nodiscard]] const NamePattern& names() const { return names_; }

  // The container and the input are there once open() has returned true.
  [[nodiscard]] const Container& container() const { return *container_; }
  [[nodiscard]] Input& input() { return *input_; }

  // One picture, or a still's pages: no film.
  [[nodiscard]] bool makes_pictures_in_turn() const;

  [[nodiscard]] VideoReader::Callbacks reader_callbacks();

  [[nodiscard]] FieldPolicy field_policy(const AVFrame& first) const;

  // The outputs that are to be written, going by the reader's first frame. Adds them to the record.
  std::vector<OutputSpec> specify_outputs(const VideoReader& reader, const AVFrame& first,
                                          const ThreadResources& resources);

  [[noreturn]] void fail_for_lack_of_frames() const;

  // For any thread. A warning is given once, however many rungs or frames have it.
  [[nodiscard]] Warn warner();

  // For the thread that runs the job. A text is printed if it is not the same as the last.
  void explain(const std::string& text);
  void count_frame(const AVFrame& frame);
  Record& record() { return record_; }

  // Each ends the job, and gives its record.
  Record succeed();
  Record fail(const std::string& error);

 private:
  [[nodiscard]] OutputRequest request_for(const Options& rung, const AVFrame& first) const;
  std::vector<OutputSpec> keep_wanted(std::vector<OutputSpec> specs);
  void record_output(const OutputSpec& spec);
  bool wants_rgb(const AVFrame& frame);
  void warn(const std::string& message);
  [[nodiscard]] std::string naming_input(const std::string& message) const;
  Record end();

  const BatchState& batch_;
  std::filesystem::path path_;
  NamePattern names_;
  std::unique_ptr<Container> container_;
  std::unique_ptr<Input> input_;
  bool has_specs_ = false;
  std::optional<std::pair<int, int>> rgb_size_;  // of the JPEGs that are only converted
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();

  std::mutex warnings_mutex_;
  Record record_;
  std::string explained_;
  double share_done_ = 0;
};

}  // namespace gpuscale::cli

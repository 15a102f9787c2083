#include "report/json_report.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

namespace gpuscale::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array kStatusNames = {"done", "skipped", "failed"};

Json to_json(const Record& record) {
  Json json = {{"input", record.input},
               {"status", kStatusNames.at(static_cast<size_t>(record.status))},
               {"warnings", record.warnings}};
  if (record.status == Record::Status::kFailed) json["error"] = record.error;
  if (record.status != Record::Status::kDone) return json;

  json["device"] = record.device;
  json["decoder"] = record.decoder;
  json["segments"] = record.segments;
  json["frames"] = record.frames;
  json["seconds"] = std::round(record.seconds * 1000) / 1000;
  json["outputs"] = Json::array();
  for (const Record::Output& output : record.outputs) {
    json["outputs"].push_back({{"path", output.path},
                               {"width", output.width},
                               {"height", output.height},
                               {"format", output.format},
                               {"encoder", output.encoder}});
    if (!output.why_not_nvenc.empty())
      json["outputs"].back()["why_not_nvenc"] = output.why_not_nvenc;
  }
  return json;
}

}  // namespace

JsonReport::JsonReport(Console& console)
    : console_(console), if_ended_by_force_([this] { close(); }) {
  console_.print("{\"files\":[\n", true);
}

void JsonReport::close() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(is_closed_, true)) return;
  std::string end = held_.empty() ? "]" : held_ + "\n]";
  for (size_t status = 0; status < counts_.size(); ++status) {
    end.append(",\"").append(kStatusNames[status]).append("\":");
    end += std::to_string(counts_[status]);
  }
  console_.print(end + "}\n", true);
}

void JsonReport::add(const Record& record) {
  // A name need not be UTF-8, and JSON must be.
  const Json json = to_json(record);
  std::string line = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  // JSON lets most control codes stand, so such a line is written in ASCII.
  if (printable(line) != line) line = json.dump(-1, ' ', true, Json::error_handler_t::replace);
  const std::scoped_lock lock(mutex_);
  if (is_closed_) return;
  if (!held_.empty()) console_.print(held_ + ",\n", true);
  held_ = std::move(line);
  ++counts_.at(static_cast<size_t>(record.status));
}

}  // namespace gpuscale::cli

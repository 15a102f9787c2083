#include "job.hpp"

#include <sstream>

namespace gpuscale::bench {
namespace {

test::Description description_at(const std::vector<std::string>& fields, size_t first) {
  if (fields.size() < first + 2) throw std::runtime_error("a job is FORMAT:WxH:FORMAT:WxH");
  const auto image = derive_output(make_image("gray", 1, 1), {{"size", fields[first + 1]}});
  return {fields[first], image.width, image.height};
}

}  // namespace

Job::Job(const std::vector<std::string>& fields)
    : source(description_at(fields, 0)), output(description_at(fields, 2)) {
  for (size_t index = 4; index < fields.size(); ++index) {
    const size_t equals = fields[index].find('=');
    const std::string name = fields[index].substr(0, equals);
    const std::string value = fields[index].substr(equals + 1);
    if (name == "dolby_vision") {
      source = source.with(fields[index] + (value == "5" ? " matrix=15" : " transfer=hlg"));
    } else {
      options.emplace_back(name, value);
    }
  }
}

Options Job::all_options() const {
  Options all{{"format", output.format->name},
              {"size", std::to_string(output.width) + "x" + std::to_string(output.height)}};
  for (const auto& [name, value] : options) all.set(name, value);
  return all;
}

Plan Job::plan_on(const Device& device) const {
  const Options all = all_options();
  return {device, source.image(), derive_output(source.image(), all), all};
}

std::string Job::label() const {
  std::ostringstream text;
  text << source.format->name << ' ' << source.width << 'x' << source.height << " -> ";
  if (output.format != source.format) text << output.format->name << ' ';
  text << output.width << 'x' << output.height;
  if (source.tags.dolby_vision != 0) text << " dolby_vision=" << source.tags.dolby_vision;
  for (const auto& [name, value] : options) text << ' ' << name << '=' << value;
  return text.str();
}

Job parse_job(const std::string& text) {
  std::vector<std::string> fields;
  std::istringstream stream(text);
  for (std::string field; std::getline(stream, field, ':');) fields.push_back(field);
  return Job(fields);
}

std::vector<Job> standard_jobs(const std::string& format) {
  std::vector<Job> jobs;
  for (const auto& [from, to] : {std::pair{"1920x1080", "3840x2160"},
                                 {"3840x2160", "1920x1080"},
                                 {"1920x1080", "1280x720"},
                                 {"3840x2160", "1280x720"},
                                 {"3840x2160", "7680x4320"}}) {
    jobs.emplace_back(std::vector<std::string>{format, from, format, to});
  }
  return jobs;
}

std::vector<Job> filter_jobs() {
  std::vector<Job> jobs = standard_jobs("nv12");
  for (const auto& [from, to] : {std::pair{"1918x802", "3836x1604"},
                                 {"4096x1716", "1998x838"},
                                 {"1920x1080", "1366x768"},
                                 {"3840x2160", "854x480"},
                                 {"1366x768", "2562x1442"}}) {
    jobs.emplace_back(std::vector<std::string>{"nv12", from, "nv12", to});
  }
  return jobs;
}

std::vector<Job> colour_jobs() {
  return {parse_job("nv12:3840x2160:rgba:3840x2160"),
          parse_job("nv12:3840x2160:rgba:1920x1080"),
          parse_job("p010:3840x2160:nv12:1920x1080"),
          parse_job("p010:3840x2160:nv12:1920x1080:in_transfer=pq:tonemap=bt2390"),
          parse_job("p010:3840x2160:nv12:1920x1080:in_transfer=pq:tonemap=auto"),
          parse_job("p010:3840x2160:nv12:3840x2160:in_transfer=pq:tonemap=auto"),
          parse_job("p010:3840x2160:nv12:1920x1080:in_transfer=hlg:tonemap=auto"),
          parse_job("p010:3840x2160:nv12:1920x1080:dolby_vision=5:tonemap=auto"),
          parse_job("p010:3840x2160:nv12:3840x2160:dolby_vision=5:tonemap=auto"),
          parse_job("p010:3840x2160:nv12:1920x1080:dolby_vision=8:tonemap=auto")};
}

std::vector<Job> corner_jobs() {
  return {parse_job("nv12:3840x2160:nv12:1920x1080:linear=1"),
          parse_job("nv12:1920x1080:nv12:3840x2160:antiring=1"),
          parse_job("yuva420p:1920x1080:yuva420p:1280x720"),
          parse_job("yuvj420p:6000x4000:rgb24:224x224"),
          parse_job("nv12:1920x1080:gbrpf32:640x640:fit=pad")};
}

std::vector<Job> ladder_jobs() {
  return {parse_job("nv12:3840x2160:nv12:1920x1080"), parse_job("nv12:3840x2160:nv12:1280x720"),
          parse_job("nv12:3840x2160:nv12:640x360")};
}

std::vector<Job> cpu_colour_jobs() {
  return {parse_job("yuv420p:3840x2160:yuv420p:1920x1080:linear=1"),
          parse_job("yuv420p:1920x1080:yuv420p:3840x2160:linear=1"),
          parse_job("gbrp:4032x3024:gbrp:512x384:linear=1"),
          parse_job("yuv420p:1920x1080:gbrp:1920x1080"),
          parse_job("yuv420p:3840x2160:gbrp:1280x720"),
          parse_job("gbrp:1920x1080:yuv420p:1920x1080"),
          parse_job("yuv420p:1920x1080:yuv420p:1920x1080:range=full"),
          parse_job("yuv420p:720x576:yuv420p:1440x1080:matrix=bt709:primaries=bt709"),
          parse_job("yuv420p:1920x1080:yuv420p:1920x1080:in_matrix=bt470bg:matrix=bt709"),
          parse_job("yuv420p:1920x1080:yuv420p10:1920x1080:matrix=bt2020nc:primaries=bt2020"),
          parse_job("yuv420p10:3840x2160:yuv420p10:1920x1080:in_transfer=hlg:transfer=pq")};
}

}  // namespace gpuscale::bench

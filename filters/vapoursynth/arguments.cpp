#include "arguments.hpp"

#include <charconv>
#include <map>
#include <stdexcept>
#include <string>

#include "formats.hpp"

namespace gpuscale::vapoursynth {
namespace {

using Arguments = std::map<std::string, std::string>;

std::string text_of(const VSAPI& api, const VSMap* given, const char* name) {
  const int type = api.mapNumElements(given, name) == 1 ? api.mapGetType(given, name) : ptUnset;
  if (type == ptData) return api.mapGetData(given, name, 0, nullptr);
  if (type == ptInt) return std::to_string(api.mapGetInt(given, name, 0, nullptr));
  if (type != ptFloat) throw std::runtime_error(std::string(name) + " takes one number or string");
  char text[32];
  const double value = api.mapGetFloat(given, name, 0, nullptr);
  return {text, std::to_chars(std::begin(text), std::end(text), value).ptr};
}

const char* format_with_id(const Host& host, int64_t id) {
  VSVideoFormat format{};
  if (!host.api->getVideoFormatByID(&format, static_cast<uint32_t>(id), host.core) ||
      format.colorFamily == cfUndefined) {
    throw std::runtime_error("unknown format " + std::to_string(id));
  }
  return name_of(host, format);
}

// As in `resize`, a side that is left out is the clip's.
std::string take_side(Arguments& arguments, const std::string& name, int clips_own) {
  if (auto side = arguments.extract(name)) return side.mapped();
  if (clips_own == 0) throw std::runtime_error("the clip's size varies, so give " + name + " too");
  return std::to_string(clips_own);
}

}  // namespace

Options read_arguments(const Host& host, const VSMap* given, const VSVideoInfo& clip) {
  const VSAPI& api = *host.api;
  Arguments arguments;
  for (int index = 0; index < api.mapNumKeys(given); ++index) {
    const std::string name = api.mapGetKey(given, index);
    if (name != "clip") arguments[name] = text_of(api, given, name.c_str());
  }
  if (arguments.contains("format")) {
    arguments["format"] = format_with_id(host, api.mapGetInt(given, "format", 0, nullptr));
  }
  if (arguments.contains("width") || arguments.contains("height")) {
    if (arguments.contains("size") || arguments.contains("factor")) {
      throw std::runtime_error("give width and height, or size, or factor");
    }
    const std::string width = take_side(arguments, "width", clip.width);
    arguments["size"] = width + "x" + take_side(arguments, "height", clip.height);
  }

  // VapourSynth already works on one frame for each core.
  Options options{{"threads", "1"}};
  for (const auto& [name, value] : arguments) options.set(name, value);
  return options;
}

}  // namespace gpuscale::vapoursynth

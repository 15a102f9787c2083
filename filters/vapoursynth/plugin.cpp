// What VapourSynth calls. No exception leaves these functions.
#include <cstdio>
#include <string_view>

#include "arguments.hpp"
#include "filter.hpp"

namespace gpuscale::vapoursynth {
namespace {

// Built without allocating, since the failure may be a lack of memory.
struct Message {
  explicit Message(const std::exception& error) {
    std::snprintf(text, sizeof text, "gpuscale: %s", error.what());
  }

  char text[1280];
};

const VSFrame* VS_CC get_frame(int number, int reason, void* instance, void** /*frame_data*/,
                               VSFrameContext* context, VSCore* core, const VSAPI* api) noexcept {
  const auto& filter = *static_cast<const Filter*>(instance);
  if (reason == arInitial) api->requestFrameFilter(number, filter.clip(), context);
  if (reason != arAllFramesReady) return nullptr;
  try {
    const auto source = own({api, core}, api->getFrameFilter(number, filter.clip(), context));
    return filter.convert(source.get()).release();
  } catch (const std::exception& error) {
    api->setFilterError(Message(error).text, context);
    return nullptr;
  }
}

void VS_CC free_filter(void* instance, VSCore* /*core*/, const VSAPI* /*api*/) noexcept {
  delete static_cast<Filter*>(instance);
}

void VS_CC create_filter(const VSMap* given, VSMap* result, void* function, VSCore* core,
                         const VSAPI* api) noexcept {
  const auto* name = static_cast<const char*>(function);
  try {
    const Host host{api, core};
    auto clip = own(host, api->mapGetNode(given, "clip", 0, nullptr));
    Options options = read_arguments(host, given, *api->getVideoInfo(clip.get()));
    if (std::string_view(name) == "Tonemap" && !options.has("tonemap"))
      options.set("tonemap", "auto");

    auto* filter = new Filter(host, std::move(clip), std::move(options));
    const VSFilterDependency source{filter->clip(), rpStrictSpatial};
    api->createVideoFilter(result, name, &filter->output_info(), get_frame, free_filter, fmParallel,
                           &source, 1, filter, core);
  } catch (const std::exception& error) {
    api->mapSetError(result, Message(error).text);
  }
}

}  // namespace
}  // namespace gpuscale::vapoursynth

// NOLINTNEXTLINE(readability-identifier-naming): the host's name
VS_EXTERNAL_API(void) VapourSynthPluginInit2(VSPlugin* plugin, const VSPLUGINAPI* api) {
  api->configPlugin("gpuscale.gpuscale", "gpuscale", "Scaling and colour on CUDA or the CPU",
                    VS_MAKE_VERSION(GPUSCALE_VERSION_MAJOR, GPUSCALE_VERSION_MINOR),
                    VAPOURSYNTH_API_VERSION, 0, plugin);
  // `any` lets every option through, as a number or a string, for the library to check.
  for (const char* name : {"Scale", "Tonemap"}) {
    api->registerFunction(name, "clip:vnode;width:int:opt;height:int:opt;format:int:opt;any",
                          "clip:vnode;", gpuscale::vapoursynth::create_filter,
                          const_cast<char*>(name), plugin);
  }
}

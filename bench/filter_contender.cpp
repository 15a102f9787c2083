#include <cuda.h>

extern "C" {
#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>
#include <libavutil/mem.h>
#include <libavutil/pixdesc.h>
}

#include "contenders.hpp"

namespace gpuscale::bench {
namespace {

struct AvFree {
  void operator()(AVBufferRef* buffer) const { av_buffer_unref(&buffer); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVFilterGraph* graph) const { avfilter_graph_free(&graph); }
  void operator()(AVBufferSrcParameters* parameters) const { av_free(parameters); }
};

template <class Object>
using AvPtr = std::unique_ptr<Object, AvFree>;

template <class Object>
Object* allocated(Object* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

void check_av(int status) {
  if (status >= 0) return;
  char message[AV_ERROR_MAX_STRING_SIZE];
  throw std::runtime_error(av_make_error_string(message, sizeof message, status));
}

// FFmpeg's view of the rig's context, stream and source format.
AvPtr<AVBufferRef> make_frames_context(const Rig& rig) {
  const AvPtr<AVBufferRef> device(allocated(av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA)));
  auto* cuda =
      static_cast<AVCUDADeviceContext*>(reinterpret_cast<AVHWDeviceContext*>(device->data)->hwctx);
  cuda->cuda_ctx = test::cuda::current_context();
  cuda->stream = rig.stream.get();
  check_av(av_hwdevice_ctx_init(device.get()));

  AvPtr<AVBufferRef> frames(allocated(av_hwframe_ctx_alloc(device.get())));
  auto* pool = reinterpret_cast<AVHWFramesContext*>(frames->data);
  pool->format = AV_PIX_FMT_CUDA;
  pool->sw_format = av_get_pix_fmt(rig.job.source.format->name.c_str());
  pool->width = rig.job.source.width;
  pool->height = rig.job.source.height;
  check_av(av_hwframe_ctx_init(frames.get()));
  return frames;
}

class FilterGraph {
 public:
  FilterGraph(const Rig& rig, const std::string& filter) {
    const AvPtr<AVBufferRef> frames = make_frames_context(rig);
    for (int buffer = 0; buffer < kBuffers; ++buffer) {
      AVFrame* frame = sources_.emplace_back(allocated(av_frame_alloc())).get();
      check_av(av_hwframe_get_buffer(frames.get(), frame, 0));
      fill(*frame, rig.sources[buffer], rig.job.source);
      outputs_.emplace_back(allocated(av_frame_alloc()));
    }

    source_ =
        allocated(avfilter_graph_alloc_filter(graph_.get(), avfilter_get_by_name("buffer"), "in"));
    const AvPtr<AVBufferSrcParameters> parameters(allocated(av_buffersrc_parameters_alloc()));
    parameters->format = AV_PIX_FMT_CUDA;
    parameters->width = rig.job.source.width;
    parameters->height = rig.job.source.height;
    parameters->time_base = {1, 25};
    parameters->hw_frames_ctx = frames.get();
    check_av(av_buffersrc_parameters_set(source_, parameters.get()));
    check_av(avfilter_init_str(source_, nullptr));

    const size_t equals = filter.find('=');
    AVFilterContext* timed = append(source_, filter.substr(0, equals), filter.substr(equals + 1));
    sink_ = append(timed, "buffersink", "");
    check_av(avfilter_graph_config(graph_.get(), nullptr));
  }

  // Holding the outputs makes the filter's pool go round as many buffers as everyone else.
  void run(int buffer) {
    av_frame_unref(outputs_[buffer].get());
    sources_[buffer]->pts = frames_run_++;
    check_av(av_buffersrc_write_frame(source_, sources_[buffer].get()));
    check_av(av_buffersink_get_frame(sink_, outputs_[buffer].get()));
  }

 private:
  static void fill(const AVFrame& frame, const gpuscale_frame& from,
                   const test::Description& picture) {
    int plane = 0;
    for (const gpuscale_plane_size& size : picture.planes()) {
      check_cuda(cudaMemcpy2D(frame.data[plane], frame.linesize[plane], from.data[plane],
                              from.pitch[plane], size.row_bytes, size.rows,
                              cudaMemcpyDeviceToDevice));
      ++plane;
    }
    test::cuda::wait_for(nullptr);
  }

  AVFilterContext* append(AVFilterContext* previous, const std::string& name,
                          const std::string& arguments) {
    AVFilterContext* added = nullptr;
    check_av(avfilter_graph_create_filter(&added, avfilter_get_by_name(name.c_str()), name.c_str(),
                                          arguments.c_str(), nullptr, graph_.get()));
    check_av(avfilter_link(previous, 0, added, 0));
    return added;
  }

  AvPtr<AVFilterGraph> graph_{allocated(avfilter_graph_alloc())};
  AVFilterContext* source_ = nullptr;
  AVFilterContext* sink_ = nullptr;
  std::vector<AvPtr<AVFrame>> sources_;
  std::vector<AvPtr<AVFrame>> outputs_;
  int64_t frames_run_ = 0;
};

}  // namespace

Contender filter_contender(const Rig& rig, const std::string& filter) {
  try {
    const auto graph = std::make_shared<FilterGraph>(rig, filter);
    graph->run(0);
    return [graph](int buffer) { graph->run(buffer); };
  } catch (const std::runtime_error&) {
    return {};  // FFmpeg has logged why it refuses the job
  }
}

}  // namespace gpuscale::bench

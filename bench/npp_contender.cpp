#include "contenders.hpp"

#ifdef GPUSCALE_BENCH_NPP
#include <nppi_geometry_transforms.h>

namespace gpuscale::bench {
namespace {

NppStreamContext context_of(cudaStream_t stream) {
  cudaDeviceProp gpu{};
  check_cuda(cudaGetDeviceProperties(&gpu, 0));
  NppStreamContext context{};
  context.hStream = stream;
  context.nMultiProcessorCount = gpu.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = gpu.maxThreadsPerBlock;
  context.nSharedMemPerBlock = gpu.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = gpu.major;
  context.nCudaDevAttrComputeCapabilityMinor = gpu.minor;
  check_cuda(cudaStreamGetFlags(stream, &context.nStreamFlags));
  return context;
}

void check_npp(NppStatus status) {
  if (status != NPP_SUCCESS) throw std::runtime_error("NPP status " + std::to_string(status));
}

// NPP resizes no interleaved pairs, so the rows of NV12's chroma stand for a U and a V plane side
// by side: the same bytes as planar 4:2:0.
void resize_nv12(const Rig& rig, int buffer, const NppStreamContext& context) {
  const gpuscale_frame source = rig.sources[buffer];
  const gpuscale_frame output = rig.outputs[buffer];
  for (const auto& [plane, half] : {std::pair{0, 0}, {1, 0}, {1, 1}}) {
    const NppiSize from{rig.job.source.width >> plane, rig.job.source.height >> plane};
    const NppiSize to{rig.job.output.width >> plane, rig.job.output.height >> plane};
    check_npp(nppiResize_8u_C1R_Ctx(static_cast<Npp8u*>(source.data[plane]) + half * from.width,
                                    static_cast<int>(source.pitch[plane]), from,
                                    {0, 0, from.width, from.height},
                                    static_cast<Npp8u*>(output.data[plane]) + half * to.width,
                                    static_cast<int>(output.pitch[plane]), to,
                                    {0, 0, to.width, to.height}, NPPI_INTER_LANCZOS, context));
  }
}

}  // namespace

Contender npp_contender(const Rig& rig) {
  if (rig.job.source.format->name != "nv12" || rig.job.output.format->name != "nv12") return {};
  return [&rig, context = context_of(rig.stream.get())](int buffer) {
    resize_nv12(rig, buffer, context);
  };
}

}  // namespace gpuscale::bench

#else

gpuscale::bench::Contender gpuscale::bench::npp_contender(const Rig& /*rig*/) { return {}; }

#endif

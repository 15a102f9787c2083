// A stand-in for NVENC's library, with the calls that FFmpeg makes. It is like a GeForce of the Ada
// generation: 4:2:0 only, no fields, and 10 bits in all but H.264. These variables change it:
//
//   GPUSCALE_NVENC_LOG        a file, which gets a line of JSON for each encoder that is set up
//   GPUSCALE_NVENC_SESSIONS   how many it allows at once; 0 is a GPU with no NVENC
//   GPUSCALE_NVENC_TAKEN      numbers of tries to open one, as in ",1,2,", that find none free
#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <mutex>
#include <nlohmann/json.hpp>

#include "nvenc/session.hpp"

namespace gpuscale::test::nvenc {
namespace {

std::mutex mutex;
int open_sessions = 0;
int tries = 0;
thread_local std::string last_error;

std::string variable(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

template <class Work>
NVENCSTATUS serve(void* session, const Work& work) {
  try {
    work(*static_cast<Session*>(session));
    return NV_ENC_SUCCESS;
  } catch (const std::exception& error) {
    last_error = error.what();
    return NV_ENC_ERR_INVALID_PARAM;
  }
}

NVENCSTATUS open_session(NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS* params, void** session) {
  const std::lock_guard lock(mutex);
  const int most = std::stoi(variable("GPUSCALE_NVENC_SESSIONS", "8"));
  const bool is_taken =
      variable("GPUSCALE_NVENC_TAKEN", "").find(',' + std::to_string(++tries) + ',') !=
      std::string::npos;
  if (most == 0) return NV_ENC_ERR_UNSUPPORTED_DEVICE;
  if (is_taken) return NV_ENC_ERR_OUT_OF_MEMORY;
  if (open_sessions == most) return NV_ENC_ERR_INCOMPATIBLE_CLIENT_KEY;
  *session = new Session(static_cast<CUcontext>(params->device));
  ++open_sessions;
  return NV_ENC_SUCCESS;
}

NVENCSTATUS close_session(void* session) {
  const std::lock_guard lock(mutex);
  delete static_cast<Session*>(session);
  --open_sessions;
  return NV_ENC_SUCCESS;
}

int capability(AVCodecID codec, NV_ENC_CAPS which) {
  switch (which) {
    case NV_ENC_CAPS_WIDTH_MAX:
    case NV_ENC_CAPS_HEIGHT_MAX:
      return codec == AV_CODEC_ID_H264 ? 4096 : 8192;
    case NV_ENC_CAPS_SUPPORT_10BIT_ENCODE:
      return codec != AV_CODEC_ID_H264 ? 1 : 0;
    case NV_ENC_CAPS_SUPPORT_CABAC:
    case NV_ENC_CAPS_SUPPORT_MULTIPLE_REF_FRAMES:
      return 1;
    default:
      return 0;
  }
}

void log(const NV_ENC_INITIALIZE_PARAMS& params) {
  const NV_ENC_RC_PARAMS& rate = params.encodeConfig->rcParams;
  const std::lock_guard lock(mutex);
  std::ofstream(variable("GPUSCALE_NVENC_LOG", "/dev/null"), std::ios::app)
      << nlohmann::json{{"codec", avcodec_get_name(codec_of(params.encodeGUID))},
                        {"width", params.encodeWidth},
                        {"quality", rate.targetQuality},
                        {"average", rate.averageBitRate},
                        {"most", rate.maxBitRate}}
      << '\n';
}

void list_queries(NV_ENCODE_API_FUNCTION_LIST& calls) {
  calls.nvEncGetLastErrorString = [](void*) { return last_error.c_str(); };
  calls.nvEncGetEncodeGUIDCount = [](void*, uint32_t* count) {
    *count = 3;
    return NV_ENC_SUCCESS;
  };
  calls.nvEncGetEncodeGUIDs = [](void*, GUID* guids, uint32_t room, uint32_t* count) {
    const std::array all = {NV_ENC_CODEC_H264_GUID, NV_ENC_CODEC_HEVC_GUID, NV_ENC_CODEC_AV1_GUID};
    std::copy_n(all.begin(), *count = std::min<uint32_t>(room, all.size()), guids);
    return NV_ENC_SUCCESS;
  };
  calls.nvEncGetEncodeCaps = [](void*, GUID codec, NV_ENC_CAPS_PARAM* query, int* value) {
    *value = capability(codec_of(codec), query->capsToQuery);
    return NV_ENC_SUCCESS;
  };
  calls.nvEncGetEncodePresetConfigEx = [](void*, GUID, GUID, NV_ENC_TUNING_INFO,
                                          NV_ENC_PRESET_CONFIG* preset) {
    preset->presetCfg.gopLength = 250;
    preset->presetCfg.frameIntervalP = 1;
    return NV_ENC_SUCCESS;
  };
}

void list_buffers(NV_ENCODE_API_FUNCTION_LIST& calls) {
  calls.nvEncRegisterResource = [](void*, NV_ENC_REGISTER_RESOURCE* surface) {
    surface->registeredResource = new NV_ENC_REGISTER_RESOURCE(*surface);
    return NV_ENC_SUCCESS;
  };
  calls.nvEncUnregisterResource = [](void*, NV_ENC_REGISTERED_PTR surface) {
    delete static_cast<NV_ENC_REGISTER_RESOURCE*>(surface);
    return NV_ENC_SUCCESS;
  };
  calls.nvEncMapInputResource = [](void*, NV_ENC_MAP_INPUT_RESOURCE* map) {
    map->mappedResource = map->registeredResource;
    map->mappedBufferFmt =
        static_cast<NV_ENC_REGISTER_RESOURCE*>(map->registeredResource)->bufferFormat;
    return NV_ENC_SUCCESS;
  };
  calls.nvEncUnmapInputResource = [](void*, NV_ENC_INPUT_PTR) { return NV_ENC_SUCCESS; };
  calls.nvEncCreateInputBuffer = [](void*, NV_ENC_CREATE_INPUT_BUFFER*) {
    last_error = "the stand-in takes only device frames";
    return NV_ENC_ERR_UNIMPLEMENTED;
  };
  calls.nvEncDestroyInputBuffer = [](void*, NV_ENC_INPUT_PTR) { return NV_ENC_SUCCESS; };
  calls.nvEncCreateBitstreamBuffer = [](void*, NV_ENC_CREATE_BITSTREAM_BUFFER* buffer) {
    buffer->bitstreamBuffer = new Bitstream;
    return NV_ENC_SUCCESS;
  };
  calls.nvEncDestroyBitstreamBuffer = [](void*, NV_ENC_OUTPUT_PTR buffer) {
    delete static_cast<Bitstream*>(buffer);
    return NV_ENC_SUCCESS;
  };
  calls.nvEncLockBitstream = [](void*, NV_ENC_LOCK_BITSTREAM* lock) {
    Bitstream& coded = *static_cast<Bitstream*>(lock->outputBitstream);
    lock->bitstreamBufferPtr = coded.bytes.data();
    lock->bitstreamSizeInBytes = coded.bytes.size();
    lock->outputTimeStamp = coded.time;
    lock->pictureType = coded.is_keyframe ? NV_ENC_PIC_TYPE_IDR : NV_ENC_PIC_TYPE_P;
    return NV_ENC_SUCCESS;
  };
  calls.nvEncUnlockBitstream = [](void*, NV_ENC_OUTPUT_PTR) { return NV_ENC_SUCCESS; };
}

void list_encoding(NV_ENCODE_API_FUNCTION_LIST& calls) {
  calls.nvEncOpenEncodeSessionEx = open_session;
  calls.nvEncDestroyEncoder = close_session;
  calls.nvEncInitializeEncoder = [](void* session, NV_ENC_INITIALIZE_PARAMS* params) {
    log(*params);
    return serve(session, [&](Session& own) { own.initialise(*params); });
  };
  calls.nvEncSetIOCudaStreams = [](void* session, NV_ENC_CUSTREAM_PTR input, NV_ENC_CUSTREAM_PTR) {
    return serve(session, [&](Session& own) { own.read_on(*static_cast<CUstream*>(input)); });
  };
  calls.nvEncGetSequenceParams = [](void* session, NV_ENC_SEQUENCE_PARAM_PAYLOAD* payload) {
    return serve(session, [&](Session& own) {
      *payload->outSPSPPSPayloadSize = own.sequence_header().copy(
          static_cast<char*>(payload->spsppsBuffer), payload->inBufferSize);
    });
  };
  calls.nvEncEncodePicture = [](void* session, NV_ENC_PIC_PARAMS* picture) {
    if ((picture->encodePicFlags & NV_ENC_PIC_FLAG_EOS) != 0) return NV_ENC_SUCCESS;
    return serve(session, [&](Session& own) { own.encode(*picture); });
  };
}

}  // namespace
}  // namespace gpuscale::test::nvenc

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
NVENCSTATUS NvEncodeAPIGetMaxSupportedVersion(uint32_t* version) {
  *version = NVENCAPI_MAJOR_VERSION << 4 | NVENCAPI_MINOR_VERSION;
  return NV_ENC_SUCCESS;
}

NVENCSTATUS NvEncodeAPICreateInstance(NV_ENCODE_API_FUNCTION_LIST* calls) {
  gpuscale::test::nvenc::list_queries(*calls);
  gpuscale::test::nvenc::list_buffers(*calls);
  gpuscale::test::nvenc::list_encoding(*calls);
  return NV_ENC_SUCCESS;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

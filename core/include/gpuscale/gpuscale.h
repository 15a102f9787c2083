/* gpuscale: accurate picture scaling on CUDA, and on the CPU where there is no GPU.
 *
 * Open a device, describe the source and the output, make a plan, and run it on frames.
 *
 * Errors:  a call that can fail returns a status, and gpuscale_last_error() names the cause.
 * Structs: zero a struct and set `struct_size` to its sizeof. Later releases only add fields at
 *          the end, where zero means the default.
 * Threads: a function may be called from any thread, and threads may share a const object. */
#ifndef GPUSCALE_GPUSCALE_H
#define GPUSCALE_GPUSCALE_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C */
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__) && !defined(_WIN32)
#define GPUSCALE_API __attribute__((visibility("default")))
#else
#define GPUSCALE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define GPUSCALE_MAX_SIDE 65535
#define GPUSCALE_MAX_PLANES 4

/* CUcontext, and CUstream or cudaStream_t, without a need for CUDA's headers. */
struct CUctx_st;
struct CUstream_st;

/* ---- Errors ---------------------------------------------------------------------------------- */

typedef enum gpuscale_status {
  GPUSCALE_OK = 0,
  GPUSCALE_ERROR_INVALID_ARGUMENT = 1,
  GPUSCALE_ERROR_UNSUPPORTED = 2, /* a valid request that this build or device cannot serve */
  GPUSCALE_ERROR_NO_DEVICE = 3,   /* no driver, or no such GPU */
  GPUSCALE_ERROR_OUT_OF_MEMORY = 4,
  GPUSCALE_ERROR_DEVICE = 5, /* the driver reported a fault */
  GPUSCALE_ERROR_INTERNAL = 6
} gpuscale_status;

/* One line about this thread's latest failure, valid until its next one. */
GPUSCALE_API const char* gpuscale_last_error(void);

/* "major.minor.patch" */
GPUSCALE_API const char* gpuscale_version(void);

/* ---- Options --------------------------------------------------------------------------------- */

/* X(name, help) for every option, so that each host offers the same names with the same help. */
#define GPUSCALE_FOR_EACH_OPTION(X)                                                             \
  X(size, "output size as WIDTHxHEIGHT; -1 keeps the aspect ratio, -N also divides by N")       \
  X(factor, "multiply the width and the height by this")                                        \
  X(kernel,                                                                                     \
    "nearest, bilinear, bicubic, mitchell, bspline, spline16, spline36, spline64, area, sinc, " \
    "lanczos, lanczos2, lanczos3 (default) or lanczos4")                                        \
  X(taps, "lobes on each side for lanczos and sinc, 1 to 16 (default 3)")                       \
  X(b, "bicubic's b, -1 to 2 (default 0)")                                                      \
  X(c, "bicubic's c, -1 to 2 (default 0.5)")                                                    \
  X(backend, "auto (default: the GPU if there is one), cuda or cpu")                            \
  X(device, "the GPU's index (default 0)")                                                      \
  X(threads, "threads for the CPU back end (default 0: one for each core)")                     \
  X(path, "GPU code to run: auto (default), tensor or general")

typedef struct gpuscale_options gpuscale_options;

/* Wherever options are taken, NULL means the defaults. No call keeps the pointer. */
GPUSCALE_API gpuscale_status gpuscale_options_create(gpuscale_options** options);
GPUSCALE_API void gpuscale_options_destroy(gpuscale_options* options);

/* A refused value leaves the options as they were. */
GPUSCALE_API gpuscale_status gpuscale_options_set(gpuscale_options* options, const char* name,
                                                  const char* value);

/* Refuses options that contradict each other, before any picture is known. */
GPUSCALE_API gpuscale_status gpuscale_options_check(const gpuscale_options* options);

/* ---- Pictures -------------------------------------------------------------------------------- */

/* Where a subsampled chroma sample lies among its luma samples. */
typedef enum gpuscale_chroma_loc {
  GPUSCALE_CHROMA_LOC_UNTAGGED = 0, /* centre for the yuvj formats, else left */
  GPUSCALE_CHROMA_LOC_LEFT = 1,
  GPUSCALE_CHROMA_LOC_CENTER = 2,
  GPUSCALE_CHROMA_LOC_TOP_LEFT = 3,
  GPUSCALE_CHROMA_LOC_TOP = 4,
  GPUSCALE_CHROMA_LOC_BOTTOM_LEFT = 5,
  GPUSCALE_CHROMA_LOC_BOTTOM = 6
} gpuscale_chroma_loc;

/* What a picture is, apart from its pixels. */
typedef struct gpuscale_image {
  size_t struct_size;
  const char* format; /* FFmpeg's name, such as "nv12", "p010le" or "p010" */
  int32_t width;      /* 1 to GPUSCALE_MAX_SIDE */
  int32_t height;
  int32_t chroma_loc; /* a gpuscale_chroma_loc */
} gpuscale_image;

/* The name of each supported format in turn, then NULL. */
GPUSCALE_API const char* gpuscale_format_name(size_t index);

typedef struct gpuscale_plane_size {
  size_t row_bytes;
  size_t rows;
} gpuscale_plane_size;

/* The visible size of each plane; zero for the planes that the format lacks. */
GPUSCALE_API gpuscale_status gpuscale_image_planes(const gpuscale_image* image,
                                                   gpuscale_plane_size planes[GPUSCALE_MAX_PLANES]);

/* Fills `output` (whose struct_size is set) with what the options make of `source`. */
GPUSCALE_API gpuscale_status gpuscale_derive_output(const gpuscale_image* source,
                                                    const gpuscale_options* options,
                                                    gpuscale_image* output);

typedef enum gpuscale_memory {
  GPUSCALE_MEMORY_HOST = 0,
  GPUSCALE_MEMORY_DEVICE = 1 /* reachable from the device's CUDA context */
} gpuscale_memory;

/* Where a picture's pixels are. Any address and pitch will do, a negative pitch too; multiples of
 * 16 are the fastest. Only the visible bytes of each row are read or written. */
typedef struct gpuscale_frame {
  size_t struct_size;
  void* data[GPUSCALE_MAX_PLANES];
  ptrdiff_t pitch[GPUSCALE_MAX_PLANES]; /* bytes from one row to the next */
  int32_t memory;                       /* a gpuscale_memory */
} gpuscale_frame;

/* ---- Devices --------------------------------------------------------------------------------- */

typedef struct gpuscale_gpu_info {
  size_t struct_size;
  char name[256];
  uint64_t memory_bytes;
  int32_t compute_major;
  int32_t compute_minor;
  int32_t driver_cuda_version; /* the newest CUDA that the driver runs: 13000 is 13.0 */
} gpuscale_gpu_info;

/* Where there is no GPU this fails with GPUSCALE_ERROR_NO_DEVICE, and the message says why. */
GPUSCALE_API gpuscale_status gpuscale_gpu_count(int32_t* count);
GPUSCALE_API gpuscale_status gpuscale_gpu_describe(int32_t index, gpuscale_gpu_info* info);

typedef enum gpuscale_backend {
  GPUSCALE_BACKEND_CPU = 1,
  GPUSCALE_BACKEND_CUDA = 2
} gpuscale_backend;

/* The CPU's threads, or one CUDA context with the kernels loaded. */
typedef struct gpuscale_device gpuscale_device;

/* Opens what `backend`, `device` and `threads` ask for. A GPU is used in its primary context, the
 * one that the CUDA runtime API uses too. */
GPUSCALE_API gpuscale_status gpuscale_device_open(const gpuscale_options* options,
                                                  gpuscale_device** device);

/* Works in the caller's context, which must outlive the device and its plans. Refused if the
 * options ask for the CPU or for another GPU. */
GPUSCALE_API gpuscale_status gpuscale_device_wrap(struct CUctx_st* context,
                                                  const gpuscale_options* options,
                                                  gpuscale_device** device);

/* Its plans stay usable: they hold on to what they need. */
GPUSCALE_API void gpuscale_device_destroy(gpuscale_device* device);

GPUSCALE_API gpuscale_backend gpuscale_device_backend(const gpuscale_device* device);

/* The device's CUDA context, or NULL on the CPU. */
GPUSCALE_API struct CUctx_st* gpuscale_device_context(const gpuscale_device* device);

/* Why backend=auto chose the CPU, for the host to tell its user once; otherwise NULL. */
GPUSCALE_API const char* gpuscale_device_fallback_reason(const gpuscale_device* device);

/* ---- Plans ----------------------------------------------------------------------------------- */

typedef enum gpuscale_path {
  GPUSCALE_PATH_CPU = 1,
  GPUSCALE_PATH_GENERAL = 2, /* CUDA, in fp32 */
  GPUSCALE_PATH_TENSOR = 3   /* CUDA, on tensor cores */
} gpuscale_path;

/* Everything needed to turn one kind of picture into another on one device. */
typedef struct gpuscale_plan gpuscale_plan;

/* `output` gives the size, so the options `size` and `factor` play no part here. With path=tensor,
 * a job that tensor cores cannot do within the error bound is GPUSCALE_ERROR_UNSUPPORTED. */
GPUSCALE_API gpuscale_status gpuscale_plan_create(const gpuscale_device* device,
                                                  const gpuscale_image* source,
                                                  const gpuscale_image* output,
                                                  const gpuscale_options* options,
                                                  gpuscale_plan** plan);

/* Waits for the runs that are still queued. */
GPUSCALE_API void gpuscale_plan_destroy(gpuscale_plan* plan);

GPUSCALE_API gpuscale_path gpuscale_plan_path(const gpuscale_plan* plan);

/* Lines for people to read, valid as long as the plan. The wording may change. */
GPUSCALE_API const char* gpuscale_plan_text(const gpuscale_plan* plan);

/* Makes `output` from `source`; the two must not overlap. The CPU takes host frames only.
 *
 * On a GPU the work goes on `stream` (NULL: the default stream), after what is already there.
 * Between two device frames the call allocates nothing and returns without waiting. A host frame
 * goes through pinned buffers that the device keeps for the next call, and the call then sleeps
 * until the output is whole. The thread's current CUDA context is left as it was. */
GPUSCALE_API gpuscale_status gpuscale_run(const gpuscale_plan* plan, const gpuscale_frame* source,
                                          const gpuscale_frame* output, struct CUstream_st* stream);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif

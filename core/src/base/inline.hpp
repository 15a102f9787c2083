#pragma once

// Marks code that both back ends use. It must be inlined: a kernel would otherwise spill its
// arrays, and the CPU would lose the instruction set that the caller was compiled for.
#ifdef __CUDACC__
#define GS_INLINE __device__ __forceinline__
#define GS_DO_NOT_UNROLL _Pragma("unroll 1")
#define GS_UNROLL_FULLY _Pragma("unroll")
#else
#define GS_INLINE __attribute__((always_inline)) inline
#define GS_DO_NOT_UNROLL
#define GS_UNROLL_FULLY _Pragma("GCC unroll 8")
#endif
#define GS_INLINE_LAMBDA __attribute__((always_inline))

// Every step of an encode, in order. jpeg/steps/machine.hpp says what a step is.
#pragma once

#include "jpeg/encode/steps/bits.hpp"
#include "jpeg/encode/steps/colour.hpp"
#include "jpeg/encode/steps/stuffing.hpp"
#include "jpeg/encode/steps/symbols.hpp"
#include "jpeg/encode/steps/tables.hpp"

#define GS_FOR_EACH_JPEG_ENCODE_STEP(X) \
  X(ConvertColours)                     \
  X(ListSymbols)                        \
  X(MakeTables)                         \
  X(WriteBits)                          \
  X(CountStuffing)                      \
  X(WriteBytes)                         \
  X(SendBytes)

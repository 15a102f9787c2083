#pragma once

#include <cstdint>
#include <optional>

#include "timing/moment.hpp"

namespace gpuscale::cli {

// Makes frames' times rise. A time that is out of order with its neighbours' is moved between them,
// so that it costs no other frame its own.
class OrderKeeper {
 public:
  explicit OrderKeeper(MomentSink sink) : sink_(std::move(sink)) {}

  void add(Moment moment);
  void finish();

 private:
  struct Given {
    int64_t pts;
    int64_t duration;
    AVRational time_base;
  };

  void give(const AVFrame* next);

  MomentSink sink_;
  std::optional<Given> previous_;
  Moment held_;
};

}  // namespace gpuscale::cli

#include "base/packet_spool.hpp"

#include <cstdlib>

#include "base/descriptor.hpp"

namespace gpuscale::cli {
namespace {

constexpr size_t kMostBytesInMemory = 8 << 20;

// Each is followed by its data, and then by its side data in the same way.
struct PacketRecord {
  int64_t pts;
  int64_t dts;
  int64_t duration;
  AVRational time_base;
  int stream_index;
  int flags;
  int size;
  int side_data_count;
};

struct SideDataRecord {
  size_t type;
  size_t size;
};

}  // namespace

void PacketSpool::push(Packet packet) {
  bytes_ += memory_of(*packet);
  if (bytes_ <= kMostBytesInMemory) return in_memory_.push_back(std::move(packet));
  if (!file_) open();
  const PacketRecord record{
      packet->pts,          packet->dts,   packet->duration, packet->time_base,
      packet->stream_index, packet->flags, packet->size,     packet->side_data_elems};
  write(&record, sizeof record);
  write(packet->data, packet->size);
  for (const AVPacketSideData& side : std::span(packet->side_data, packet->side_data_elems)) {
    const SideDataRecord side_record{side.type, side.size};
    write(&side_record, sizeof side_record);
    write(side.data, side.size);
  }
  ++in_file_;
}

Packet PacketSpool::pop() {
  if (!in_memory_.empty()) return take_front(in_memory_);
  if (in_file_ == 0) return nullptr;
  --in_file_;
  if (!std::exchange(is_rewound_, true)) check_errno(fseeko(file_.get(), 0, SEEK_SET), failure_);

  PacketRecord record{};
  read(&record, sizeof record);
  Packet packet = make_packet();
  check(av_new_packet(packet.get(), record.size), failure_);
  packet->pts = record.pts;
  packet->dts = record.dts;
  packet->duration = record.duration;
  packet->time_base = record.time_base;
  packet->stream_index = record.stream_index;
  packet->flags = record.flags;
  read(packet->data, record.size);
  for (int index = 0; index < record.side_data_count; ++index) {
    SideDataRecord side{};
    read(&side, sizeof side);
    const auto type = static_cast<AVPacketSideDataType>(side.type);
    read(allocated(av_packet_new_side_data(packet.get(), type, side.size)), side.size);
  }
  free_what_was_read();
  return packet;
}

void PacketSpool::open() {
  if (folder_.empty()) folder_ = std::filesystem::temp_directory_path();
  failure_ = "cannot use a temporary file in " + folder_.string();
  std::string name = folder_ / ".gpuscale-XXXXXX";
  const Descriptor made(check_errno(mkstemp(name.data()), failure_));
  file_.reset(std::fopen(name.c_str(), "r+b"));
  unlink(name.c_str());
  check_errno(file_ ? 0 : -1, failure_);
}

void PacketSpool::write(const void* data, size_t bytes) {
  if (bytes != 0) check_errno(std::fwrite(data, bytes, 1, file_.get()) == 1 ? 0 : -1, failure_);
}

void PacketSpool::read(void* data, size_t bytes) {
  if (bytes != 0) check_errno(std::fread(data, bytes, 1, file_.get()) == 1 ? 0 : -1, failure_);
}

// So that a film need not be on the disk twice. It is no fault if the file system cannot.
void PacketSpool::free_what_was_read() {
  constexpr off_t kStep = 64 << 20;
  if (ftello(file_.get()) < freed_ + kStep) return;
  fallocate(fileno(file_.get()), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, freed_, kStep);
  freed_ += kStep;
}

}  // namespace gpuscale::cli

#include "sim/gpu/forward/shadow_memory.h"

#include <cstring>

#include "sim/forward/device_memory.h"

namespace zesim::sim {

ShadowMemory::Part::Part(std::shared_ptr<Allocation> original)
    : allocation(std::move(original)),
      range(allocation->range()),
      pages(allocatePages(range.size() + kPageSize)),
      hasPiece(range.size() / kPiece + 1) {}

ShadowMemory::Part& ShadowMemory::partAt(ByteRange range) {
  const auto known = parts_.upper_bound(range.begin);
  if (known != parts_.end() && known->second.range.begin <= range.begin &&
      (range.end <= known->first || known->second.allocation->type != ZE_MEMORY_TYPE_UNKNOWN))
    return known->second;
  std::shared_ptr<Allocation> allocation = context_.find(range.data());
  for (const AddressSpace::Found& ofAnyContext : process().memory.find(range.data())) {
    if (!allocation) allocation = ofAnyContext.allocation;
  }
  if (!allocation) return addOrdinary(range);
  return parts_.try_emplace(allocation->range().end, allocation).first->second;
}

// Two copies may name the same ordinary bytes, and the second must see what the first wrote.
ShadowMemory::Part& ShadowMemory::addOrdinary(ByteRange range) {
  std::vector<Part> met;
  for (auto next = parts_.upper_bound(range.begin);
       next != parts_.end() && next->second.range.begin < range.end;) {
    const Part& old = met.emplace_back(std::move(parts_.extract(next++).mapped()));
    range = {std::min(range.begin, old.range.begin), std::max(range.end, old.range.end)};
  }
  Part part(std::shared_ptr<Allocation>(new Allocation{
      .base = range.data(), .size = range.size(), .type = ZE_MEMORY_TYPE_UNKNOWN, .isProgramsOwn = true}));
  fetch(part, range);
  for (Part& old : met) {
    fetch(old, old.range);
    std::memcpy(part.at(old.range.begin), old.at(old.range.begin), old.range.size());
  }
  return parts_.try_emplace(range.end, std::move(part)).first->second;
}

ByteRange ShadowMemory::fetch(Part& part, ByteRange range) const {
  const auto boundary = [&](size_t piece) {
    return std::min(part.range.begin + piece * kPiece, part.range.end);
  };
  const size_t first = (range.begin - part.range.begin) / kPiece;
  const size_t end = (std::min(range.end, part.range.end) - part.range.begin - 1) / kPiece + 1;
  for (size_t piece = first; piece < end;) {
    size_t next = piece;
    while (next < end && !part.hasPiece[next]) part.hasPiece[next++] = true;
    if (next > piece)
      readRealMemory(context_, *part.allocation, {boundary(piece), boundary(next)}, part.at(boundary(piece)));
    piece = next + 1;
  }
  return {boundary(first), boundary(end)};
}

jit::Window ShadowMemory::window(ByteRange range, bool writes) {
  const std::scoped_lock lock(mutex_);
  Part& part = partAt(range);
  const ByteRange pieces = fetch(part, range);
  for (uintptr_t start = pieces.begin; writes && start < pieces.end; start += kPiece)
    piecesBeforeWrites_.try_emplace(start, part.at(start), part.at(std::min(start + kPiece, pieces.end)));
  return {{pieces.begin, pieces.size()}, reinterpret_cast<uintptr_t>(part.at(pieces.begin)) - pieces.begin};
}

std::vector<std::byte> ShadowMemory::gather(const ByteSet& bytes) {
  std::vector<std::byte> all;
  all.reserve(bytes.bytes());
  for (ByteRange range : bytes) {
    // A driver may place two allocations side by side.
    while (range.begin < range.end) {
      Part& part = partAt(range);
      const uintptr_t end = std::min(range.end, fetch(part, range).end);
      all.insert(all.end(), part.at(range.begin), part.at(end));
      range.begin = end;
    }
  }
  return all;
}

std::function<bool(ByteRange)> ShadowMemory::takeChanges() {
  std::map<uintptr_t, std::vector<bool>> changed;  // by the ends of their pieces
  for (const auto& [start, before] : std::exchange(piecesBeforeWrites_, {})) {
    writtenPieces_.push_back({start, start + before.size()});
    const std::byte* now = partAt({start, start + 1}).at(start);
    std::vector<bool>& bits = changed[start + before.size()];
    bits.resize(before.size());
    std::transform(before.begin(), before.end(), now, bits.begin(), std::not_equal_to());
  }
  return [changed = std::move(changed)](ByteRange range) {
    for (auto piece = changed.upper_bound(range.begin); piece != changed.end(); ++piece) {
      const uintptr_t start = piece->first - piece->second.size();
      if (start >= range.end) break;
      for (uintptr_t at = std::max(start, range.begin); at < std::min(piece->first, range.end); ++at) {
        if (piece->second[at - start]) return false;
      }
    }
    return true;
  };
}

}  // namespace zesim::sim

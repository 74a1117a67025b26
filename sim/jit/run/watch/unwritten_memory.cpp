#include "sim/jit/run/watch/unwritten_memory.h"

#include <algorithm>

#include "sim/core/text/kernel_names.h"

namespace zesim::sim::jit {

const UnwrittenMemory::Stretch& UnwrittenMemory::stretchAt(uint64_t address, Space space) {
  auto& recent = recent_[space == Space::Global ? 0 : 1];
  for (const Stretch& stretch : recent) {
    if (stretch.extent.holds(address, 1)) return stretch;
  }
  Stretch& stretch = recent[nextRecent_++ % recent.size()];
  if (space != Space::Global) {
    constexpr uint64_t kBytes = 1 << 20;
    const uint64_t start = address / kBytes * kBytes;
    return stretch = {{start, kBytes},
                      &own_.try_emplace(start, ByteRange{start, start + kBytes}).first->second};
  }
  for (const Extent& variable : launch_.program->variables()) {
    if (variable.holds(address, 1)) return stretch = {variable};
  }
  const Found found = find_(address, false);
  // Another thread may have freed it just now.
  if (!found.allocation.holds(address, 1)) return stretch = {{address, 1}};
  return stretch = {found.allocation, found.writtenBits, found.isSeenByHost};
}

template <typename Visit>
void UnwrittenMemory::forEachPart(const SeenAccess& access, Visit visit) {
  for (uint64_t done = 0; done < access.bytes;) {
    const Stretch& stretch = stretchAt(access.address + done, access.space);
    const uint64_t bytes =
        std::min(access.bytes, stretch.extent.start + stretch.extent.bytes - access.address) - done;
    visit(stretch, done, bytes);
    done += bytes;
  }
}

Provenance UnwrittenMemory::read(const SeenAccess& access, std::span<uint8_t> unwritten) {
  std::optional<Provenance> found;
  forEachPart(access, [&](const Stretch& stretch, uint64_t offset, uint64_t bytes) {
    if (stretch.bits == nullptr) return (void)std::ranges::fill(unwritten.subspan(offset, bytes), 0);
    found = std::max(found, stretch.bits->read(access.address + offset, unwritten.subspan(offset, bytes)));
  });
  if (found != 0U) return found.value_or(0);
  Provenance& ofThisRead = provenances_[{access.site, access.origin}];
  if (ofThisRead == 0) {
    const KernelDescription& kernel = launch_.description();
    const std::string& source = kernel.accesses[access.site].source;
    ofThisRead = provenanceFor(fmt::format("{}, which kernel '{}' read{}", titleOfMemory(launch_, access),
                                           readableKernelName(kernel.name), madeAt(source)));
  }
  return ofThisRead;
}

bool UnwrittenMemory::write(const SeenAccess& access, std::span<const uint8_t> unwritten,
                            Provenance provenance) {
  bool reachesHost = false;
  forEachPart(access, [&](const Stretch& stretch, uint64_t offset, uint64_t bytes) {
    if (stretch.bits != nullptr)
      stretch.bits->write(access.address + offset, unwritten.subspan(offset, bytes), provenance);
    reachesHost |= stretch.isSeenByHost;
  });
  return reachesHost && (provenance & kComputed) != 0;
}

}  // namespace zesim::sim::jit

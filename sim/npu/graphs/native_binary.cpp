#include "sim/npu/graphs/native_binary.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cstring>

#include "sim/core/settings/openvino_files.h"
#include "sim/core/system/pages.h"

namespace zesim::sim {
namespace {

constexpr std::array<char, 8> kMagic = {'Z', 'E', 'S', 'I', 'M', 'N', 'P', 'U'};
constexpr uint32_t kFormatVersion = 1;
constexpr int64_t kWeightsAlignment = 64;

struct Header {
  std::array<char, 8> magic = kMagic;
  uint64_t checksum = 0;  // of everything after it
  uint32_t formatVersion = kFormatVersion;
  uint32_t platform = 0;
  Version release;
  uint16_t clusters = 0;
  uint64_t flagsSize = 0;
  uint64_t xmlSize = 0;
  uint64_t weightsSize = 0;

  [[nodiscard]] size_t xmlOffset() const { return sizeof(Header) + flagsSize; }
  [[nodiscard]] size_t weightsOffset() const {
    return roundUp(static_cast<int64_t>(xmlOffset() + xmlSize), kWeightsAlignment);
  }
  [[nodiscard]] size_t totalSize() const { return weightsOffset() + weightsSize; }
};
static_assert(sizeof(Header) == 56 && std::endian::native == std::endian::little);

Header headerOf(Bytes bytes) {
  std::array<std::byte, sizeof(Header)> start{};
  std::ranges::copy(bytes.first(start.size()), start.begin());
  return std::bit_cast<Header>(start);
}

uint64_t checksumOf(Bytes bytes) {
  const Bytes covered = bytes.subspan(offsetof(Header, formatVersion));
  return XXH3_64bits(covered.data(), covered.size());
}

}  // namespace

NativeBinary::NativeBinary(size_t size) : memory_(allocateBytes(size)), size_(size) {}

NativeBinary NativeBinary::write(const Contents& contents) {
  Header header{.platform = static_cast<uint32_t>(contents.platform),
                .release = contents.release,
                .clusters = static_cast<uint16_t>(contents.clusters),
                .flagsSize = contents.buildFlags.size(),
                .xmlSize = contents.model.xml.size(),
                .weightsSize = contents.model.weights.size()};
  NativeBinary binary(header.totalSize());
  std::byte* start = binary.memory_.get();
  std::memcpy(start, &header, sizeof header);
  std::ranges::copy(std::as_bytes(std::span(contents.buildFlags)), start + sizeof header);
  std::ranges::copy(contents.model.xml, start + header.xmlOffset());
  std::ranges::copy(contents.model.weights, start + header.weightsOffset());
  seal({start, binary.size_});
  return binary;
}

void NativeBinary::seal(std::span<std::byte> bytes) {
  if (bytes.size() < sizeof(Header)) return;
  const uint64_t checksum = checksumOf(bytes);
  std::memcpy(&bytes[offsetof(Header, checksum)], &checksum, sizeof checksum);
}

NativeBinary NativeBinary::read(Bytes bytes, Problem withoutMagic) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (text.starts_with("\177ELF")) {
    const std::filesystem::path openVino = loadedOpenVino();
    const std::string advice = openVino.empty() ? "" : ownCompilerAdvice(openVino.parent_path());
    fail(Problem::NotSimulated, "The native binary is an ELF file from Intel's compiler. {}",
         advice.empty()
             ? "Compile the model from its IR under zesim, with NPU_COMPILER_TYPE set to DRIVER if "
               "OpenVINO brings a compiler of its own."
             : advice);
  }
  require(text.starts_with({kMagic.data(), kMagic.size()}), withoutMagic,
          "The input is not a native binary: it does not start with the magic bytes.");
  require(bytes.size() >= sizeof(Header), Problem::TruncatedBinary,
          "The native binary is truncated: it has {} bytes, and its header alone takes {}.", bytes.size(),
          sizeof(Header));
  const Header header = headerOf(bytes);
  require(header.formatVersion == kFormatVersion, Problem::BadBinary,
          "The native binary has format version {}, and this zesim reads version {}. It is damaged, or from "
          "a newer zesim.",
          header.formatVersion, kFormatVersion);
  require(std::max({header.flagsSize, header.xmlSize, header.weightsSize}) < uint64_t{1} << 48U,
          Problem::BadBinary, "The native binary is damaged: its header gives impossible sizes.");
  require(header.totalSize() <= bytes.size(), Problem::TruncatedBinary,
          "The native binary is truncated: it has {} bytes, and its header says {}.", bytes.size(),
          header.totalSize());
  bytes = bytes.first(header.totalSize());
  require(checksumOf(bytes) == header.checksum, Problem::BadBinary,
          "The native binary is damaged: its checksum does not match its contents.");
  NativeBinary binary(bytes.size());
  std::ranges::copy(bytes, binary.memory_.get());
  return binary;
}

NativeBinary::Contents NativeBinary::contents() const {
  const Header header = headerOf(bytes());
  return {static_cast<int>(header.platform),
          header.release,
          header.clusters,
          {reinterpret_cast<const char*>(memory_.get()) + sizeof header, header.flagsSize},
          {bytes().subspan(header.xmlOffset(), header.xmlSize), bytes().subspan(header.weightsOffset())}};
}

}  // namespace zesim::sim

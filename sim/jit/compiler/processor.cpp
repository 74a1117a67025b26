#include "sim/jit/compiler/processor.h"

#include <llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/TargetSelect.h>

#include <optional>

#include "sim/core/system/pages.h"
#include "sim/jit/compiler/item/llvm_version.h"
#include "sim/jit/compiler/item/work_item.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;
using namespace llvm::object;

// For one x86-64 object of position-independent code.
class ImageLinker {
 public:
  explicit ImageLinker(const ObjectFile& object) {
    for (const SectionRef& section : object.sections()) {
      if (!section.isBSS()) place(section);
    }
    for (const SectionRef& section : object.sections()) {
      if (section.isBSS()) place(section);
    }
    for (const SymbolRef& symbol : object.symbols()) {
      const std::optional<uint64_t> offset = offsetOf(symbol);
      if (offset && (cantFail(symbol.getFlags()) & SymbolRef::SF_Global) != 0)
        image.symbols[cantFail(symbol.getName()).str()] = *offset;
    }
    for (const SectionRef& section : object.sections()) {
      const section_iterator target = cantFail(section.getRelocatedSection());
      if (target == object.section_end() || !starts_.contains(target->getIndex())) continue;
      for (const RelocationRef& relocation : section.relocations())
        apply(relocation, starts_[target->getIndex()] + relocation.getOffset());
    }
  }

  Image image;

 private:
  uint64_t append(StringRef bytes, uint64_t size, uint64_t alignment) {
    const uint64_t start = alignTo(image.size, std::max<uint64_t>(alignment, 1));
    image.size = start + size;
    if (!bytes.empty())
      image.bytes.append(start - image.bytes.size(), '\0').append(bytes.data(), bytes.size());
    return start;
  }

  void place(const ELFSectionRef& section) {
    if ((section.getFlags() & ELF::SHF_ALLOC) == 0 || section.getType() == ELF::SHT_X86_64_UNWIND) return;
    const uint64_t alignment = alignmentOf(section);
    simulated(alignment <= kPageSize, "A variable is aligned to more than {} bytes.", kPageSize);
    starts_[section.getIndex()] =
        append(section.isBSS() ? "" : cantFail(section.getContents()), section.getSize(), alignment);
  }

  // Nothing for a symbol of the host's.
  std::optional<uint64_t> offsetOf(const SymbolRef& symbol) {
    const section_iterator section = cantFail(symbol.getSection());
    if (section == symbol.getObject()->section_end() || !starts_.contains(section->getIndex()))
      return std::nullopt;
    return starts_[section->getIndex()] + cantFail(symbol.getValue());
  }

  void addFixup(uint64_t place, const SymbolRef& symbol, int64_t addend) {
    const std::optional<uint64_t> own = offsetOf(symbol);
    image.fixups.push_back(
        {place, own ? "" : cantFail(symbol.getName()).str(), addend + static_cast<int64_t>(own.value_or(0))});
  }

  // The symbol's address, and after it a jump through that.
  uint64_t slotOf(const SymbolRef& symbol) {
    static constexpr std::string_view kSlot("\0\0\0\0\0\0\0\0\xff\x25\xf2\xff\xff\xff", 14);
    const auto [slot, isNew] = slots_.try_emplace(symbol);
    if (isNew) addFixup(slot->second = append(kSlot, kSlot.size(), sizeof(uint64_t)), symbol, 0);
    return slot->second;
  }

  void apply(const ELFRelocationRef& relocation, uint64_t place) {
    const SymbolRef symbol = *relocation.getSymbol();
    const int64_t addend = cantFail(relocation.getAddend());
    const uint64_t type = relocation.getType();
    if (type == ELF::R_X86_64_64) return addFixup(place, symbol, addend);
    std::optional<uint64_t> target;
    if (type == ELF::R_X86_64_PC32 || type == ELF::R_X86_64_PLT32) target = offsetOf(symbol);
    if (type == ELF::R_X86_64_PLT32 && !target) target = slotOf(symbol) + sizeof(uint64_t);
    if (type == ELF::R_X86_64_GOTPCREL || type == ELF::R_X86_64_GOTPCRELX ||
        type == ELF::R_X86_64_REX_GOTPCRELX)
      target = slotOf(symbol);
    if (!target)
      throw std::runtime_error(
          fmt::format("cannot link '{}' by a relocation of type {}", cantFail(symbol.getName()).str(), type));
    support::endian::write32le(&image.bytes[place], *target + addend - place);
  }

  std::map<uint64_t, uint64_t> starts_;  // by the section's index
  std::map<SymbolRef, uint64_t> slots_;
};

}  // namespace

std::unique_ptr<TargetMachine> hostProcessor() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  return cantFail(cantFail(orc::JITTargetMachineBuilder::detectHost())
                      .setRelocationModel(Reloc::PIC_)
                      .setCodeModel(CodeModel::Small)
                      .createTargetMachine());
}

Image makeImage(Module& module, TargetMachine& processor) {
  SmallVector<char> bytes;
  raw_svector_ostream stream(bytes);
  legacy::PassManager emission;
  processor.addPassesToEmitFile(emission, stream, nullptr, kObjectFile);
  emission.run(module);
  return ImageLinker(*cantFail(ObjectFile::createObjectFile({stream.str(), ""}))).image;
}

}  // namespace zesim::sim::jit

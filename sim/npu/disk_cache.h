#pragma once

#include <filesystem>
#include <functional>

#include "sim/graph/ir/model.h"

// The driver's cache of compiled graphs (rules C1 and C2). Unlike Intel's it has no default folder, so
// that tests do not depend on what ran before them.
namespace zesim::sim::cache {

// Empty if the cache is off.
std::filesystem::path folder();
size_t limit();
void setLimit(size_t bytes);
size_t usedBytes();

std::string keyOf(std::initializer_list<Bytes> parts);
// Calls `use` with the entry, if there is one. An entry that makes it throw an Error is deleted.
void read(const std::string& key, const std::function<void(Bytes)>& use);
// Makes room by deleting the least recently read entries. Like Intel's, it fails in silence.
void write(const std::string& key, Bytes binary);

}  // namespace zesim::sim::cache

#pragma once

#include <string>
#include <string_view>

namespace zesim::cli {

// Empties a file that is to be written later, so that a bad path shows at once and an old result cannot
// pass for a new one. One that is not asked for has an empty path. If it names a folder, this makes a new
// file there with that ending, so that parallel runs can share the setting. Returns the file. Throws
// sim::Error.
[[nodiscard]] std::string claimFile(const std::string& path, std::string_view ending);

}  // namespace zesim::cli

#pragma once

// From 2026.1 OpenVINO prefers an NPU compiler that lies beside it, whose binaries zesim cannot run. If that
// fails to load, it uses the driver's.
namespace zesim::sim {

// Makes it fail to load, if this process has such an OpenVINO.
void hideOwnCompiler();
// OpenVINO has turned to the driver. If it asks for its own and never does, the end of the process is a
// finding.
void forgetOwnCompilerRequests();

}  // namespace zesim::sim

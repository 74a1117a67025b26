// Takes the place of OpenVINO's own NPU compiler. OpenVINO finds the first function that it looks for, misses
// the second, and gives up. See own_compiler.cpp.
extern "C" {

[[gnu::visibility("default")]] void (*zesimOnRequest)() = nullptr;

// The dynamic linker calls this whenever the function is looked for.
int (*resolveVersion())() {
  if (zesimOnRequest != nullptr) zesimOnRequest();
  return [] { return -1; };
}

[[gnu::visibility("default"), gnu::ifunc("resolveVersion")]] int vclGetVersion();
}

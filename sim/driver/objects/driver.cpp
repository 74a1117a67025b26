#include "sim/driver/objects/driver.h"

namespace zesim::sim {

const Machine& machine() {
  // Never destroyed, since calls may come from exit handlers.
  static const auto& instance = *new Machine{.settings = process().settings(),
                                             .driver = publish(std::make_shared<Driver>(), nullptr),
                                             .device = publish(std::make_shared<Device>(), nullptr)};
  return instance;
}

void listOwnDriver(uint32_t* count, ze_driver_handle_t* drivers, bool isPresent) {
  const bool hasRoom = required(count, "the count") > 0 && drivers != nullptr;
  *count = isPresent ? 1 : 0;
  if (hasRoom && isPresent) *drivers = machine().driver;
}

void describeDriver(ze_driver_handle_t driver, ze_driver_properties_t* properties) {
  lookup<Driver>(driver);
  required(properties, "the properties").uuid = machine().personality.uuid;
  properties->driverVersion = machine().personality.version;
}

uint64_t deviceTicks(uint64_t nanoseconds) {
  constexpr uint64_t kSecond = 1'000'000'000;
  const uint64_t rate = machine().personality.ticksPerSecond;
  return nanoseconds / kSecond * rate + nanoseconds % kSecond * rate / kSecond;
}

}  // namespace zesim::sim

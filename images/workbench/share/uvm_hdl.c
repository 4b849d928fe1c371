// Backdoor access for Accellera's UVM, which has none for Verilator or DSim. uvm_dpi.cc includes this in place of its own.
extern "C++" {
#if __has_include("verilated.h")
#include "verilated.h"
#endif
#include <string>
#include <vector>

namespace airlab {

int refuse(const char* id, const char* path, const std::string& why) {
  std::string message = std::string("'") + path + "' " + why;
  m_uvm_report_dpi(M_UVM_ERROR, const_cast<char*>(id), message.data(), M_UVM_NONE, const_cast<char*>(""), 0);
  return 0;
}

// A handle that is released at the end of its scope. Verilator itself reads indexes and part selects in a name.
class Signal {
 public:
  explicit Signal(const char* path) {
#ifdef VERILATOR_VERSION
    Verilated::fatalOnVpiError(false);
#endif
    handle = vpi_handle_by_name(const_cast<char*>(path), nullptr);
  }
  Signal(const Signal&) = delete;
  ~Signal() {
    if (handle) vpi_release_handle(handle);
  }
  vpiHandle handle;
};

// The width of the value that UVM passes.
int maxWidth() {
  static const int width = [] {
    const Signal parameter("uvm_pkg::UVM_HDL_MAX_WIDTH");
    s_vpi_value value = {vpiIntVal};
    if (!parameter.handle) return 0;
    vpi_get_value(parameter.handle, &value);
    return static_cast<int>(value.value.integer);
  }();
  return width;
}

// Calls `use` with a signal's handle and width. Whatever goes wrong is a UVM error.
template <typename Use>
int access(const char* id, const char* path, Use use, const char* hint = "") {
  const Signal signal(path);
  if (!signal.handle) return refuse(id, path, "is not a signal. A path starts with the top module.");
  const int width = vpi_get(vpiSize, signal.handle);
  if (width > maxWidth()) return refuse(id, path, "is wider than UVM_HDL_MAX_WIDTH.");
  use(signal.handle, width);
  s_vpi_error_info error;
  return vpi_chk_error(&error) ? refuse(id, path, std::string("is out of reach: ") + error.message + hint) : 1;
}

int put(const char* id, const char* path, p_vpi_vecval from, int how, const char* hint = "") {
  return access(id, path, [&](vpiHandle handle, int width) {
    // Verilator has no x or z, and refuses them.
    std::vector<s_vpi_vecval> known((width + 31) / 32 + 1);
    for (int word = 0; from && word < (width + 31) / 32; word++) known[word].aval = from[word].aval & ~from[word].bval;
    s_vpi_value value = {vpiVectorVal};
    value.value.vector = known.data();
    vpi_put_value(handle, &value, nullptr, how);
  }, hint);
}

const char* const TO_FORCE = " A signal can be forced if a string in the sources has its name.";

}  // namespace airlab
}

int uvm_hdl_check_path(char* path) { return airlab::Signal(path).handle != nullptr; }

int uvm_hdl_read(char* path, p_vpi_vecval to) {
  return airlab::access("UVM/DPI/HDL_GET", path, [&](vpiHandle handle, int width) {
    s_vpi_value value = {vpiVectorVal};
    vpi_get_value(handle, &value);
    for (int word = 0; word < (airlab::maxWidth() + 31) / 32; word++) {
      const int left = width - 32 * word;
      to[word].aval = left > 0 && value.value.vector ? value.value.vector[word].aval : 0;
      if (left > 0 && left < 32) to[word].aval &= (1u << left) - 1;
      to[word].bval = 0;
    }
  });
}

int uvm_hdl_deposit(char* path, p_vpi_vecval value) { return airlab::put("UVM/DPI/HDL_SET", path, value, vpiNoDelay); }

int uvm_hdl_force(char* path, p_vpi_vecval value) {
  return airlab::put("UVM/DPI/HDL_SET", path, value, vpiForceFlag, airlab::TO_FORCE);
}

int uvm_hdl_release(char* path) { return airlab::put("UVM/DPI/HDL_SET", path, nullptr, vpiReleaseFlag, airlab::TO_FORCE); }

int uvm_hdl_release_and_read(char* path, p_vpi_vecval value) { return uvm_hdl_release(path) && uvm_hdl_read(path, value); }

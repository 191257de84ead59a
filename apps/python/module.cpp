// ibweave._core. Its objects are capsules, which Python code can neither make nor leave half built.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "python/job.h"

namespace ibweave::python {
namespace {

namespace py = pybind11;

constexpr const char* kJobCapsule = "ibweave job";
constexpr const char* kFabricCapsule = "ibweave fabric";
constexpr const char* kTablesCapsule = "ibweave tables";

template <class Pointer>
py::object to_capsule(Pointer pointer, const char* name) {
  if (!pointer) return py::none();
  const auto release = [](PyObject* capsule) {
    delete static_cast<Pointer*>(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
  };
  return py::capsule(new Pointer(std::move(pointer)), name, release);
}

template <class Pointer>
const Pointer& from_capsule(const py::handle& capsule, const char* name) {
  if (PyCapsule_IsValid(capsule.ptr(), name) == 0) throw py::type_error(std::string("expected an ") + name);
  return *static_cast<Pointer*>(PyCapsule_GetPointer(capsule.ptr(), name));
}

Job& job_in(const py::handle& capsule) { return *from_capsule<std::unique_ptr<Job>>(capsule, kJobCapsule); }

using Named = std::vector<std::pair<std::string, py::object>>;

py::object start(std::string command, decltype(Call::keywords) keywords, const Named& fabrics, const Named& tables,
                 std::string data) {
  Call call{std::move(command), std::move(keywords), {}, {}, std::move(data)};
  for (const auto& [name, one] : fabrics)
    call.fabrics.emplace_back(name, from_capsule<FabricPointer>(one, kFabricCapsule));
  for (const auto& [name, one] : tables)
    call.tables.emplace_back(name, from_capsule<TablesPointer>(one, kTablesCapsule));
  return to_capsule(std::make_unique<Job>(std::move(call)), kJobCapsule);
}

/// What keeps the memory, and NumPy's array interface for it. That needs no header of NumPy, so any version will do.
py::object to_python(const View& view) {
  static constexpr double kNothing = 0;  // NumPy would take a null pointer as a wish for memory of its own
  py::dict interface;
  interface["version"] = 3;
  interface["typestr"] = view.type;
  interface["shape"] = py::tuple(py::cast(view.shape));
  interface["strides"] = py::tuple(py::cast(view.strides));
  interface["data"] = py::make_tuple(reinterpret_cast<std::uintptr_t>(view.first != nullptr ? view.first : &kNothing),
                                     /*read-only*/ true);
  return py::make_tuple(to_capsule(view.owner, "ibweave array"), interface);
}

py::tuple finish(const py::handle& job) {
  const auto [answer, warnings, error_kind, error] = job_in(job).finish();
  return py::make_tuple(warnings, error_kind, error, py::bytes(answer.json), answer.is_fine, py::bytes(answer.text),
                        to_capsule(answer.fabric, kFabricCapsule), to_capsule(answer.tables, kTablesCapsule),
                        answer.view ? to_python(*answer.view) : py::none());
}

}  // namespace

PYBIND11_MODULE(_core, core) {  // NOLINT
  core.attr("version") = IBWEAVE_VERSION;
  core.def("start", start);
  core.def("descriptor", [](const py::handle& job) { return job_in(job).descriptor(); });
  core.def("progress", [](const py::handle& job) { return job_in(job).progress(); });
  core.def("stop", [](const py::handle& job) { job_in(job).stop(); });
  core.def("finish", finish);
  core.def("end_idle_threads", [] { Runner::keep(nullptr); });
}

}  // namespace ibweave::python

// The Python module netduel._bridge: the agent's side of the semaphore protocol, and the system
// calls that Pythons built against an old C library lack, as conda's and uv's do.

#include "bridge/sync.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <sys/mman.h>

namespace nb = nanobind;
using netduel::Sync;

namespace
{

enum Status
{
    READY,
    FINISHED,
    WAITING
};

/// Between calls the agent holds both messages: it may read one and write the other.
class Channel
{
  public:
    using Bytes = nb::ndarray<uint8_t, nb::ndim<1>, nb::c_contig>;

    Channel(Bytes segment, size_t offset)
        : m_segment(segment),
          m_sync(reinterpret_cast<char*>(segment.data()), segment.size(), offset, Sync::AGENT)
    {
    }

    int Exchange()
    {
        m_sync.Give(Sync::OBS_FREE | Sync::ACT_READY);
        return Wait();
    }

    /// Returns within 50 ms, so that Python can look after the peer and its own signals.
    int Wait()
    {
        nb::gil_scoped_release unlocked;
        if (!m_sync.Take(Sync::OBS_READY | Sync::ACT_FREE, std::chrono::milliseconds(50)))
        {
            return WAITING;
        }
        return m_sync.IsFinished() ? FINISHED : READY;
    }

  private:
    Bytes m_segment; ///< keeps the mapping alive
    Sync m_sync;
};

int
Checked(long descriptor)
{
    if (descriptor < 0)
    {
        PyErr_SetFromErrno(PyExc_OSError);
        throw nb::python_error();
    }
    return descriptor;
}

} // namespace

NB_MODULE(_bridge, module)
{
    nb::set_leak_warnings(false); // an environment may outlive the interpreter's clean-up
    module.attr("READY") = int{READY};
    module.attr("FINISHED") = int{FINISHED};
    module.attr("WAITING") = int{WAITING};
    module.def("memfd_create",
               [](const char* name) { return Checked(memfd_create(name, MFD_CLOEXEC)); });
    module.def("pidfd_open", [](int pid) { return Checked(syscall(SYS_pidfd_open, pid, 0)); });
    nb::class_<Channel>(module, "Channel")
        .def(nb::init<Channel::Bytes, size_t>())
        .def("exchange", &Channel::Exchange)
        .def("wait", &Channel::Wait);
}

#include "map-export.h"

#include "ns3/output-stream-wrapper.h"

#include <iomanip>

using namespace ns3;

namespace deception
{

void
ExportMap(const Network& network, const std::string& path)
{
    using Path = std::vector<Ipv4Address>;
    const auto file = Create<OutputStreamWrapper>(path, std::ios::out);
    *file->GetStream() << std::fixed << std::setprecision(6) << "time_s,event,address,routers\n";
    const auto write = [file](const char* event, Ipv4Address address, const Path& routers) {
        std::ostream& out = *file->GetStream();
        out << Simulator::Now().GetSeconds() << ',' << event << ',' << address << ',';
        for (size_t i = 0; i < routers.size(); ++i)
        {
            out << (i ? " " : "") << routers[i];
        }
        out << std::endl;
        NS_ABORT_MSG_UNLESS(out, "The map could not be written");
    };

    Connect<const DeceptionController::Layout&>(
        network.controller,
        "Flip",
        [write, &network](const auto& layout) {
            for (size_t i = 0; i < layout.size(); ++i)
            {
                write(i ? "decoy" : "service",
                      layout[i].address,
                      network.topology.chains[layout[i].chain].path);
            }
        });
    Connect<Ipv4Address, const Path&>(
        network.scanner,
        "Mapped",
        [write](auto target, const auto& routers) { write("traced", target, routers); });
    Connect<Ipv4Address, uint32_t>(network.scanner, "Token", [write](auto service, auto) {
        write("token", service, {});
    });
}

} // namespace deception

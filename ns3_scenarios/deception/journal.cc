#include "journal.h"

#include "ns3/ipv4-l3-protocol.h"
#include "ns3/udp-header.h"

using namespace ns3;
using netduel::Recording;

namespace deception
{

namespace
{

void
DrawWiring(const DeceptionTopology& net, Recording& recording)
{
    for (size_t row = 0; row < net.chains.size(); ++row)
    {
        const auto& routers = net.chains[row].routers;
        uint32_t last = net.gateway->GetId();
        for (uint32_t i = 0; i < routers.GetN(); ++i)
        {
            const uint32_t router = routers.Get(i)->GetId();
            recording.Place(router,
                            1 + 4.0 * (i + 1) / (routers.GetN() + 1),
                            1.5 - 3 * (row + 0.5) / net.chains.size());
            recording.SetRole(router, Recording::PLAIN, "router");
            recording.Wire(std::exchange(last, router), router);
        }
        recording.Wire(last, net.server->GetId());
        recording.Wire(last, net.decoyHost->GetId());
    }
    recording.Place(net.attacker->GetId(), 0, 0.7);
    recording.Place(net.client->GetId(), 0, -0.7);
    recording.Place(net.gateway->GetId(), 1, 0);
    recording.Place(net.server->GetId(), 5.5, 0.7);
    recording.Place(net.decoyHost->GetId(), 5.5, -0.7);
    recording.Wire(net.attacker->GetId(), net.gateway->GetId());
    recording.Wire(net.client->GetId(), net.gateway->GetId());
    recording.SetRole(net.client->GetId(), Recording::PLAIN, "client");
    recording.SetRole(net.gateway->GetId(), Recording::PLAIN, "gateway");
    recording.SetRole(net.attacker->GetId(), Recording::ATTACKER, "attacker");
    recording.SetRole(net.decoyHost->GetId(), Recording::HEAD, "decoy host");
}

void
FollowControl(const Network& network, Recording& recording)
{
    const uint32_t server = network.topology.server->GetId();
    Connect<const DeceptionController::Layout&>(
        network.controller,
        "Flip",
        [&recording, server](const auto& layout) {
            std::ostringstream text;
            text << "Service at " << layout[0].address << " on chain " << layout[0].chain + 1
                 << ", decoys: " << layout.size() - 1;
            recording.Note(text.str());
            recording.SetRole(server, Recording::SINK, "server");
        });
    Connect<Ipv4Address, uint32_t>(network.scanner, "Token", [&, server](auto, auto token) {
        if (network.controller->GetService()->HasToken(token))
        {
            recording.SetRole(server, Recording::DEAD, "server (held)");
        }
    });
}

const char*
GetKind(const Ipv4Header& ip, Ptr<const Packet> segment)
{
    if (ip.GetProtocol() != UdpL4Protocol::PROT_NUMBER)
    {
        return "time_exceeded";
    }
    const auto packet = segment->Copy();
    UdpHeader udp;
    DeceptionHeader message;
    packet->RemoveHeader(udp);
    packet->PeekHeader(message);
    return message.GetKindName();
}

/// Whatever is sent into the pool is meant for the server, so reaching a decoy is a loss.
void
FollowPackets(const DeceptionTopology& net,
              Ptr<Node> node,
              Ptr<PcapFileWrapper> pcap,
              Recording& recording)
{
    using Header = const Ipv4Header&;
    using Data = Ptr<const Packet>;
    const auto ipv4 = node->GetObject<Ipv4L3Protocol>();
    Connect<Header, Data, uint32_t>(
        ipv4,
        "SendOutgoing",
        [=, &net, &recording](Header ip, Data packet, auto) {
            const bool inward = node == net.attacker || node == net.client;
            const auto target = inward                                     ? net.server
                                : ip.GetDestination() == net.clientAddress ? net.client
                                                                           : net.attacker;
            // The headers of UDP and ICMP both have 8 bytes.
            recording.Send(packet->GetUid(),
                           node->GetId(),
                           target->GetId(),
                           packet->GetSize() - 8,
                           GetKind(ip, packet));
            pcap->Write(Simulator::Now(), ip, packet);
        });
    Connect<Data, Ptr<Ipv4>, uint32_t>(ipv4, "Rx", [=, &recording](Data packet, auto, auto) {
        recording.Hop(packet->GetUid(), node->GetId());
    });
    Connect<Header, Data, uint32_t>(
        ipv4,
        "LocalDeliver",
        [=, &net, &recording](Header, Data packet, auto) {
            recording.End(packet->GetUid(), node == net.decoyHost ? "decoy" : "delivered");
        });
    Connect<Header, Data, Ipv4L3Protocol::DropReason, Ptr<Ipv4>, uint32_t>(
        ipv4,
        "Drop",
        [&recording](Header, Data packet, auto reason, auto, auto) {
            recording.End(packet->GetUid(),
                          reason == Ipv4L3Protocol::DROP_TTL_EXPIRED ? "hop_limit" : "no_route");
        });
}

} // namespace

void
KeepJournal(const Network& network, Recording& recording)
{
    DrawWiring(network.topology, recording);
    FollowControl(network, recording);
    const auto pcap = recording.CreatePcap(PcapHelper::DLT_RAW);
    Simulator::ScheduleDestroy([pcap] { pcap->Close(); }); // the listeners may outlive main()
    for (uint32_t id = 0; id < NodeList::GetNNodes(); ++id)
    {
        FollowPackets(network.topology, NodeList::GetNode(id), pcap, recording);
    }
    recording.MonitorFlows();
}

} // namespace deception

#include "ns3_scenarios/models/wire/wire-net-device.h"

#include "ns3/abort.h"
#include "ns3/boolean.h"
#include "ns3/log.h"
#include "ns3/node.h"
#include "ns3/simulator.h"

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("WireNetDevice");
NS_OBJECT_ENSURE_REGISTERED(WireNetDevice);

TypeId
WireNetDevice::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::WireNetDevice").SetParent<SimpleNetDevice>().SetGroupName("Netduel");
    return tid;
}

NetDeviceContainer
WireNetDevice::Join(Ptr<Node> first, Ptr<Node> second, DataRate rate, Time delay)
{
    NS_ABORT_MSG_IF(8'000'000'000 % rate.GetBitRate(), "A byte must take whole nanoseconds");
    const auto attach = [&](Ptr<Node> node, Ptr<Node> peer) {
        const auto device = CreateObject<WireNetDevice>();
        device->SetAttribute("PointToPointMode", BooleanValue(true)); // so no ARP
        device->SetAddress(device->m_ownAddress = Mac48Address::Allocate());
        device->m_peerNode = peer->GetId();
        device->m_byteTime = NanoSeconds(8'000'000'000 / rate.GetBitRate());
        device->m_delay = delay;
        node->AddDevice(device);
        return device;
    };
    const auto near = attach(first, second);
    const auto far = attach(second, first);
    near->m_peer = PeekPointer(far);
    far->m_peer = PeekPointer(near);
    return {NetDeviceContainer(near), NetDeviceContainer(far)};
}

bool
WireNetDevice::Send(Ptr<Packet> packet, const Address&, uint16_t protocol)
{
    NS_LOG_INFO("Sends " << packet->GetSize() << " bytes");
    constexpr uint32_t PPP_BYTES = 2;
    const Time now = Simulator::Now();
    m_busyUntil = Max(m_busyUntil, now) + m_byteTime * (packet->GetSize() + PPP_BYTES);
    Simulator::ScheduleWithContext(m_peerNode, m_busyUntil + m_delay - now, [=, this] {
        m_peer->m_receive(m_peer, packet, protocol, m_ownAddress);
    });
    return true;
}

void
WireNetDevice::SetReceiveCallback(ReceiveCallback callback)
{
    m_receive = callback;
}

bool
WireNetDevice::IsLinkUp() const
{
    return m_peer != nullptr;
}

} // namespace ns3

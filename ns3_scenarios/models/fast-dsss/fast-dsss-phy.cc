#include "ns3_scenarios/models/fast-dsss/fast-dsss-phy.h"

#include "ns3/double.h"
#include "ns3/log.h"
#include "ns3/node.h"
#include "ns3/pointer.h"
#include "ns3/simulator.h"
#include "ns3/wifi-net-device.h"
#include "ns3/wifi-ppdu.h"
#include "ns3/wifi-utils.h"

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("FastDsssPhy");
NS_OBJECT_ENSURE_REGISTERED(FastDsssPhy);

namespace
{

template <typename T>
Ptr<T>
GetModel(const Object& owner, const std::string& attribute)
{
    PointerValue model;
    owner.GetAttribute(attribute, model);
    return model.Get<T>();
}

} // namespace

TypeId
FastDsssPhy::GetTypeId()
{
    static TypeId tid = TypeId("ns3::FastDsssPhy")
                            .SetParent<YansWifiPhy>()
                            .SetGroupName("Netduel")
                            .AddConstructor<FastDsssPhy>()
                            .AddAttribute("Range",
                                          "The distance in metres beyond which nothing arrives.",
                                          DoubleValue(350),
                                          MakeDoubleAccessor(&FastDsssPhy::m_range),
                                          MakeDoubleChecker<double>(0));
    return tid;
}

void
FastDsssPhy::ConfigureStandard(WifiStandard standard)
{
    NS_ABORT_MSG_IF(standard != WIFI_STANDARD_80211b, "A FastDsssPhy knows 802.11b only");
    for (const auto model : {"FrameCaptureModel", "PostReceptionErrorModel"})
    {
        NS_ABORT_MSG_IF(GetModel<Object>(*this, model), "A FastDsssPhy cannot use a " << model);
    }
    const auto errors = DynamicCast<DsssInterferenceHelper>(m_interference);
    NS_ABORT_MSG_UNLESS(errors, "Make a FastDsssPhy with FastDsssPhyHelper");
    YansWifiPhy::ConfigureStandard(standard);
    const auto detection = GetModel<PreambleDetectionModel>(*this, "PreambleDetectionModel");
    m_receiver = Create<DsssReceiver>(errors, detection);
    m_receiver->SetOwner(this);
    m_phyEntities[WIFI_MOD_CLASS_DSSS] = m_phyEntities[WIFI_MOD_CLASS_HR_DSSS] = m_receiver;
}

void
FastDsssPhy::DoDispose()
{
    YansWifiPhy::DoDispose();
    m_receiver = nullptr;
    m_peers.clear();
    m_loss = nullptr;
    m_delay = nullptr;
}

void
FastDsssPhy::FindPeers()
{
    const auto channel = GetChannel();
    if (m_peers.size() == channel->GetNDevices())
    {
        return;
    }
    m_loss = GetModel<PropagationLossModel>(*channel, "PropagationLossModel");
    m_delay = GetModel<PropagationDelayModel>(*channel, "PropagationDelayModel");
    for (std::size_t i = m_peers.size(); i < channel->GetNDevices(); ++i)
    {
        const auto device = DynamicCast<WifiNetDevice>(channel->GetDevice(i));
        const auto phy = DynamicCast<FastDsssPhy>(device->GetPhy());
        NS_ABORT_MSG_UNLESS(phy && phy->GetChannelNumber() == GetChannelNumber(),
                            "A FastDsssPhy shares its channel with a different radio");
        m_peers.push_back({PeekPointer(phy), phy->GetMobility(), device->GetNode()->GetId()});
    }
}

void
FastDsssPhy::StartTx(Ptr<const WifiPpdu> ppdu)
{
    NS_LOG_INFO("Sends PPDU " << ppdu->GetUid());
    m_receiver->CancelAllEvents();
    m_signalTransmissionCb(ppdu, ppdu->GetTxVector());

    // YansWifiChannel::Send is not virtual, so the radio does the channel's work.
    FindPeers();
    const dBm_u sent = GetTxPowerForTransmission(ppdu) + GetTxGain();
    const dB_u widthOver20MHz = RatioToDb(ppdu->GetTxChannelWidth() / 20);
    const Time duration = ppdu->GetTxDuration();
    const auto mobility = GetMobility();
    const Vector here = mobility->GetPosition();
    for (const auto& peer : m_peers)
    {
        if (peer.phy == this || CalculateDistance(here, peer.mobility->GetPosition()) > m_range)
        {
            continue;
        }
        const dBm_u power =
            m_loss->CalcRxPower(sent, mobility, peer.mobility) + peer.phy->GetRxGain();
        if (power >= peer.phy->GetRxSensitivity() + widthOver20MHz)
        {
            Simulator::ScheduleWithContext(peer.node,
                                           m_delay->GetDelay(mobility, peer.mobility),
                                           [=, receiver = peer.phy->m_receiver] {
                                               receiver->Hear(ppdu, duration, DbmToW(power));
                                           });
        }
    }
}

FastDsssPhyHelper::FastDsssPhyHelper(double range)
{
    m_phys.front().SetTypeId(FastDsssPhy::GetTypeId());
    SetInterferenceHelper("ns3::DsssInterferenceHelper");
    Set("Range", DoubleValue(range));
}

} // namespace ns3

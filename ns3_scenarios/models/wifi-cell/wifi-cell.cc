#include "wifi-cell.h"

#include "ns3/boolean.h"
#include "ns3/channel-access-manager.h"
#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/ht-phy.h"
#include "ns3/log.h"
#include "ns3/multi-model-spectrum-channel.h"
#include "ns3/ssid.h"
#include "ns3/sta-wifi-mac.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("WifiCell");
NS_OBJECT_ENSURE_REGISTERED(WifiCell);

TypeId
WifiCell::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::WifiCell")
            .SetParent<Object>()
            .SetGroupName("Netduel")
            .AddConstructor<WifiCell>()
            .AddAttribute(
                "Standard",
                "802.11n aggregates frames, and 802.11a does not.",
                EnumValue(WIFI_STANDARD_80211n),
                MakeEnumAccessor<WifiStandard>(&WifiCell::m_standard),
                MakeEnumChecker(WIFI_STANDARD_80211n, "802.11n", WIFI_STANDARD_80211a, "802.11a"))
            .AddAttribute("Manager",
                          "The class that chooses each radio's rates.",
                          StringValue("ns3::ConstantRateWifiManager"),
                          MakeStringAccessor(&WifiCell::m_manager),
                          MakeStringChecker())
            .AddAttribute("Channels",
                          "The number of logical channels.",
                          UintegerValue(4),
                          MakeUintegerAccessor(&WifiCell::m_channels),
                          MakeUintegerChecker<uint32_t>(1))
            .AddAttribute("HopTime",
                          "After a change of channel, no radio begins an exchange for this long.",
                          TimeValue(MilliSeconds(5)),
                          MakeTimeAccessor(&WifiCell::m_hopTime),
                          MakeTimeChecker(Seconds(0)))
            .AddAttribute("TxPower",
                          "Each radio's power, in dBm.",
                          DoubleValue(20),
                          MakeDoubleAccessor(&WifiCell::m_txPowerDbm),
                          MakeDoubleChecker<double>());
    return tid;
}

void
WifiCell::Install(Ptr<Node> accessPoint,
                  const NodeContainer& stations,
                  Ptr<PropagationLossModel> loss)
{
    m_medium = CreateObject<MultiModelSpectrumChannel>();
    m_medium->AddPropagationLossModel(loss);
    m_medium->SetPropagationDelayModel(CreateObject<ConstantSpeedPropagationDelayModel>());
    m_phyHelper.SetChannel(m_medium);
    m_phyHelper.Set("ChannelSettings", StringValue("{36, 20, BAND_5GHZ, 0}"));
    m_phyHelper.Set("TxPowerStart", DoubleValue(m_txPowerDbm));
    m_phyHelper.Set("TxPowerEnd", DoubleValue(m_txPowerDbm));
    // At ns-3's -82 dBm, a radio that has had a frame waits for any weak noise to end.
    m_phyHelper.Set("CcaSensitivity", DoubleValue(-62));

    WifiHelper wifi;
    wifi.SetStandard(m_standard);
    wifi.SetRemoteStationManager(m_manager);
    WifiMacHelper mac;
    const SsidValue ssid(Ssid("netduel"));
    mac.SetType("ns3::ApWifiMac", "Ssid", ssid);
    m_devices = wifi.Install(m_phyHelper, mac, accessPoint);
    mac.SetType("ns3::StaWifiMac", "Ssid", ssid, "MaxMissedBeacons", UintegerValue(10'000'000));
    m_devices.Add(wifi.Install(m_phyHelper, mac, stations));
}

void
WifiCell::AddJammer(Ptr<Jammer> jammer, Ptr<Node> node)
{
    const auto noise = JammerBand::Flat(GetAccessPoint()->GetPhy()->GetFrequency() * 1e6, 20e6);
    std::vector<Ptr<JammerBand>> bands;
    while (bands.size() < m_channels)
    {
        bands.push_back(CreateObject<JammerBand>(m_medium, noise));
    }
    jammer->Attach(node, bands);
    m_jammers.push_back(jammer);
    ShowChannelToJammers();
}

void
WifiCell::ShowChannelToJammers() const
{
    for (const auto& jammer : m_jammers)
    {
        for (uint32_t channel = 0; channel < m_channels; ++channel)
        {
            jammer->GetBand(channel)->SetInUse(channel == m_channel);
        }
    }
}

void
WifiCell::EnablePcap(const std::string& path)
{
    m_phyHelper.SetPcapDataLinkType(WifiPhyHelper::DLT_IEEE802_11_RADIO);
    m_phyHelper.EnablePcap(path, GetAccessPoint(), true, true);
}

int64_t
WifiCell::AssignStreams(int64_t stream)
{
    return WifiHelper::AssignStreams(m_devices, stream);
}

bool
WifiCell::Associate()
{
    const Time deadline = Simulator::Now() + Seconds(10);
    for (uint32_t station = 0; station < GetNStations(); ++station)
    {
        while (!DynamicCast<StaWifiMac>(GetStation(station)->GetMac())->IsAssociated())
        {
            if (Simulator::Now() > deadline)
            {
                return false;
            }
            Simulator::Stop(MilliSeconds(50));
            Simulator::Run();
        }
    }
    return true;
}

void
WifiCell::SetRate(uint32_t rate)
{
    constexpr std::array<uint64_t, RATES> OFDM_MBPS{6, 9, 12, 18, 24, 36, 48, 54};
    if (std::exchange(m_rate, rate) == rate)
    {
        return;
    }
    const WifiModeValue mode(m_standard == WIFI_STANDARD_80211n
                                 ? HtPhy::GetHtMcs(rate)
                                 : OfdmPhy::GetOfdmRate(OFDM_MBPS.at(rate) * 1'000'000));
    for (uint32_t station = 0; station < GetNStations(); ++station)
    {
        GetStation(station)->GetRemoteStationManager()->SetAttribute("DataMode", mode);
    }
}

void
WifiCell::SetChannel(uint32_t channel)
{
    NS_ABORT_MSG_UNLESS(channel < m_channels, "There is no channel " << channel);
    if (std::exchange(m_channel, channel) == channel)
    {
        return;
    }
    NS_LOG_INFO("Moves to channel " << channel);
    Time sending; // a frame that has begun is finished first
    for (auto device = m_devices.Begin(); device != m_devices.End(); ++device)
    {
        const auto phy = DynamicCast<WifiNetDevice>(*device)->GetPhy();
        sending = Max(sending, phy->IsStateTx() ? phy->GetDelayUntilIdle() : Time());
    }
    for (auto device = m_devices.Begin(); device != m_devices.End(); ++device)
    {
        const auto mac = DynamicCast<WifiNetDevice>(*device)->GetMac();
        mac->GetChannelAccessManager()->NotifyNavStartNow(sending + m_hopTime);
    }
    ShowChannelToJammers();
}

uint32_t
WifiCell::GetChannel() const
{
    return m_channel;
}

const NetDeviceContainer&
WifiCell::GetDevices() const
{
    return m_devices;
}

Ptr<WifiNetDevice>
WifiCell::GetAccessPoint() const
{
    return DynamicCast<WifiNetDevice>(m_devices.Get(0));
}

Ptr<WifiNetDevice>
WifiCell::GetStation(uint32_t station) const
{
    return DynamicCast<WifiNetDevice>(m_devices.Get(station + 1));
}

uint32_t
WifiCell::GetNStations() const
{
    return m_devices.GetN() - 1;
}

void
WifiCell::DoDispose()
{
    m_medium = nullptr;
    m_devices = {};
    m_jammers.clear();
}

} // namespace ns3

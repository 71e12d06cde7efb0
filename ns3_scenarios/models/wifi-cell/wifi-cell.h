#ifndef NETDUEL_WIFI_CELL_H
#define NETDUEL_WIFI_CELL_H

#include "ns3_scenarios/models/jammer/jammer.h"

#include "ns3/spectrum-wifi-helper.h"
#include "ns3/wifi-net-device.h"

namespace ns3
{

/**
 * An access point and its stations on ns-3's SpectrumWifiPhy, at 5 GHz and 20 MHz, whose rate and
 * channel can be changed at any time.
 *
 * Channels are logical. The radios never retune, since ns-3's stations would then disassociate. A
 * change of channel silences all radios for HopTime, and decides which of a jammer's bands reaches
 * them.
 *
 * Scope and limitations: nothing leaks between channels, and announcing a hop costs no frame.
 */
class WifiCell : public Object
{
  public:
    /// MCS 0 to 7 under 802.11n, and 6 to 54 Mb/s under 802.11a.
    static constexpr uint32_t RATES = 8;

    static TypeId GetTypeId();

    /// All nodes need mobility models, at different positions.
    void Install(Ptr<Node> accessPoint,
                 const NodeContainer& stations,
                 Ptr<PropagationLossModel> loss);
    /// Gives a jammer a band for each channel. Set its attributes first.
    void AddJammer(Ptr<Jammer> jammer, Ptr<Node> node);
    /// Writes what the access point sends and decodes, with radiotap headers.
    void EnablePcap(const std::string& path);
    int64_t AssignStreams(int64_t stream);

    /// Runs the simulator until every station is associated. False if that takes over 10 s.
    bool Associate();
    /// The stations' rate, from 0. It needs ns3::ConstantRateWifiManager as the Manager.
    void SetRate(uint32_t rate);
    void SetChannel(uint32_t channel);
    uint32_t GetChannel() const;

    /// The access point comes first.
    const NetDeviceContainer& GetDevices() const;
    Ptr<WifiNetDevice> GetAccessPoint() const;
    Ptr<WifiNetDevice> GetStation(uint32_t station) const;
    uint32_t GetNStations() const;

  private:
    void DoDispose() override;
    void ShowChannelToJammers() const;

    WifiStandard m_standard;
    std::string m_manager;
    uint32_t m_channels;
    Time m_hopTime;
    double m_txPowerDbm;

    Ptr<SpectrumChannel> m_medium;
    SpectrumWifiPhyHelper m_phyHelper;
    NetDeviceContainer m_devices;
    std::vector<Ptr<Jammer>> m_jammers;
    uint32_t m_channel{0};
    std::optional<uint32_t> m_rate;
};

} // namespace ns3

#endif

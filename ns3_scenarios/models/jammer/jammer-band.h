#ifndef NETDUEL_JAMMER_BAND_H
#define NETDUEL_JAMMER_BAND_H

#include "ns3/mobility-model.h"
#include "ns3/net-device.h"
#include "ns3/spectrum-channel.h"
#include "ns3/spectrum-phy.h"

#include <functional>

namespace ns3
{

/// A jammer's radio on one channel. It radiates noise there, and can hear others' signals, even
/// while it radiates.
class JammerBand : public SpectrumPhy
{
  public:
    /// Gives the spectrum of noise that has this power, in dBm.
    using Spectrum = std::function<Ptr<SpectrumValue>(double)>;

    static TypeId GetTypeId();
    /// Even noise over any band. Its medium must be a MultiModelSpectrumChannel.
    static Spectrum Flat(double centreHz, double widthHz);

    JammerBand(Ptr<SpectrumChannel> medium, Spectrum spectrum);

    void Radiate(double dbm, Time duration);
    /// The listener gets the power in dBm and the duration of each signal that begins. An empty
    /// listener takes the radio off the medium, which saves time.
    void Listen(std::function<void(double, Time)> listener);
    /// For channels that share one medium: nothing reaches or leaves a channel that is not in use.
    void SetInUse(bool inUse);

    void SetDevice(Ptr<NetDevice> device) override;
    Ptr<NetDevice> GetDevice() const override;
    void SetMobility(Ptr<MobilityModel> mobility) override;
    Ptr<MobilityModel> GetMobility() const override;
    void SetChannel(Ptr<SpectrumChannel> medium) override;
    Ptr<const SpectrumModel> GetRxSpectrumModel() const override;
    Ptr<Object> GetAntenna() const override;
    void StartRx(Ptr<SpectrumSignalParameters> signal) override;

  private:
    void DoDispose() override;
    void UpdateListening();

    Ptr<SpectrumChannel> m_medium;
    Spectrum m_spectrum;
    double m_dbm{0};
    Ptr<SpectrumValue> m_density; ///< At m_dbm
    Ptr<NetDevice> m_device;
    Ptr<MobilityModel> m_mobility;
    std::function<void(double, Time)> m_listener;
    bool m_inUse{true};
    bool m_listening{false};
};

} // namespace ns3

#endif

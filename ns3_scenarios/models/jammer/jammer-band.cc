#include "jammer-band.h"

#include "ns3/antenna-model.h"
#include "ns3/simulator.h"

#include <utility>

namespace ns3
{

NS_OBJECT_ENSURE_REGISTERED(JammerBand);

TypeId
JammerBand::GetTypeId()
{
    static TypeId tid = TypeId("ns3::JammerBand").SetParent<SpectrumPhy>().SetGroupName("Netduel");
    return tid;
}

JammerBand::Spectrum
JammerBand::Flat(double centreHz, double widthHz)
{
    const auto model =
        Create<SpectrumModel>(Bands{{centreHz - widthHz / 2, centreHz, centreHz + widthHz / 2}});
    return [=](double dbm) {
        auto density = Create<SpectrumValue>(model);
        *density = std::pow(10, (dbm - 30) / 10) / widthHz;
        return density;
    };
}

JammerBand::JammerBand(Ptr<SpectrumChannel> medium, Spectrum spectrum)
    : m_medium(medium),
      m_spectrum(std::move(spectrum)),
      m_density(m_spectrum(m_dbm))
{
}

void
JammerBand::Radiate(double dbm, Time duration)
{
    if (!m_inUse)
    {
        return;
    }
    if (std::exchange(m_dbm, dbm) != dbm)
    {
        m_density = m_spectrum(dbm);
    }
    const auto noise = Create<SpectrumSignalParameters>();
    noise->duration = duration;
    noise->psd = m_density;
    noise->txPhy = this;
    Simulator::ScheduleNow(&SpectrumChannel::StartTx, m_medium, noise);
}

void
JammerBand::Listen(std::function<void(double, Time)> listener)
{
    m_listener = std::move(listener);
    UpdateListening();
}

void
JammerBand::SetInUse(bool inUse)
{
    m_inUse = inUse;
    UpdateListening();
}

void
JammerBand::UpdateListening()
{
    if (const bool listens = m_inUse && m_listener; std::exchange(m_listening, listens) != listens)
    {
        listens ? m_medium->AddRx(this) : m_medium->RemoveRx(this);
    }
}

void
JammerBand::StartRx(Ptr<SpectrumSignalParameters> signal)
{
    if (m_listening)
    {
        m_listener(10 * std::log10(Integral(*signal->psd)) + 30, signal->duration);
    }
}

void
JammerBand::DoDispose()
{
    m_medium = nullptr;
    m_device = nullptr;
    m_listener = nullptr;
}

void
JammerBand::SetDevice(Ptr<NetDevice> device)
{
    m_device = device;
}

Ptr<NetDevice>
JammerBand::GetDevice() const
{
    return m_device;
}

void
JammerBand::SetMobility(Ptr<MobilityModel> mobility)
{
    m_mobility = mobility;
}

Ptr<MobilityModel>
JammerBand::GetMobility() const
{
    return m_mobility;
}

void
JammerBand::SetChannel(Ptr<SpectrumChannel> medium)
{
    m_medium = medium;
}

Ptr<const SpectrumModel>
JammerBand::GetRxSpectrumModel() const
{
    return m_density->GetSpectrumModel();
}

Ptr<Object>
JammerBand::GetAntenna() const
{
    return nullptr;
}

} // namespace ns3

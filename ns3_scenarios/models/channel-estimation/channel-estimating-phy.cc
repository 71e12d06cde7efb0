#include "ns3_scenarios/models/channel-estimation/channel-estimating-phy.h"

#include "ns3/abort.h"
#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/log.h"

#include <complex>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("ChannelEstimatingPhy");
NS_OBJECT_ENSURE_REGISTERED(ChannelEstimatingPhy);

TypeId
ChannelEstimatingPhy::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::ChannelEstimatingPhy")
            .SetParent<HalfDuplexIdealPhy>()
            .SetGroupName("Netduel")
            .AddConstructor<ChannelEstimatingPhy>()
            .AddAttribute("NoisyEstimates",
                          "Whether the PHY's noise is added to each estimate.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&ChannelEstimatingPhy::m_noisyEstimates),
                          MakeBooleanChecker())
            .AddAttribute("RandomPhase",
                          "Whether each estimate is turned by a uniformly drawn phase.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&ChannelEstimatingPhy::m_randomPhase),
                          MakeBooleanChecker())
            .AddAttribute("MaxTimingOffset",
                          "Each frame is sampled up to this many seconds early or late.",
                          DoubleValue(0),
                          MakeDoubleAccessor(&ChannelEstimatingPhy::m_maxTimingOffset),
                          MakeDoubleChecker<double>(0))
            .AddAttribute("GainControl",
                          "Whether each estimate is scaled to a mean power of 1.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&ChannelEstimatingPhy::m_gainControl),
                          MakeBooleanChecker())
            .AddTraceSource("Estimate",
                            "A decoded frame and the estimate of its channel.",
                            MakeTraceSourceAccessor(&ChannelEstimatingPhy::m_estimateTrace),
                            "ns3::ChannelEstimatingPhy::EstimateCallback");
    return tid;
}

ChannelEstimatingPhy::ChannelEstimatingPhy()
    : m_seeds(CreateObject<UniformRandomVariable>()),
      m_offsets(CreateObject<UniformRandomVariable>())
{
}

void
ChannelEstimatingPhy::NotifyConstructionCompleted()
{
    // The base class keeps its state private: its traces tell which signal it is decoding.
    TraceConnectWithoutContext("RxStart", MakeCallback(&ChannelEstimatingPhy::Lock, this));
    TraceConnectWithoutContext("RxEndOk", MakeCallback(&ChannelEstimatingPhy::Estimate, this));
    HalfDuplexIdealPhy::NotifyConstructionCompleted();
}

void
ChannelEstimatingPhy::SetArray(Ptr<PhasedArrayModel> array)
{
    m_array = array;
}

Ptr<Object>
ChannelEstimatingPhy::GetAntenna() const
{
    return m_array;
}

void
ChannelEstimatingPhy::SetNoise(Ptr<const SpectrumValue> psd)
{
    m_bands = psd->GetSpectrumModel();
    m_deviations.clear();
    for (const double density : psd->GetValues())
    {
        m_deviations.push_back(std::sqrt(density / 2));
    }
    SetNoisePowerSpectralDensity(psd);
}

Ptr<const ComplexMatrixArray>
ChannelEstimatingPhy::GetLastEstimate() const
{
    return m_estimate;
}

int64_t
ChannelEstimatingPhy::AssignStreams(int64_t stream)
{
    m_seeds->SetStream(stream);
    m_offsets->SetStream(stream + 1);
    m_gaussian.reset();
    return 2;
}

void
ChannelEstimatingPhy::StartRx(Ptr<SpectrumSignalParameters> params)
{
    m_arriving = params->spectrumChannelMatrix;
    HalfDuplexIdealPhy::StartRx(params);
}

void
ChannelEstimatingPhy::Lock(Ptr<const Packet>)
{
    m_locked = m_arriving;
}

void
ChannelEstimatingPhy::Estimate(Ptr<const Packet> packet)
{
    NS_ABORT_MSG_UNLESS(m_locked, "The channel has no PhasedArraySpectrumPropagationLossModel");
    NS_ABORT_MSG_IF(m_deviations.empty(), "ChannelEstimatingPhy::SetNoise was never called");
    auto estimate = Create<ComplexMatrixArray>(m_locked->GetNumRows(),
                                               m_locked->GetNumCols(),
                                               m_locked->GetNumPages(),
                                               m_locked->GetValues());
    if (m_noisyEstimates)
    {
        AddNoise(*estimate);
    }
    if (m_randomPhase || m_maxTimingOffset > 0)
    {
        Rotate(*estimate);
    }
    if (const double power = m_gainControl ? GetMeanPower(*estimate) : 0; power > 0)
    {
        *estimate = *estimate * std::complex<double>(1 / std::sqrt(power));
    }
    m_estimate = estimate;
    NS_LOG_INFO("Estimates the channel from packet " << packet->GetUid());
    m_estimateTrace(packet, m_estimate);
}

void
ChannelEstimatingPhy::AddNoise(ComplexMatrixArray& estimate)
{
    if (!m_gaussian)
    {
        const auto high = static_cast<uint64_t>(m_seeds->GetValue(0, 0x1p32));
        m_gaussian.emplace(high << 32 | static_cast<uint64_t>(m_seeds->GetValue(0, 0x1p32)));
    }
    const size_t entriesPerBand = estimate.GetNumRows() * estimate.GetNumCols();
    std::complex<double>* entry = estimate.GetPagePtr(0);
    for (const double deviation : m_deviations)
    {
        for (size_t i = 0; i < entriesPerBand; ++i)
        {
            *entry++ += deviation * std::complex<double>{m_gaussian->Draw(), m_gaussian->Draw()};
        }
    }
}

void
ChannelEstimatingPhy::Rotate(ComplexMatrixArray& estimate) const
{
    const double phase = m_offsets->GetValue(0, m_randomPhase ? 2 * M_PI : 0);
    const double delay = m_offsets->GetValue(-m_maxTimingOffset, m_maxTimingOffset);
    const double centreHz = (m_bands->Begin()->fl + std::prev(m_bands->End())->fh) / 2;
    const size_t entriesPerBand = estimate.GetNumRows() * estimate.GetNumCols();
    std::complex<double>* entry = estimate.GetPagePtr(0);
    for (auto band = m_bands->Begin(); band != m_bands->End(); ++band)
    {
        const auto turn = std::polar(1.0, phase - 2 * M_PI * (band->fc - centreHz) * delay);
        for (size_t i = 0; i < entriesPerBand; ++i)
        {
            *entry++ *= turn;
        }
    }
}

double
GetMeanPower(const ComplexMatrixArray& response)
{
    double energy = 0;
    for (const std::complex<double>& entry : response.GetValues())
    {
        energy += entry.real() * entry.real() + entry.imag() * entry.imag();
    }
    return energy / response.GetSize();
}

} // namespace ns3

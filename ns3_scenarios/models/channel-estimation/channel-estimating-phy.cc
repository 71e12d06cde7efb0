#include "ns3_scenarios/models/channel-estimation/channel-estimating-phy.h"

#include "ns3/abort.h"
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
            .AddTraceSource("Estimate",
                            "A decoded frame and the estimate of its channel.",
                            MakeTraceSourceAccessor(&ChannelEstimatingPhy::m_estimateTrace),
                            "ns3::ChannelEstimatingPhy::EstimateCallback");
    return tid;
}

ChannelEstimatingPhy::ChannelEstimatingPhy()
    : m_seeds(CreateObject<UniformRandomVariable>())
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
    m_gaussian.reset();
    return 1;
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
    if (!m_gaussian)
    {
        const auto high = static_cast<uint64_t>(m_seeds->GetValue(0, 0x1p32));
        m_gaussian.emplace(high << 32 | static_cast<uint64_t>(m_seeds->GetValue(0, 0x1p32)));
    }

    auto estimate = Create<ComplexMatrixArray>(m_locked->GetNumRows(),
                                               m_locked->GetNumCols(),
                                               m_locked->GetNumPages(),
                                               m_locked->GetValues());
    const size_t entriesPerBand = estimate->GetNumRows() * estimate->GetNumCols();
    std::complex<double>* entry = estimate->GetPagePtr(0);
    for (const double deviation : m_deviations)
    {
        for (size_t i = 0; i < entriesPerBand; ++i)
        {
            *entry++ += deviation * std::complex<double>{m_gaussian->Draw(), m_gaussian->Draw()};
        }
    }
    m_estimate = estimate;
    NS_LOG_INFO("Estimates the channel from packet " << packet->GetUid());
    m_estimateTrace(packet, m_estimate);
}

} // namespace ns3

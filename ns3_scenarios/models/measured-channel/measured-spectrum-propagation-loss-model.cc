#include "ns3_scenarios/models/measured-channel/measured-spectrum-propagation-loss-model.h"

#include "ns3/abort.h"
#include "ns3/double.h"
#include "ns3/log.h"
#include "ns3/spectrum-signal-parameters.h"
#include "ns3/uinteger.h"

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("MeasuredSpectrumPropagationLossModel");
NS_OBJECT_ENSURE_REGISTERED(MeasuredSpectrumPropagationLossModel);

TypeId
MeasuredSpectrumPropagationLossModel::GetTypeId()
{
    using Self = MeasuredSpectrumPropagationLossModel;
    static TypeId tid =
        TypeId("ns3::MeasuredSpectrumPropagationLossModel")
            .SetParent<PhasedArraySpectrumPropagationLossModel>()
            .SetGroupName("Netduel")
            .AddConstructor<Self>()
            .AddAttribute("Antennas",
                          "The number of receiving antennas in the recordings.",
                          UintegerValue(1),
                          MakeUintegerAccessor(&Self::m_antennas),
                          MakeUintegerChecker<uint32_t>(1))
            .AddAttribute("ReferenceDensity",
                          "The power density, in W/Hz, of a signal that gets the recorded values.",
                          DoubleValue(1),
                          MakeDoubleAccessor(&Self::m_referenceDensity),
                          MakeDoubleChecker<double>(0));
    return tid;
}

void
MeasuredSpectrumPropagationLossModel::SetRecording(Ptr<const MobilityModel> sender,
                                                   std::vector<std::complex<float>> values)
{
    m_recordings[sender] = {std::move(values)};
}

size_t
MeasuredSpectrumPropagationLossModel::GetNUsed(Ptr<const MobilityModel> sender) const
{
    return m_recordings.at(sender).used;
}

Ptr<SpectrumSignalParameters>
MeasuredSpectrumPropagationLossModel::DoCalcRxPowerSpectralDensity(
    Ptr<const SpectrumSignalParameters> params,
    Ptr<const MobilityModel> sender,
    Ptr<const MobilityModel>,
    Ptr<const PhasedArrayModel>,
    Ptr<const PhasedArrayModel>) const
{
    NS_ABORT_MSG_UNLESS(m_recordings.contains(sender), "This sender has no recording");
    const Recording& recording = m_recordings.at(sender);
    const size_t bands = params->psd->GetValuesN();
    const size_t size = m_antennas * bands;
    NS_ABORT_MSG_IF(recording.values.empty() || recording.values.size() % size != 0,
                    "The recording does not hold whole responses");
    NS_LOG_INFO("Uses the response " << recording.used);
    const auto* response = &recording.values[recording.used++ * size % recording.values.size()];

    auto matrix = Create<ComplexMatrixArray>(m_antennas, 1, bands);
    for (size_t band = 0; band < bands; ++band)
    {
        const double amplitude = std::sqrt((*params->psd)[band] / m_referenceDensity);
        for (size_t antenna = 0; antenna < m_antennas; ++antenna)
        {
            matrix->Elem(antenna, 0, band) =
                amplitude * std::complex<double>(response[antenna * bands + band]);
        }
    }
    Ptr<SpectrumSignalParameters> received = params->Copy();
    received->spectrumChannelMatrix = matrix;
    return received;
}

int64_t
MeasuredSpectrumPropagationLossModel::DoAssignStreams(int64_t)
{
    return 0;
}

} // namespace ns3

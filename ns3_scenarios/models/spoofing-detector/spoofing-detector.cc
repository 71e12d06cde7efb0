#include "ns3_scenarios/models/spoofing-detector/spoofing-detector.h"

#include "ns3/abort.h"
#include "ns3/enum.h"
#include "ns3/log.h"

#include <numeric>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("SpoofingDetector");
NS_OBJECT_ENSURE_REGISTERED(SpoofingDetector);

ChannelSignature::ChannelSignature(const ComplexMatrixArray& response)
{
    m_magnitudes.reserve(response.GetSize());
    double energy = 0;
    for (const std::complex<double>& entry : response.GetValues())
    {
        const double power = entry.real() * entry.real() + entry.imag() * entry.imag();
        energy += power;
        m_magnitudes.push_back(std::sqrt(power));
    }
    const double scale = energy > 0 ? 1 / std::sqrt(energy) : 0;
    for (double& magnitude : m_magnitudes)
    {
        magnitude *= scale;
    }
}

double
ChannelSignature::DistanceTo(const ChannelSignature& other) const
{
    NS_ABORT_MSG_IF(m_magnitudes.size() != other.m_magnitudes.size(),
                    "The responses' sizes differ");
    const double cosine = std::transform_reduce(m_magnitudes.begin(),
                                                m_magnitudes.end(),
                                                other.m_magnitudes.begin(),
                                                0.0);
    return std::max(0.0, 2 - 2 * cosine);
}

TypeId
SpoofingDetector::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::SpoofingDetector")
            .SetParent<Object>()
            .SetGroupName("Netduel")
            .AddConstructor<SpoofingDetector>()
            .AddAttribute(
                "Reference",
                "Which frame the next ones are compared with.",
                EnumValue(AUDITED),
                MakeEnumAccessor<ReferenceRule>(&SpoofingDetector::m_rule),
                MakeEnumChecker(AUDITED, "audited", ACCEPTED, "accepted", VERIFIED, "verified"))
            .AddTraceSource("Verdict",
                            "A frame was judged.",
                            MakeTraceSourceAccessor(&SpoofingDetector::m_verdictTrace),
                            "ns3::SpoofingDetector::VerdictCallback");
    return tid;
}

void
SpoofingDetector::Receive(Ptr<const ComplexMatrixArray> response, bool authentic)
{
    if (m_reference)
    {
        m_held.push_back({response, ChannelSignature(*response), authentic});
    }
    else if (authentic)
    {
        m_reference = {response, ChannelSignature(*response), true};
    }
}

bool
SpoofingDetector::IsEnrolled() const
{
    return m_reference.has_value();
}

Ptr<const ComplexMatrixArray>
SpoofingDetector::GetReference() const
{
    return m_reference.value().response;
}

std::pair<std::vector<SpoofingDetector::Verdict>, const SpoofingDetector::Frame*>
SpoofingDetector::Walk(const Decision& accepts) const
{
    NS_ABORT_MSG_UNLESS(m_reference, "No authentic frame has arrived yet");
    std::vector<Verdict> verdicts;
    const Frame* latest = &*m_reference;
    for (const Frame& frame : m_held)
    {
        const double distance =
            frame.signature.DistanceTo((m_rule == AUDITED ? *m_reference : *latest).signature);
        const bool accepted = accepts(verdicts.size(), distance);
        verdicts.push_back({distance, accepted, frame.authentic});
        if ((accepted || m_rule == AUDITED) && (frame.authentic || m_rule == ACCEPTED))
        {
            latest = &frame;
        }
    }
    return {verdicts, latest};
}

std::vector<SpoofingDetector::Verdict>
SpoofingDetector::Preview(double threshold) const
{
    return Walk([=](size_t, double distance) { return distance < threshold; }).first;
}

std::vector<SpoofingDetector::Verdict>
SpoofingDetector::Judge(double threshold)
{
    NS_LOG_INFO("Judges the frames with the threshold " << threshold);
    return Conclude([=](size_t, double distance) { return distance < threshold; });
}

std::vector<SpoofingDetector::Verdict>
SpoofingDetector::Judge(const std::vector<bool>& accepted)
{
    NS_LOG_INFO("Takes the verdicts on " << accepted.size() << " frames");
    return Conclude([&](size_t frame, double) { return accepted.at(frame); });
}

std::vector<SpoofingDetector::Verdict>
SpoofingDetector::Conclude(const Decision& accepts)
{
    const auto [verdicts, latest] = Walk(accepts);
    m_reference = *latest;
    m_held.clear();
    for (const Verdict& verdict : verdicts)
    {
        m_verdictTrace(verdict);
    }
    return verdicts;
}

} // namespace ns3

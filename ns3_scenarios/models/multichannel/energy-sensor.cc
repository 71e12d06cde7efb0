#include "energy-sensor.h"

#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/log.h"
#include "ns3/lr-wpan-spectrum-value-helper.h"
#include "ns3/simulator.h"

#include <cmath>
#include <limits>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("EnergySensor");
NS_OBJECT_ENSURE_REGISTERED(EnergySensor);

TypeId
EnergySensor::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::EnergySensor")
            .SetParent<Object>()
            .SetGroupName("Netduel")
            .AddConstructor<EnergySensor>()
            .AddAttribute("Slot",
                          "The time between reports.",
                          TimeValue(MilliSeconds(10)),
                          MakeTimeAccessor(&EnergySensor::m_slot),
                          MakeTimeChecker())
            .AddAttribute("Window",
                          "The part of each slot over which power is averaged.",
                          EnumValue(FIRST_HALF),
                          MakeEnumAccessor<Window>(&EnergySensor::m_window),
                          MakeEnumChecker(FIRST_HALF, "FirstHalf", SECOND_HALF, "SecondHalf"))
            .AddAttribute("Threshold",
                          "A channel is busy above this power, in dBm.",
                          DoubleValue(-90),
                          MakeDoubleAccessor(&EnergySensor::m_thresholdDbm),
                          MakeDoubleChecker<double>())
            .AddAttribute("Error",
                          "The standard deviation of a measurement's Gaussian error, in dB.",
                          DoubleValue(0),
                          MakeDoubleAccessor(&EnergySensor::m_errorDb),
                          MakeDoubleChecker<double>(0))
            .AddTraceSource("Report",
                            "A slot's power on each channel, in dBm.",
                            MakeTraceSourceAccessor(&EnergySensor::m_reportTrace),
                            "ns3::EnergySensor::ReportCallback");
    return tid;
}

EnergySensor::EnergySensor()
    : m_error(CreateObject<NormalRandomVariable>())
{
}

void
EnergySensor::Start(Ptr<ChannelPlan> plan, Ptr<MobilityModel> position, Ptr<NetDevice> device)
{
    m_plan = plan;
    m_start = Simulator::Now();
    m_powerDbm.assign(plan->GetN(), -std::numeric_limits<double>::infinity());
    const auto model =
        lrwpan::LrWpanSpectrumValueHelper().CreateNoisePowerSpectralDensity(11)->GetSpectrumModel();
    for (uint32_t band = 0; band * ChannelPlan::BAND_SIZE < plan->GetN(); ++band)
    {
        auto analyzer =
            CreateObjectWithAttributes<SpectrumAnalyzer>("Resolution", TimeValue(m_slot / 2));
        analyzer->SetRxSpectrumModel(ConstCast<SpectrumModel>(model));
        analyzer->SetMobility(position);
        analyzer->SetDevice(device);
        analyzer->TraceConnectWithoutContext("AveragePowerSpectralDensityReport",
                                             MakeCallback(&EnergySensor::Measure, this, band));
        analyzer->Start();
        m_analyzers.push_back(analyzer);
    }
    SetDeaf(false);
}

void
EnergySensor::SetDeaf(bool deaf)
{
    for (uint32_t channel = 0; channel < m_plan->GetN(); ++channel)
    {
        const auto medium = m_plan->GetMedium(channel);
        const auto& analyzer = m_analyzers[channel / ChannelPlan::BAND_SIZE];
        deaf ? medium->RemoveRx(analyzer) : medium->AddRx(analyzer);
    }
}

void
EnergySensor::Measure(uint32_t band, Ptr<const SpectrumValue> psd)
{
    const bool slotEnded = ((Simulator::Now() - m_start) % m_slot).IsZero();
    if (slotEnded != (m_window == SECOND_HALF))
    {
        return;
    }
    const uint32_t end = std::min(m_plan->GetN(), (band + 1) * ChannelPlan::BAND_SIZE);
    for (uint32_t channel = band * ChannelPlan::BAND_SIZE; channel < end; ++channel)
    {
        const double watts =
            lrwpan::LrWpanSpectrumValueHelper::TotalAvgPower(psd, ChannelPlan::GetNumber(channel));
        const double error = m_errorDb > 0 ? m_errorDb * m_error->GetValue(0, 1) : 0;
        m_powerDbm[channel] = 10 * std::log10(watts) + 30 + error;
        NS_LOG_INFO("Channel " << channel << " has " << m_powerDbm[channel] << " dBm");
    }
    if (end == m_plan->GetN())
    {
        m_reportTrace(m_powerDbm);
    }
}

double
EnergySensor::GetPowerDbm(uint32_t channel) const
{
    return m_powerDbm.at(channel);
}

bool
EnergySensor::IsBusy(uint32_t channel) const
{
    return GetPowerDbm(channel) > m_thresholdDbm;
}

int64_t
EnergySensor::AssignStreams(int64_t stream)
{
    m_error->SetStream(stream);
    return 1;
}

} // namespace ns3

#include "capturing-lr-wpan-phy.h"

#include "ns3/log.h"
#include "ns3/lr-wpan-spectrum-signal-parameters.h"
#include "ns3/simulator.h"
#include "ns3/spectrum-value.h"

#include <algorithm>
#include <utility>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("CapturingLrWpanPhy");
NS_OBJECT_ENSURE_REGISTERED(CapturingLrWpanPhy);

TypeId
CapturingLrWpanPhy::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::CapturingLrWpanPhy")
            .SetParent<lrwpan::LrWpanPhy>()
            .SetGroupName("Netduel")
            .AddConstructor<CapturingLrWpanPhy>()
            .AddAttribute("CaptureWindow",
                          "Frames that begin within this time of the first compete by their power. "
                          "The default is one symbol, and the limit is the preamble's length.",
                          TimeValue(MicroSeconds(16)),
                          MakeTimeAccessor(&CapturingLrWpanPhy::m_window),
                          MakeTimeChecker(NanoSeconds(1), MicroSeconds(128)));
    return tid;
}

CapturingLrWpanPhy::CapturingLrWpanPhy()
    : m_tieDraw(CreateObject<UniformRandomVariable>())
{
}

void
CapturingLrWpanPhy::SetTieStream(int64_t stream)
{
    m_tieDraw->SetStream(stream);
}

void
CapturingLrWpanPhy::StartRx(Ptr<SpectrumSignalParameters> params)
{
    if (!DynamicCast<lrwpan::LrWpanSpectrumSignalParameters>(params))
    {
        LrWpanPhy::StartRx(params);
        return;
    }
    if (m_arrivals.empty())
    {
        Simulator::Schedule(m_window, &CapturingLrWpanPhy::Synchronise, this);
    }
    m_arrivals.push_back({params, Simulator::Now()});
}

void
CapturingLrWpanPhy::Synchronise()
{
    if (m_arrivals.size() > 1)
    {
        for (uint32_t i = 1; i < m_arrivals.size(); ++i)
        {
            std::swap(m_arrivals[i], m_arrivals[m_tieDraw->GetInteger(0, i)]);
        }
        // As floats, so that mirror images tie although their distances round differently.
        std::ranges::stable_sort(m_arrivals, std::greater{}, [](const Arrival& arrival) {
            return static_cast<float>(Integral(*arrival.signal->psd));
        });
        NS_LOG_INFO("Locks on to the strongest of " << m_arrivals.size() << " frames");
    }
    for (const auto& [signal, start] : m_arrivals)
    {
        signal->duration -= Simulator::Now() - start; // it still ends at its own time
        LrWpanPhy::StartRx(signal);
    }
    m_arrivals.clear();
}

} // namespace ns3

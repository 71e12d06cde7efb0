#include "battery.h"

#include "ns3/double.h"
#include "ns3/log.h"
#include "ns3/simulator.h"

#include <limits>
#include <utility>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("Battery");
NS_OBJECT_ENSURE_REGISTERED(Battery);

TypeId
Battery::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::Battery")
            .SetParent<energy::EnergySource>()
            .SetGroupName("Netduel")
            .AddConstructor<Battery>()
            .AddAttribute("InitialEnergy",
                          "Joules at the start. The default never runs out, and only meters.",
                          DoubleValue(ENDLESS_J),
                          MakeDoubleAccessor(&Battery::m_initialJ),
                          MakeDoubleChecker<double>(std::numeric_limits<double>::min()))
            .AddAttribute("SupplyVoltage",
                          "Volts.",
                          DoubleValue(3),
                          MakeDoubleAccessor(&Battery::m_voltage),
                          MakeDoubleChecker<double>(0))
            .AddTraceSource("Drained",
                            "The battery is found to be empty.",
                            MakeTraceSourceAccessor(&Battery::m_drainedTrace),
                            "ns3::TracedValueCallback::Void");
    return tid;
}

void
Battery::Debit(double joules)
{
    if (!m_connected)
    {
        return;
    }
    const bool hadEnergy = m_demandJ < m_initialJ;
    m_demandJ += joules;
    if (hadEnergy && m_demandJ >= m_initialJ)
    {
        NotifyEnergyDrained();
        NS_LOG_INFO("Is empty");
        m_drainedTrace();
    }
}

void
Battery::UpdateEnergySource()
{
    const int64_t now = Simulator::Now().GetNanoSeconds();
    if (const int64_t elapsed = now - std::exchange(m_updatedNs, now); elapsed > 0)
    {
        Debit(CalculateTotalCurrent() * m_voltage * elapsed * 1e-9);
    }
}

void
Battery::Disconnect()
{
    UpdateEnergySource();
    if (std::exchange(m_connected, false))
    {
        NotifyEnergyChanged();
    }
}

bool
Battery::IsConnected() const
{
    return m_connected;
}

bool
Battery::IsEmpty()
{
    return m_initialJ < ENDLESS_J && GetDemand() >= m_initialJ;
}

double
Battery::GetDemand()
{
    UpdateEnergySource();
    return m_demandJ;
}

void
Battery::AddDevice(Ptr<energy::DeviceEnergyModel> model)
{
    AppendDeviceEnergyModel(model);
    model->SetEnergySource(this);
    m_devices.push_back(PeekPointer(model));
}

double
Battery::GetDeviceConsumption() const
{
    double joules = 0;
    for (const auto* device : m_devices)
    {
        joules += device->GetTotalEnergyConsumption();
    }
    return joules;
}

double
Battery::GetSupplyVoltage() const
{
    return m_voltage;
}

double
Battery::GetInitialEnergy() const
{
    return m_initialJ;
}

double
Battery::GetRemainingEnergy()
{
    return std::max(0.0, m_initialJ - GetDemand());
}

double
Battery::GetEnergyFraction()
{
    return GetRemainingEnergy() / m_initialJ;
}

} // namespace ns3

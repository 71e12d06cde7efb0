#include "first-order-energy-model.h"

#include "ns3/double.h"
#include "ns3/log.h"

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("FirstOrderEnergyModel");
NS_OBJECT_ENSURE_REGISTERED(FirstOrderEnergyModel);

TypeId
FirstOrderEnergyModel::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::FirstOrderEnergyModel")
            .SetParent<energy::DeviceEnergyModel>()
            .SetGroupName("Netduel")
            .AddConstructor<FirstOrderEnergyModel>()
            .AddAttribute("Electronics",
                          "Joules per bit, sent or received.",
                          DoubleValue(50e-9),
                          MakeDoubleAccessor(&FirstOrderEnergyModel::m_electronics),
                          MakeDoubleChecker<double>(0))
            .AddAttribute("FreeSpace",
                          "The amplifier's joules per bit and square metre.",
                          DoubleValue(100e-12),
                          MakeDoubleAccessor(&FirstOrderEnergyModel::m_freeSpace),
                          MakeDoubleChecker<double>(0))
            .AddAttribute("Multipath",
                          "Its joules per bit and metre to the fourth, where that costs more.",
                          DoubleValue(0),
                          MakeDoubleAccessor(&FirstOrderEnergyModel::m_multipath),
                          MakeDoubleChecker<double>(0));
    return tid;
}

void
FirstOrderEnergyModel::ChargeTx(uint32_t bytes, double metres)
{
    const double square = metres * metres;
    Charge(8.0 * bytes * (m_electronics + square * std::max(m_freeSpace, m_multipath * square)));
}

void
FirstOrderEnergyModel::ChargeRx(uint32_t bytes)
{
    Charge(8.0 * bytes * m_electronics);
}

void
FirstOrderEnergyModel::Charge(double joules)
{
    NS_LOG_INFO("Charges " << joules << " J");
    if (m_battery->IsConnected())
    {
        m_totalJ += joules;
        m_battery->Debit(joules);
    }
}

void
FirstOrderEnergyModel::SetEnergySource(Ptr<energy::EnergySource> source)
{
    m_battery = DynamicCast<Battery>(source);
    NS_ABORT_MSG_UNLESS(m_battery, "FirstOrderEnergyModel needs an ns3::Battery");
}

double
FirstOrderEnergyModel::GetTotalEnergyConsumption() const
{
    return m_totalJ;
}

void
FirstOrderEnergyModel::DoDispose()
{
    m_battery = nullptr;
}

} // namespace ns3

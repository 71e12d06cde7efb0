#include "cc2420-energy-model.h"

#include "ns3/double.h"
#include "ns3/log.h"
#include "ns3/simulator.h"

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("Cc2420EnergyModel");
NS_OBJECT_ENSURE_REGISTERED(Cc2420EnergyModel);

TypeId
Cc2420EnergyModel::GetTypeId()
{
    static TypeId tid = TypeId("ns3::Cc2420EnergyModel")
                            .SetParent<energy::DeviceEnergyModel>()
                            .SetGroupName("Netduel")
                            .AddConstructor<Cc2420EnergyModel>()
                            .AddAttribute("SleepCurrent",
                                          "Amperes with the transceiver off.",
                                          DoubleValue(0.02e-3),
                                          MakeDoubleAccessor(&Cc2420EnergyModel::m_sleepA),
                                          MakeDoubleChecker<double>(0))
                            .AddAttribute("IdleCurrent",
                                          "Amperes with only the crystal running.",
                                          DoubleValue(0.426e-3),
                                          MakeDoubleAccessor(&Cc2420EnergyModel::m_idleA),
                                          MakeDoubleChecker<double>(0))
                            .AddAttribute("RxCurrent",
                                          "Amperes while listening or receiving.",
                                          DoubleValue(18.8e-3),
                                          MakeDoubleAccessor(&Cc2420EnergyModel::m_receiveA),
                                          MakeDoubleChecker<double>(0));
    return tid;
}

Cc2420EnergyModel::Level
Cc2420EnergyModel::GetLevel(double dbm)
{
    for (const auto& level : LEVELS)
    {
        if (level.dbm >= dbm)
        {
            return level;
        }
    }
    return LEVELS.back();
}

void
Cc2420EnergyModel::Follow(Ptr<lrwpan::LrWpanPhy> phy)
{
    // "TrxState" would miss the switch-off that a change of channel causes.
    phy->TraceConnectWithoutContext("TrxStateValue",
                                    MakeCallback(&Cc2420EnergyModel::OnPhyState, this));
}

void
Cc2420EnergyModel::OnPhyState(lrwpan::PhyEnumeration, lrwpan::PhyEnumeration to)
{
    ChangeState(to);
}

void
Cc2420EnergyModel::ChangeState(int state)
{
    if (GetCurrentIn(state) != GetCurrentIn(m_state))
    {
        CloseInterval();
        if (GetCurrentIn(state) == m_sleepA)
        {
            m_asleepSinceNs = m_sinceNs;
        }
        else if (GetCurrentIn(m_state) == m_sleepA && m_battery && m_connected)
        {
            ChargeWaking();
        }
    }
    m_state = state;
}

/// Through a pause that is shorter than these times, the crystal keeps running.
void
Cc2420EnergyModel::ChargeWaking()
{
    const double pause = (m_sinceNs - m_asleepSinceNs) * 1e-9;
    const double tuning = std::min(pause, 192e-6);
    const double starting = std::min(pause - tuning, 1e-3);
    const double coulombs = tuning * (m_receiveA - m_sleepA) + starting * (m_idleA - m_sleepA);
    const double joules = std::max(0.0, coulombs) * m_battery->GetSupplyVoltage();
    m_closedJ += joules;
    m_battery->Debit(joules);
}

void
Cc2420EnergyModel::SetTxPower(int dbm)
{
    NS_LOG_INFO("Sends at " << dbm << " dBm from now on");
    CloseInterval();
    m_transmitA = GetLevel(dbm).amperes;
}

void
Cc2420EnergyModel::HandleEnergyChanged()
{
    if (m_battery && !m_battery->IsConnected())
    {
        CloseInterval();
        m_connected = false;
    }
}

void
Cc2420EnergyModel::CloseInterval()
{
    m_closedJ = GetTotalEnergyConsumption();
    m_sinceNs = Simulator::Now().GetNanoSeconds();
    m_source->UpdateEnergySource();
}

double
Cc2420EnergyModel::GetTotalEnergyConsumption() const
{
    const double seconds = (Simulator::Now().GetNanoSeconds() - m_sinceNs) * 1e-9;
    return m_closedJ + DoGetCurrentA() * m_source->GetSupplyVoltage() * seconds;
}

double
Cc2420EnergyModel::DoGetCurrentA() const
{
    return m_connected ? GetCurrentIn(m_state) : 0;
}

double
Cc2420EnergyModel::GetCurrentIn(int state) const
{
    switch (state)
    {
    case lrwpan::IEEE_802_15_4_PHY_RX_ON:
    case lrwpan::IEEE_802_15_4_PHY_BUSY_RX:
        return m_receiveA;
    case lrwpan::IEEE_802_15_4_PHY_TX_ON:
    case lrwpan::IEEE_802_15_4_PHY_BUSY_TX:
        return m_transmitA;
    default:
        return m_sleepA;
    }
}

void
Cc2420EnergyModel::SetEnergySource(Ptr<energy::EnergySource> source)
{
    m_source = source;
    m_battery = DynamicCast<Battery>(source);
}

void
Cc2420EnergyModel::DoDispose()
{
    m_source = nullptr;
    m_battery = nullptr;
}

} // namespace ns3

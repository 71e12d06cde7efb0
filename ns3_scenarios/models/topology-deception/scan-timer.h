#ifndef NETDUEL_SCAN_TIMER_H
#define NETDUEL_SCAN_TIMER_H

#include "ns3_scenarios/models/topology-deception/network-scanner.h"

namespace ns3
{

/**
 * Decides when a NetworkScanner scans, at an unchanged mean rate.
 *
 * It acts once a second. While it has a token, it scans at its allowance and checks the token.
 * Without one, it saves its allowance in a reserve. It spends the reserve in a burst when it
 * notices the loss, and again after each interval. With an interval of 1 s it never saves.
 */
class ScanTimer : public Object
{
  public:
    static TypeId GetTypeId();

    /// Takes the scanner's rate over. The first tick comes after the offset.
    void Start(Ptr<NetworkScanner> scanner, Time offset);
    /// Probes a second for each address of the pool.
    void SetAllowance(double rate);
    void SetInterval(Time interval);
    /// The shortest time between two noticed losses since the last call, or 0 if there is none.
    Time TakeShortestGap();

  private:
    void DoDispose() override;
    void CheckToken();
    void Tick();
    void OnToken(Ipv4Address service, uint32_t token);
    void NoticeLoss();
    /// Books what was saved or spent so far, and sets the rate from now on.
    void Update();

    Time m_reserveTime;
    double m_burstRate;

    Ptr<NetworkScanner> m_scanner;
    Time m_interval{Seconds(1)};
    double m_allowance{0};
    double m_reserve{0}; ///< In probes for each address
    double m_saving{0};  ///< The rate at which the reserve grows
    Time m_updated;
    EventId m_nextUpdate;
    std::optional<uint32_t> m_token;
    bool m_confirmed{false};
    bool m_bursting{false};
    Time m_nextBurst;
    std::optional<Time> m_lastLoss;
    Time m_shortestGap;
};

} // namespace ns3

#endif

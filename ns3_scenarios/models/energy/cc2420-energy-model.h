#ifndef NETDUEL_CC2420_ENERGY_MODEL_H
#define NETDUEL_CC2420_ENERGY_MODEL_H

#include "battery.h"

#include "ns3/device-energy-model.h"
#include "ns3/energy-source.h"
#include "ns3/lr-wpan-phy.h"

#include <array>

namespace ns3
{

/**
 * The currents of a CC2420 transceiver, following the state of an LrWpanPhy.
 *
 * It works with any energy source. The PHY reports a state only once it is reached, so waking is
 * charged afterwards, as a lump: 1 ms in which the crystal starts, and 192 us in which the receiver
 * tunes. Only a Battery takes such a lump. With another source, waking costs as much as sleep.
 */
class Cc2420EnergyModel : public energy::DeviceEnergyModel
{
  public:
    struct Level
    {
        int dbm;
        double amperes;
    };

    /// The chip's transmit powers, weakest first.
    static constexpr std::array<Level, 8> LEVELS{{{-25, 8.5e-3},
                                                  {-15, 9.9e-3},
                                                  {-10, 11.2e-3},
                                                  {-7, 12.5e-3},
                                                  {-5, 13.9e-3},
                                                  {-3, 15.2e-3},
                                                  {-1, 16.5e-3},
                                                  {0, 17.4e-3}}};

    static TypeId GetTypeId();
    /// The weakest level of at least this power, or else the strongest.
    static Level GetLevel(double dbm);

    /// Call while the PHY is off.
    void Follow(Ptr<lrwpan::LrWpanPhy> phy);
    /// An LrWpanPhy does not tell its power, so whoever sets it must also call this.
    void SetTxPower(int dbm);

    void SetEnergySource(Ptr<energy::EnergySource> source) override;
    double GetTotalEnergyConsumption() const override;
    /// The state is an lrwpan::PhyEnumeration.
    void ChangeState(int state) override;
    void HandleEnergyDepletion() override {};
    void HandleEnergyRecharged() override {};
    void HandleEnergyChanged() override;

  private:
    void DoDispose() override;
    double DoGetCurrentA() const override;
    double GetCurrentIn(int state) const;
    void OnPhyState(lrwpan::PhyEnumeration from, lrwpan::PhyEnumeration to);
    void CloseInterval();
    void ChargeWaking();

    double m_sleepA;
    double m_idleA;
    double m_receiveA;
    double m_transmitA{LEVELS.back().amperes};
    int m_state{lrwpan::IEEE_802_15_4_PHY_TRX_OFF};
    bool m_connected{true};
    Ptr<energy::EnergySource> m_source;
    Ptr<Battery> m_battery; ///< The source, if it is one
    int64_t m_asleepSinceNs{INT32_MIN};
    double m_closedJ{0};
    int64_t m_sinceNs{0};
};

} // namespace ns3

#endif

#ifndef NETDUEL_LR_WPAN_SPARSE_CHANNEL_H
#define NETDUEL_LR_WPAN_SPARSE_CHANNEL_H

#include "ns3/nstime.h"
#include "ns3/spectrum-channel.h"
#include "ns3/spectrum-phy.h"

#include <array>
#include <vector>

namespace ns3
{

/**
 * The 2.4 GHz band, for fields of 802.15.4 radios that mostly sleep.
 *
 * A signal is handed only to radios that are awake and tuned to a channel it has power in. A
 * radio that wakes or retunes during a signal gets the rest of it as interference, so carrier
 * sense and jamming work as on a channel that hands everything to everyone. Receivers added with
 * AddRx() get every signal of other nodes.
 *
 * Signals must use lr-wpan's spectrum model. Antennas, transmit filters and frequency-dependent
 * loss models are not applied.
 */
class LrWpanSparseChannel : public SpectrumChannel
{
  public:
    static constexpr uint8_t FIRST_CHANNEL = 11;
    static constexpr uint8_t CHANNELS = 16;

    static TypeId GetTypeId();

    /// Adds a sleeping radio on FIRST_CHANNEL, and returns its handle for Tune() and SetAwake().
    uint32_t AddRadio(Ptr<SpectrumPhy> phy);
    /// Call while the radio sleeps, after its PHY has changed channel.
    void Tune(uint32_t radio, uint8_t channel);
    void SetAwake(uint32_t radio, bool awake);

    void StartTx(Ptr<SpectrumSignalParameters> params) override;
    void AddRx(Ptr<SpectrumPhy> phy) override;
    void RemoveRx(Ptr<SpectrumPhy> phy) override;
    std::size_t GetNDevices() const override;
    Ptr<NetDevice> GetDevice(std::size_t i) const override;

  private:
    struct Receiver
    {
        Ptr<SpectrumPhy> phy;
        uint32_t context;
        uint8_t band{0}; ///< Channel number less FIRST_CHANNEL.
        bool attached{false};
        uint64_t known{0}; ///< The PHY already has the signals up to this serial number.
    };

    struct Signal
    {
        Ptr<SpectrumSignalParameters> params;
        Time start;
        uint64_t serial;
        uint16_t bands; ///< One bit per channel.
    };

    void DoDispose() override;
    void Attach(uint32_t radio);
    void Detach(uint32_t radio);
    void Deliver(const Signal& signal, const Receiver& receiver) const;

    bool m_skipSleeping;
    std::vector<Receiver> m_radios;
    std::vector<Receiver> m_wideband;
    std::array<std::vector<uint32_t>, CHANNELS> m_attached;
    std::vector<Signal> m_onAir;
    uint64_t m_serial{0};
};

} // namespace ns3

#endif

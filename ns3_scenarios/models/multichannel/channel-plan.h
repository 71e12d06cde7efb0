#ifndef NETDUEL_CHANNEL_PLAN_H
#define NETDUEL_CHANNEL_PLAN_H

#include "ns3/lr-wpan-phy.h"
#include "ns3/object.h"
#include "ns3/propagation-loss-model.h"
#include "ns3/spectrum-channel.h"

#include <vector>

namespace ns3
{

/// 802.15.4 channels, numbered from 0, each with a medium of its own. lr-wpan models no leakage
/// between channels, so this changes no outcome, and a radio is spared the other channels' signals.
/// The standard has 16 channels; further ones form a second, fictional band.
class ChannelPlan : public Object
{
  public:
    static constexpr uint32_t BAND_SIZE = 16;

    static TypeId GetTypeId();

    ChannelPlan(uint32_t channels, Ptr<PropagationLossModel> loss);
    /// The standard's 16 channels on one medium that already has radios on it.
    explicit ChannelPlan(Ptr<SpectrumChannel> medium);

    uint32_t GetN() const;
    Ptr<SpectrumChannel> GetMedium(uint32_t channel) const;

    /// The channel's number in the standard, 11 to 26.
    static uint8_t GetNumber(uint32_t channel);

    /// Moves an idle radio to a channel. It misses signals that are already in the air there.
    void Tune(Ptr<lrwpan::LrWpanPhy> phy, uint32_t channel) const;

  private:
    std::vector<Ptr<SpectrumChannel>> m_media;
};

} // namespace ns3

#endif

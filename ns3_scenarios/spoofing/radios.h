// The three stations and the channel between them.

#ifndef SPOOFING_RADIOS_H
#define SPOOFING_RADIOS_H

#include "ns3_scenarios/episode.h"
#include "ns3_scenarios/models/channel-estimation/channel-estimation-helper.h"
#include "ns3_scenarios/models/measured-channel/measured-spectrum-propagation-loss-model.h"

namespace ns3
{

class Radios
{
  public:
    explicit Radios(const netduel::Episode& episode);

    /// Relative to the power that the episode's settings give her.
    void ChangeEvesPower(double changeDb) const;

    /// True once an evaluation on measured channels has used all responses of this sender.
    bool IsUsedUp(Ptr<NetDevice> sender) const;

    Ptr<AlohaNoackNetDevice> alice;
    Ptr<AlohaNoackNetDevice> eve;
    Ptr<AlohaNoackNetDevice> bob; ///< The only one that listens

  private:
    void LoadRecording(const netduel::Episode& episode, const std::string& who, Ptr<Node> node);

    const Ptr<SpectrumChannel> m_channel;
    ChannelEstimationHelper m_helper;
    const double m_evesPowerDbm;
    Ptr<MeasuredSpectrumPropagationLossModel> m_measured;
    std::map<Ptr<Node>, size_t> m_mostFrames; ///< Empty unless recorded frames must not repeat
};

} // namespace ns3

#endif

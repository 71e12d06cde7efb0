#include "channel-plan.h"

#include "ns3/log.h"
#include "ns3/single-model-spectrum-channel.h"

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("ChannelPlan");
NS_OBJECT_ENSURE_REGISTERED(ChannelPlan);

TypeId
ChannelPlan::GetTypeId()
{
    static TypeId tid = TypeId("ns3::ChannelPlan").SetParent<Object>().SetGroupName("Netduel");
    return tid;
}

ChannelPlan::ChannelPlan(uint32_t channels, Ptr<PropagationLossModel> loss)
{
    for (uint32_t i = 0; i < channels; ++i)
    {
        m_media.push_back(CreateObject<SingleModelSpectrumChannel>());
        m_media.back()->AddPropagationLossModel(loss);
    }
}

ChannelPlan::ChannelPlan(Ptr<SpectrumChannel> medium)
    : m_media(BAND_SIZE, medium)
{
}

uint32_t
ChannelPlan::GetN() const
{
    return m_media.size();
}

Ptr<SpectrumChannel>
ChannelPlan::GetMedium(uint32_t channel) const
{
    return m_media.at(channel);
}

uint8_t
ChannelPlan::GetNumber(uint32_t channel)
{
    return 11 + channel % BAND_SIZE;
}

void
ChannelPlan::Tune(Ptr<lrwpan::LrWpanPhy> phy, uint32_t channel) const
{
    NS_LOG_INFO("Tunes " << phy << " to channel " << channel);
    const auto medium = GetMedium(channel);
    if (phy->GetChannel() != medium)
    {
        phy->GetChannel()->RemoveRx(phy);
        phy->SetChannel(medium);
        medium->AddRx(phy);
    }
    if (phy->GetCurrentChannelNum() != GetNumber(channel))
    {
        auto attributes = Create<lrwpan::PhyPibAttributes>();
        attributes->phyCurrentChannel = GetNumber(channel);
        phy->PlmeSetAttributeRequest(lrwpan::phyCurrentChannel, attributes);
        phy->PlmeSetTRXStateRequest(lrwpan::IEEE_802_15_4_PHY_RX_ON); // retuning turned it off
    }
}

} // namespace ns3

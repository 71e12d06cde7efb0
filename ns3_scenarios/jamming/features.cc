#include "features.h"

namespace ns3
{

using enum netduel::FeatureLog::Observer;
using enum netduel::FeatureLog::Summary;

JammingFeatures::JammingFeatures(const netduel::Episode& episode, netduel::Recording& recording)
    : m_recording(recording),
      m_channels(episode.Get<uint32_t>("channels")),
      m_hearsOne(episode.Get<std::string>("sensing") == "one"),
      m_changeEvery(episode.Get<uint64_t>("change_every"))
{
    for (const auto* name : {"jammer", "second_jammer"})
    {
        if (episode.Get<uint32_t>("jammed") && episode.GetSettings().Has(name))
        {
            m_patterns.push_back(episode.Get<std::string>(name));
        }
    }
    auto& r = m_recording;
    r.AddFeature("frames_sent", SUM, NODE, "Frames that the sender sent.");
    r.AddFeature("frames_lost", SUM, NODE, "Frames that got no acknowledgement.");
    r.AddFeature("hops", SUM, NODE, "Changes of channel.");
    r.AddFeature("rssi_dbm", MEAN, NODE, "The mean power sensed on the channel in use.");
    r.AddFeature("noise_dbm", MEAN, NODE, "The mean power on the quietest channel sensed.");
    r.AddFeature("busy_share", MEAN, NODE, "The share of the sensed channels that were busy.");
    r.AddFeature("last_channel_busy",
                 MEAN,
                 NODE,
                 "The share of slots in which the previous slot's channel was busy, if sensed.");
    r.AddFeature("busy_stayed",
                 MEAN,
                 NODE,
                 "The share of busy channels that had been busy in the previous slot too.");
    r.AddFeature("busy_moved_up",
                 MEAN,
                 NODE,
                 "The share of busy channels whose lower neighbour was busy in the previous slot.");
}

void
JammingFeatures::Observe(uint32_t node, const HoppingUser& user, const EnergySensor& sensor)
{
    auto& r = m_recording;
    const auto channel = user.GetChannel();
    r.Observe(node, "frames_sent", bool(channel));
    r.Observe(node, "frames_lost", channel && !user.IsAcknowledged());
    r.Observe(node, "hops", user.HasSwitched());
    r.Observe(node, "rssi_dbm", channel ? sensor.GetPowerDbm(*channel) : NAN);

    const Memory& before = m_lastSlot[node];
    Memory now{channel, std::vector<bool>(m_channels)};
    double quietest = NAN;
    for (uint32_t other = 0; other < m_channels; ++other)
    {
        if (m_hearsOne && other != channel)
        {
            continue;
        }
        const bool isBusy = now.busy[other] = sensor.IsBusy(other);
        quietest = std::fmin(quietest, sensor.GetPowerDbm(other));
        r.Observe(node, "busy_share", isBusy);
        if (other == before.channel)
        {
            r.Observe(node, "last_channel_busy", isBusy);
        }
        if (isBusy && !before.busy.empty())
        {
            r.Observe(node, "busy_stayed", before.busy[other]);
            r.Observe(node, "busy_moved_up", before.busy[(other + m_channels - 1) % m_channels]);
        }
    }
    r.Observe(node, "noise_dbm", quietest);
    m_lastSlot[node] = now;
    if (!m_patterns.empty())
    {
        r.Label(node, m_patterns[m_slot / m_changeEvery % m_patterns.size()]);
    }
}

void
JammingFeatures::EndSlot()
{
    if (++m_slot % WINDOW_SLOTS == 0)
    {
        m_recording.EndWindow();
    }
}

} // namespace ns3

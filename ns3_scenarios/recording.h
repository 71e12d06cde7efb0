// What a run keeps under --pcap: frames, flows, each packet's fate, features, and the events that
// `netduel replay` draws. docs/replay.md has the schema.

#ifndef NETDUEL_RECORDING_H
#define NETDUEL_RECORDING_H

#include "ns3_scenarios/feature-log.h"

#include "ns3/boolean.h"
#include "ns3/flow-monitor-helper.h"
#include "ns3/global-value.h"
#include "ns3/mobility-model.h"
#include "ns3/node-list.h"
#include "ns3/trace-helper.h"

#include <map>
#include <memory>

namespace netduel
{

/// Make one before the simulator runs, and keep it for as long as that does. It follows the nodes'
/// movement by itself, and writes its files out when it or the simulator is destroyed. Without
/// --pcap every call does nothing. Nodes are named by their ns-3 ids.
class Recording : public FeatureLog
{
  public:
    /// How a node is drawn.
    enum Look
    {
        PLAIN,
        HEAD,
        SINK,
        ATTACKER,
        DEAD
    };

    explicit Recording(const Episode& episode)
        : FeatureLog(episode),
          m_on(episode.WantsPcap())
    {
        if (m_on)
        {
            m_packets.Open(episode.GetOutputPath(".packet-log"));
            m_events.Open(episode.GetOutputPath(".event-log"));
            ns3::Simulator::ScheduleNow([this] { FollowNodes(); });
            m_closing = ns3::Simulator::ScheduleDestroy([this] { Close(); });
        }
    }

    Recording(const Recording&) = delete;

    ~Recording()
    {
        if (m_on)
        {
            m_closing.Cancel();
            Close();
        }
    }

    /// Whether anything is kept. Ask before connecting listeners that serve only the recording.
    explicit operator bool() const
    {
        return m_on;
    }

    /// A packet sets out. `id` is any number that no other packet under way has, such as its uid.
    void Send(uint64_t id,
              uint32_t source,
              uint32_t destination,
              uint32_t bytes,
              std::string_view kind = "data",
              std::optional<uint32_t> channel = {})
    {
        if (m_on)
        {
            End(id, UNFINISHED);
            m_underWay[id] =
                {m_sent++, destination, bytes, std::string(kind), channel, {source}, {Now()}};
        }
    }

    /// It reaches a node. This and the next two ignore a packet that is not under way.
    void Hop(uint64_t id, uint32_t node)
    {
        if (const auto found = m_underWay.find(id); found != m_underWay.end())
        {
            found->second.Reach(node, Now());
        }
    }

    /// It has become something else on its way.
    void SetKind(uint64_t id, std::string_view kind)
    {
        if (const auto found = m_underWay.find(id); found != m_underWay.end())
        {
            found->second.kind = kind;
        }
    }

    /// Its fate is "delivered", or a word for what it was lost to. Give `when` if that is past.
    void End(uint64_t id, std::string_view fate, std::optional<ns3::Time> when = {})
    {
        const auto found = m_underWay.find(id);
        if (found == m_underWay.end())
        {
            return;
        }
        auto& packet = found->second;
        const double ended = when ? InSeconds(*when) : Now();
        if (fate == "delivered")
        {
            packet.Reach(packet.destination, ended);
        }
        m_packets.Write(packet.number,
                        packet.kind,
                        fate,
                        packet.path.front(),
                        packet.destination,
                        packet.bytes,
                        packet.channel,
                        packet.times.front(),
                        ended,
                        packet.path,
                        packet.times);
        m_underWay.erase(found);
    }

    /// What a node is from now on. The label names it in the legend.
    void SetRole(uint32_t node, Look look, std::string_view label)
    {
        static constexpr std::string_view LOOKS[]{"plain", "head", "sink", "attacker", "dead"};
        Write("role", {.node = node, .look = LOOKS[look], .label = label});
    }

    /// The node belongs to this head's cluster from now on, or to none.
    void Join(uint32_t node, std::optional<uint32_t> head)
    {
        Write("join", {.node = node, .peer = head});
    }

    /// A link that stays.
    void Wire(uint32_t node, uint32_t peer)
    {
        Write("wire", {.node = node, .peer = peer});
    }

    /// Where to draw a node that has no mobility model. Nodes with no place stand in a circle.
    void Place(uint32_t node, double x, double y)
    {
        Write("place", {.node = node, .x = x, .y = y});
    }

    /// The node starts to radiate noise on a channel.
    void Jam(uint32_t node, uint32_t channel, ns3::Time duration)
    {
        Write("jam", {.node = node, .channel = channel, .duration = InSeconds(duration)});
    }

    /// A caption that stands until the next one.
    void Note(std::string_view text)
    {
        Write("note", {.label = text});
    }

    /// The episode's pcap file, for the program to write frames to. Null without --pcap.
    ns3::Ptr<ns3::PcapFileWrapper> CreatePcap(ns3::PcapHelper::DataLinkType type) const
    {
        if (!m_on)
        {
            return nullptr;
        }
        if (type == ns3::PcapHelper::DLT_IEEE802_15_4) // or Wireshark rejects the FCS
        {
            ns3::GlobalValue::Bind("ChecksumEnabled", ns3::BooleanValue(true));
        }
        return ns3::PcapHelper().CreateFile(m_episode.GetOutputPath(".pcap"), std::ios::out, type);
    }

    /// Puts FlowMonitor on the nodes that have IP by now. Its timer never runs out of events, so
    /// the program must call Simulator::Stop().
    void MonitorFlows(ns3::Time start = {})
    {
        if (m_on)
        {
            const auto helper = std::make_shared<ns3::FlowMonitorHelper>();
            helper->SetMonitorAttribute("StartTime", ns3::TimeValue(start));
            helper->InstallAll();
            ns3::Simulator::ScheduleDestroy([helper] {}); // its probes must outlive the nodes
            m_writeFlows = [helper, path = m_episode.GetOutputPath("-flowmon.xml")] {
                helper->SerializeToXmlFile(path, true, true);
            };
        }
    }

  private:
    static constexpr std::string_view UNFINISHED = "unfinished";

    struct Journey
    {
        uint64_t number;
        uint32_t destination;
        uint32_t bytes;
        std::string kind;
        std::optional<uint32_t> channel;
        std::vector<uint32_t> path;
        std::vector<double> times;

        void Reach(uint32_t node, double time)
        {
            if (node != path.back())
            {
                path.push_back(node);
                times.push_back(time);
            }
        }
    };

    struct Event
    {
        std::optional<uint32_t> node{}, peer{}, channel{};
        std::optional<double> duration{}, x{}, y{}, vx{}, vy{};
        std::optional<std::string_view> look{}, label{};
    };

    void Write(std::string_view name, const Event& event)
    {
        if (m_on)
        {
            const auto& [node, peer, channel, duration, x, y, vx, vy, look, label] = event;
            m_events.Write(Now(), name, node, peer, channel, duration, x, y, vx, vy, look, label);
        }
    }

    /// Sampling positions would change the models' rounding, and with it the results. At the
    /// start and at a change of course they are up to date already.
    void FollowNodes()
    {
        using Model = ns3::Ptr<const ns3::MobilityModel>;
        for (uint32_t id = 0; id < ns3::NodeList::GetNNodes(); ++id)
        {
            const ns3::Callback<void, Model> move([this, id](Model model) {
                const auto at = model->GetPosition();
                const auto speed = model->GetVelocity();
                Write("move", {.node = id, .x = at.x, .y = at.y, .vx = speed.x, .vy = speed.y});
            });
            if (const auto model = ns3::NodeList::GetNode(id)->GetObject<ns3::MobilityModel>())
            {
                move(model);
                model->TraceConnectWithoutContext("CourseChange", move);
            }
        }
    }

    void Close()
    {
        while (!m_underWay.empty())
        {
            End(m_underWay.begin()->first, UNFINISHED);
        }
        Write("end", {});
        m_on = false;
        m_packets.Close();
        m_events.Close();
        CloseFeatures();
        if (m_writeFlows)
        {
            std::exchange(m_writeFlows, nullptr)();
        }
    }

    bool m_on;
    RowFile m_packets;
    RowFile m_events;
    uint64_t m_sent{0};
    std::map<uint64_t, Journey> m_underWay;
    std::function<void()> m_writeFlows;
    ns3::EventId m_closing;
};

} // namespace netduel

#endif

// The bridge as an ns-3 program uses it: seeds, the user's attributes, time and output files.

#ifndef NETDUEL_EPISODE_H
#define NETDUEL_EPISODE_H

#include "bridge/bridge.h"

#include "ns3/config.h"
#include "ns3/random-variable-stream.h"
#include "ns3/rng-seed-manager.h"
#include "ns3/rng-stream.h"
#include "ns3/simulator.h"
#include "ns3/string.h"

#include <cstdlib>
#include <exception>
#include <fnmatch.h>
#include <functional>
#include <utility>

namespace netduel
{

/// The first ns-3 stream of each part of the world, so that no part shifts another's draws.
enum StreamBlock : int64_t
{
    TOPOLOGY = 1'000'000,
    MOBILITY = 2'000'000,
    TRAFFIC = 3'000'000,
    CHANNEL = 4'000'000,
    RADIOS = 5'000'000,
    PROTOCOL = 6'000'000,
    ATTACKER = 7'000'000,
    DEFENDER = 8'000'000,
};

/// ns-3 spends 15 ms on tables when it makes its first generator. Making one before the episodes
/// fork pays that once, and uses up no stream.
struct WarmGenerators
{
    WarmGenerators()
    {
        ns3::RngStream(1, 1, 1);
    }
};

class Episode : private WarmGenerators, public Link
{
  public:
    /// `fixed` are shell patterns for the attributes that the program sets itself. A user's value
    /// for one of them would have no effect, so it is refused.
    explicit Episode(const std::vector<std::string>& fixed)
        : m_time(AddSeries("time_s")),
          m_clock(AddSeries("clock"))
    {
        ns3::RngSeedManager::SetRun(m_run);
        // A check for scenarios: a result that this changes depends on an unassigned stream.
        const char* skipped = std::getenv("NETDUEL_SKIP_STREAMS");
        for (int left = skipped ? std::atoi(skipped) : 0; left > 0; --left)
        {
            ns3::RngSeedManager::GetNextStreamIndex();
        }
        for (const auto& [name, value] : GetSettings().GetAll())
        {
            if (name.starts_with("ns3::"))
            {
                SetDefault(name, value, fixed);
            }
        }
    }

    /// How long the episode lasts, in the scenario's own time.
    uint64_t GetLength() const
    {
        return Get<uint64_t>("episode.length");
    }

    /// Draws that depend on the seed alone, for a layout that stays the same in every phase.
    ns3::Ptr<ns3::UniformRandomVariable> CreateLayoutVariable() const
    {
        auto variable = ns3::CreateObject<ns3::UniformRandomVariable>();
        ns3::RngSeedManager::SetRun(Get<uint64_t>("episode.layout_run"));
        variable->SetStream(TOPOLOGY);
        ns3::RngSeedManager::SetRun(m_run);
        return variable;
    }

    /// False in a Gymnasium or PettingZoo view, which has no run folder.
    bool HasOutput() const
    {
        return GetSettings().Has("episode.output");
    }

    bool WantsPcap() const
    {
        return HasOutput() && Get<bool>("episode.pcap");
    }

    /// A file of this episode's own in the run folder.
    std::string GetOutputPath(const std::string& suffix) const
    {
        return Get<std::string>("episode.output") + suffix;
    }

    /// `clock` is the scenario's own time so far. Exchange now and then even if no role is asked:
    /// that shows progress and proves that the program is alive.
    void Exchange(double clock)
    {
        Stamp(clock);
        Link::Exchange();
    }

    /// For a program whose steps can be slow, or whose clock misjudges the work that is left. Write
    /// the share of the episode that is done into it at any time. It only feeds the progress bar.
    Array<double> AddProgress()
    {
        return AddObservation<double>("episode.progress");
    }

    /// Call it before Simulator::Destroy(), which resets the time.
    void Finish(double clock)
    {
        Stamp(clock);
        Link::Finish();
    }

  private:
    void Stamp(double clock)
    {
        if (!std::exchange(m_hasStepped, true) && ns3::RngSeedManager::GetRun() != m_run)
        {
            Refuse("The program changes ns-3's run number, so all seeds would meet the same world. "
                   "Remove its call of RngSeedManager::SetRun.");
        }
        *m_time = ns3::Simulator::Now().GetSeconds();
        *m_clock = clock;
    }

    void SetDefault(const std::string& name,
                    const std::string& value,
                    const std::vector<std::string>& fixed) const
    {
        const size_t split = name.rfind("::");
        const std::string attribute = name.substr(split + 2);
        ns3::TypeId type;
        if (!ns3::TypeId::LookupByNameFailSafe(name.substr(0, split), &type))
        {
            Refuse("Unknown ns-3 attribute '" + name + "': this scenario has no class " +
                   name.substr(0, split) + ".");
        }
        std::string known;
        for (size_t i = 0; i < type.GetAttributeN(); ++i)
        {
            const auto info = type.GetAttribute(i);
            known += (i ? ", " : "") + info.name;
            if (info.name != attribute)
            {
                continue;
            }
            for (const auto& pattern : fixed)
            {
                if (fnmatch(pattern.c_str(), (type.GetName() + "::" + attribute).c_str(), 0) == 0)
                {
                    Refuse("The scenario sets " + name + " itself. Use its parameters instead.");
                }
            }
            // ns-3 answers some malformed values by terminating.
            static std::function<void()> refuse;
            refuse = [&] {
                Refuse(name + " cannot be set to '" + value + "'; its type is " +
                       info.checker->GetUnderlyingTypeInformation() + ".");
            };
            const auto usual = std::set_terminate([] { refuse(); });
            if (!(info.flags & ns3::TypeId::ATTR_CONSTRUCT) ||
                !ns3::Config::SetDefaultFailSafe(name, ns3::StringValue(value)))
            {
                refuse();
            }
            std::set_terminate(usual);
            return;
        }
        Refuse("Unknown ns-3 attribute '" + name +
               "'. That class has: " + (known.empty() ? "none" : known) + ".");
    }

    const uint64_t m_run{Get<uint64_t>("episode.run")};
    bool m_hasStepped{false};
    Array<double> m_time;
    Array<double> m_clock;
};

} // namespace netduel

#endif

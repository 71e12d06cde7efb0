// The rows that `netduel dataset` makes its tables from. docs/datasets.md shows the calls.

#ifndef NETDUEL_FEATURE_LOG_H
#define NETDUEL_FEATURE_LOG_H

#include "ns3_scenarios/episode.h"
#include "ns3_scenarios/row-file.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace netduel
{

/// Sums up what is observed of each node in a window of time, and writes one row for each node and
/// window. It is a part of every Recording, and does nothing unless that is on.
class FeatureLog
{
  public:
    /// Who could know a feature's value.
    enum Observer
    {
        NODE,
        NEIGHBOURS,
        BASE_STATION,
        NOBODY ///< Ground truth or an identifier, which a data set keeps apart from the features
    };

    /// How a window's observations become one value. Without any, only a SUM has a value.
    enum Summary
    {
        SUM,
        MEAN,
        MAX
    };

    explicit FeatureLog(const Episode& episode)
        : m_episode(episode),
          m_logsFeatures(episode.WantsPcap())
    {
    }

    /// Declares a column. Declare all of them before the first observation.
    void AddFeature(const std::string& name,
                    Summary summary,
                    Observer observer,
                    std::string_view description)
    {
        if (!m_logsFeatures)
        {
            return;
        }
        if (m_window > 0 || !m_rows.empty())
        {
            m_episode.Refuse("Add the feature '" + name + "' before the first observation.");
        }
        if (name.empty() || std::ranges::count(TAKEN, name) ||
            !m_places.emplace(name, m_summaries.size()).second)
        {
            m_episode.Refuse("A feature cannot be named '" + name + "', as that name is taken.");
        }
        if (m_summaries.empty())
        {
            m_columnFile.Open(m_episode.GetOutputPath(".feature-columns"));
            m_rowFile.Open(m_episode.GetOutputPath(".feature-log"));
        }
        m_summaries.push_back(summary);
        m_columnFile.Write(name, OBSERVERS[observer], description);
    }

    /// One observation of a node. A value of NaN is none, but still gives the node its row.
    void Observe(uint32_t node, std::string_view feature, double value = 1)
    {
        if (!m_logsFeatures)
        {
            return;
        }
        const auto place = m_places.find(feature);
        if (place == m_places.end())
        {
            m_episode.Refuse("The program observes '" + std::string(feature) +
                             "', which it has not declared with AddFeature.");
        }
        auto& cell = GetRow(node).cells[place->second];
        if (!std::isnan(value))
        {
            const bool keepsMost = m_summaries[place->second] == MAX && cell.count > 0;
            cell.value = keepsMost ? std::max(cell.value, value) : cell.value + value;
            ++cell.count;
        }
    }

    /// Names the attack that the node makes or suffers in this window. Other rows are "normal".
    void Label(uint32_t node, std::string_view attack)
    {
        if (m_logsFeatures)
        {
            GetRow(node).label = attack;
        }
    }

    /// Starts the window anew, and forgets what it held, such as a warm-up.
    void BeginWindow()
    {
        m_rows.clear();
        m_start = Now();
    }

    /// Writes a row for each node that was observed or labelled, and begins the next window.
    void EndWindow()
    {
        if (!m_logsFeatures || m_summaries.empty())
        {
            return;
        }
        std::vector<double> values(m_summaries.size());
        for (const auto& [node, row] : m_rows)
        {
            std::ranges::transform(row.cells, m_summaries, values.begin(), &Cell::SumUp);
            m_rowFile.Write(m_window, m_start, Now(), node, row.label, values);
        }
        ++m_window;
        BeginWindow();
    }

  protected:
    /// A window that has not ended gets no rows.
    void CloseFeatures()
    {
        if (std::exchange(m_logsFeatures, false) && !m_summaries.empty())
        {
            m_columnFile.Close();
            m_rowFile.Close();
        }
    }

    static double InSeconds(ns3::Time time)
    {
        return time.GetNanoSeconds() / 1e9;
    }

    static double Now()
    {
        return InSeconds(ns3::Simulator::Now());
    }

    const Episode& m_episode;

  private:
    static constexpr std::string_view OBSERVERS[]{"node", "neighbours", "base station", "nobody"};
    /// The columns that every data set has.
    static constexpr std::string_view TAKEN[]{"run",
                                              "seed",
                                              "agent",
                                              "attacker",
                                              "setting",
                                              "phase",
                                              "episode",
                                              "window",
                                              "start_s",
                                              "end_s",
                                              "node",
                                              "label"};

    struct Cell
    {
        double value{0};
        uint64_t count{0};

        double SumUp(Summary summary) const
        {
            return summary == SUM ? value : !count ? NAN : summary == MEAN ? value / count : value;
        }
    };

    struct Row
    {
        std::vector<Cell> cells;
        std::string label{"normal"};
    };

    Row& GetRow(uint32_t node)
    {
        auto& row = m_rows[node];
        row.cells.resize(m_summaries.size());
        return row;
    }

    bool m_logsFeatures;
    std::map<std::string, std::size_t, std::less<>> m_places;
    std::vector<Summary> m_summaries;
    std::map<uint32_t, Row> m_rows;
    uint64_t m_window{0};
    double m_start{0};
    RowFile m_columnFile;
    RowFile m_rowFile;
};

} // namespace netduel

#endif

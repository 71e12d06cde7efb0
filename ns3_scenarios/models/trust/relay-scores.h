#ifndef NETDUEL_RELAY_SCORES_H
#define NETDUEL_RELAY_SCORES_H

#include "ns3/nstime.h"

#include <cmath>
#include <deque>
#include <numeric>

namespace ns3
{

/// The latest scores of one relay, from 0 for a lost packet to 1 for a punctual one.
class RelayScores
{
  public:
    /// The score of a packet that was passed on: exp(-lateness / scale).
    static double Rate(Time lateness, Time scale)
    {
        return std::exp(-Max(Time(), lateness).GetSeconds() / scale.GetSeconds());
    }

    /// Keeps the last `window` scores.
    void Add(double score, uint32_t window)
    {
        m_scores.push_back(score);
        if (m_scores.size() > window)
        {
            m_scores.pop_front();
        }
    }

    uint32_t GetN() const
    {
        return m_scores.size();
    }

    /// The mean of the scores and of `prior` perfect ones. It is 1 without any score.
    double GetTrust(double prior) const
    {
        const double sum = std::accumulate(m_scores.begin(), m_scores.end(), prior);
        return m_scores.empty() ? 1 : sum / (prior + m_scores.size());
    }

  private:
    std::deque<double> m_scores;
};

} // namespace ns3

#endif

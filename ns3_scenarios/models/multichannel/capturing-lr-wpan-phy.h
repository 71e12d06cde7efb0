#ifndef NETDUEL_CAPTURING_LR_WPAN_PHY_H
#define NETDUEL_CAPTURING_LR_WPAN_PHY_H

#include "ns3/lr-wpan-phy.h"
#include "ns3/nstime.h"
#include "ns3/random-variable-stream.h"

#include <vector>

namespace ns3
{

/// An 802.15.4 PHY that locks on to the strongest of the frames that begin together.
///
/// ns-3's own PHY locks on to the frame that the channel happens to hand over first, which favours
/// the senders with low numbers when all send on one clock. Here, frames whose starts lie within
/// CaptureWindow compete by their received power. ns-3's error model then decides whether the
/// winner survives the others. A frame that begins later never takes the receiver over, and carrier
/// sense notices a frame only once the window has passed.
class CapturingLrWpanPhy : public lrwpan::LrWpanPhy
{
  public:
    static TypeId GetTypeId();

    CapturingLrWpanPhy();

    void StartRx(Ptr<SpectrumSignalParameters> params) override;

    /// For the draw among equally strong frames. AssignStreams() covers the error model.
    void SetTieStream(int64_t stream);

  private:
    struct Arrival
    {
        Ptr<SpectrumSignalParameters> signal;
        Time start;
    };

    void Synchronise();

    Time m_window;
    std::vector<Arrival> m_arrivals;
    Ptr<UniformRandomVariable> m_tieDraw;
};

} // namespace ns3

#endif

#ifndef SPOOFING_DETECTOR_H
#define SPOOFING_DETECTOR_H

#include "ns3/matrix-array.h"
#include "ns3/object.h"
#include "ns3/traced-callback.h"

#include <functional>
#include <optional>
#include <vector>

namespace ns3
{

/// The magnitudes of a channel response, scaled to unit length: blind to gain and to phase.
class ChannelSignature
{
  public:
    explicit ChannelSignature(const ComplexMatrixArray& response);

    /// The squared Euclidean distance, from 0 to 2.
    double DistanceTo(const ChannelSignature& other) const;

  private:
    std::vector<double> m_magnitudes;
};

/**
 * Accepts a frame if its channel signature is nearer than a threshold to a stored reference.
 *
 * Frames are held and then judged in batches, so that the threshold may depend on the batch.
 * Another detector may give the verdicts instead. That a frame is authentic is known from a later,
 * slower check such as a keyed tag. The check never changes that frame's verdict, only which frame
 * becomes the reference. A frame that was not checked does not count as authentic.
 */
class SpoofingDetector : public Object
{
  public:
    enum ReferenceRule
    {
        AUDITED,  ///< The last authentic frame of the previous batch, accepted or not
        ACCEPTED, ///< The last accepted frame
        VERIFIED, ///< The last frame that was both accepted and authentic
    };

    struct Verdict
    {
        double distance;
        bool accepted;
        bool authentic;
    };

    using VerdictCallback = void (*)(const Verdict&);

    static TypeId GetTypeId();

    /// The first authentic frame becomes the reference; frames before it are dropped.
    void Receive(Ptr<const ComplexMatrixArray> response, bool authentic);

    bool IsEnrolled() const;

    /// The response that the next held frame is compared with.
    Ptr<const ComplexMatrixArray> GetReference() const;

    /// What a threshold would make of the held frames, in their order of arrival.
    std::vector<Verdict> Preview(double threshold) const;

    /// Judges the held frames, moves the reference on and starts a new batch.
    std::vector<Verdict> Judge(double threshold);

    /// As above, with another detector's verdict on each held frame.
    std::vector<Verdict> Judge(const std::vector<bool>& accepted);

  private:
    struct Frame
    {
        Ptr<const ComplexMatrixArray> response;
        ChannelSignature signature;
        bool authentic;
    };

    using Decision = std::function<bool(size_t frame, double distance)>;

    /// The verdicts, and the reference that they would leave behind.
    std::pair<std::vector<Verdict>, const Frame*> Walk(const Decision& accepts) const;
    std::vector<Verdict> Conclude(const Decision& accepts);

    ReferenceRule m_rule;
    std::optional<Frame> m_reference;
    std::vector<Frame> m_held;
    TracedCallback<const Verdict&> m_verdictTrace;
};

} // namespace ns3

#endif

#ifndef CHANNEL_ESTIMATING_PHY_H
#define CHANNEL_ESTIMATING_PHY_H

#include "ns3_scenarios/models/channel-estimation/gaussian-noise.h"

#include "ns3/half-duplex-ideal-phy.h"
#include "ns3/phased-array-model.h"
#include "ns3/random-variable-stream.h"

#include <optional>

namespace ns3
{

/**
 * An ideal half-duplex PHY with an antenna array, which estimates the channel of each frame that
 * it decodes.
 *
 * The estimate is the signal's spectrumChannelMatrix plus circular Gaussian noise with the PHY's
 * own noise density: least squares from one pilot symbol on every band. The channel needs a
 * PhasedArraySpectrumPropagationLossModel to fill that matrix.
 *
 * As options, each estimate gets a real receiver's unknown phase, timing offset and gain control.
 * All antennas share these, as they share an oscillator and a clock.
 *
 * Scope and limitations: interference decides whether a frame is decoded but does not disturb its
 * estimate. The offsets do not disturb decoding, and there is no frequency offset or quantisation.
 */
class ChannelEstimatingPhy : public HalfDuplexIdealPhy
{
  public:
    using EstimateCallback = void (*)(Ptr<const Packet>, Ptr<const ComplexMatrixArray>);

    static TypeId GetTypeId();
    ChannelEstimatingPhy();

    void SetArray(Ptr<PhasedArrayModel> array);
    Ptr<Object> GetAntenna() const override;
    void StartRx(Ptr<SpectrumSignalParameters> params) override;

    /// Sets the noise for decoding and for estimating alike.
    void SetNoise(Ptr<const SpectrumValue> psd);

    /// That of the frame decoded last, so a device's receive callback finds its own frame's here.
    Ptr<const ComplexMatrixArray> GetLastEstimate() const;

    int64_t AssignStreams(int64_t stream);

  private:
    void NotifyConstructionCompleted() override;
    void Lock(Ptr<const Packet> packet);
    void Estimate(Ptr<const Packet> packet);
    void AddNoise(ComplexMatrixArray& estimate);
    void Rotate(ComplexMatrixArray& estimate) const;

    bool m_noisyEstimates;
    bool m_randomPhase;
    double m_maxTimingOffset; ///< In seconds, since Time cannot hold parts of a nanosecond
    bool m_gainControl;

    Ptr<PhasedArrayModel> m_array;
    Ptr<const SpectrumModel> m_bands;
    std::vector<double> m_deviations;         ///< Of the noise's real and imaginary parts, by band
    Ptr<const ComplexMatrixArray> m_arriving; ///< Of the latest signal, which may be ignored
    Ptr<const ComplexMatrixArray> m_locked;   ///< Of the frame being decoded
    Ptr<const ComplexMatrixArray> m_estimate;

    Ptr<UniformRandomVariable> m_seeds;
    Ptr<UniformRandomVariable> m_offsets;
    std::optional<GaussianNoise> m_gaussian; ///< Seeded from m_seeds at the first frame

    TracedCallback<Ptr<const Packet>, Ptr<const ComplexMatrixArray>> m_estimateTrace;
};

/// The mean of the squared magnitudes of a response's entries.
double GetMeanPower(const ComplexMatrixArray& response);

} // namespace ns3

#endif
